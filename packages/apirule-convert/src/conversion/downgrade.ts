import { jsonEqual } from '@pureplane/core/internal';
import { toGatewayReference } from '../model/gateway-name.js';
import { V1BETA1_SPEC_ANNOTATION, V2ALPHA1_RULES_ANNOTATION } from '../schema/names.js';
import { GATEWAY } from '../schema/patterns.js';
import type { ApiRuleVersion, RuleV1beta1, RuleV2, SpecV1beta1, SpecV2 } from '../schema/types.js';
import { ONE_ACCESS_V1BETA2 } from '../schema/v1beta2.js';
import { ONE_ACCESS_V2 } from '../schema/v2.js';
import { isV2Family } from '../schema/versions.js';
import { type Family, isAccessOf } from './access.js';
import { annotationPath, type Context, originOf, SILENT, setOrigin } from './context.js';
import { isRequestOf } from './request.js';
import { downgradeRules } from './rules.js';
import {
  readSavedFields,
  readSavedRules,
  readSavedSpec,
  updateSavedFields,
  writeSavedRules,
} from './saved.js';
import { buildSpecV1beta1, durationToSeconds, secondsToDuration } from './specs.js';
import { refill, stampWrite } from './v2-family.js';

/** Converts a later spec to v1beta1, restoring each saved field that the live spec still agrees with. */
export function downgrade(
  view: SpecV2,
  from: Exclude<ApiRuleVersion, 'v1beta1'>,
  context: Context,
): SpecV1beta1 {
  const family = from === 'v1beta2' ? from : 'v2';
  const fields = readSavedFields(context);
  const saved = readSavedSpec(context) ?? fields?.v1beta1;
  const live = saved && family === 'v2' ? refill(view, saved, context) : view;
  // The schema forbids a client to remove the rules, so a view without them is one that could not show them.
  const rules = live.rules?.length
    ? downgradeRules(live.rules, saved?.rules, family, context.report.warning)
    : saved?.rules;
  const isEdited = !jsonEqual(rules, saved?.rules);
  const spec = buildSpecV1beta1(live, {
    host: live.hosts?.[0] ?? saved?.host,
    gateway: family === 'v2' ? downgradeGateway(live, saved?.gateway, context) : live.gateway,
    maxAge: downgradeMaxAge(live.corsPolicy?.maxAge, saved?.corsPolicy?.maxAge),
    rules,
  });
  const unshown = findUnshown(live, family, context);
  if (live.rules?.length && rules) {
    if (isEdited) reportEditedRules(rules, family, saved, context);
    const survives = (): boolean => rulesSurvive(live.rules ?? [], rules, family);
    if (family === 'v1beta2') {
      if (!survives()) unshown.rules = live.rules;
    } else if (isEdited || context.annotations[V2ALPHA1_RULES_ANNOTATION] !== undefined || !survives()) {
      writeSavedRules(live.rules, context);
    }
  }
  if (from === 'v1beta2') {
    if ((isEdited || saved === undefined) && !showsSavedV2Rules(rules, context)) setOrigin(context, from);
  } else if ((from === 'v2' && !context.isStored) || isEdited) {
    // A write through v2alpha1 is stamped by the mutating webhook; edited rules show that one took place.
    stampWrite(live, from, context);
  }
  const entry = Object.keys(unshown).length > 0 ? unshown : undefined;
  updateSavedFields(
    fields,
    family === 'v2' ? { v1beta1: undefined, v2: entry } : { v1beta1: undefined, v1beta2: entry },
    context,
  );
  return spec;
}

function downgradeGateway(
  live: SpecV2,
  saved: string | undefined,
  { namespace = 'default' }: Context,
): string | undefined {
  const isSame =
    saved !== undefined &&
    live.externalGateway === undefined &&
    toGatewayReference(saved, namespace) === live.gateway;
  return isSame ? saved : live.gateway;
}

function downgradeMaxAge(live: number | undefined, saved: string | undefined): string | undefined {
  // Where we leave out a duration under a second, upstream writes 0.
  return saved !== undefined && durationToSeconds(saved) === (live || undefined)
    ? saved
    : secondsToDuration(live);
}

/** The fields beside the rules that v1beta1 cannot give back. */
function findUnshown(
  { hosts, gateway, externalGateway, corsPolicy }: SpecV2,
  family: Family,
  { report }: Context,
): SpecV2 {
  const unshown: SpecV2 = {};
  const warn = (...path: string[]): void => {
    const message =
      'v1beta1 cannot hold this value. It is kept in an annotation, and returns in this version.';
    report.warning('field-saved', ['spec', ...path], message, 'Keep the annotations.');
  };
  if (hosts && hosts.length > 1) {
    unshown.hosts = hosts;
    warn('hosts');
  }
  if (family === 'v2' && gateway !== undefined && (externalGateway !== undefined || !GATEWAY.test(gateway)))
    unshown.gateway = gateway;
  if (externalGateway !== undefined) {
    unshown.externalGateway = externalGateway;
    warn('externalGateway');
  }
  if (corsPolicy?.maxAge !== undefined && secondsToDuration(corsPolicy.maxAge) === undefined) {
    unshown.corsPolicy = { maxAge: corsPolicy.maxAge };
    warn('corsPolicy', 'maxAge');
  }
  return unshown;
}

function reportEditedRules(
  rules: readonly RuleV1beta1[],
  family: Family,
  saved: SpecV1beta1 | undefined,
  context: Context,
): void {
  const { message, hint } = family === 'v2' ? ONE_ACCESS_V2 : ONE_ACCESS_V1BETA2;
  rules.forEach(({ accessStrategies }, index) => {
    if (accessStrategies.length === 0)
      context.report.error('cel-rule-failed', ['spec', 'rules', index], message, hint);
  });
  if (saved === undefined || isV2Family(originOf(context))) return;
  context.report.warning(
    'saved-copy-outdated',
    annotationPath(V1BETA1_SPEC_ANNOTATION),
    'The rules were edited after this copy was saved. An edited rule keeps nothing that only v1beta1 could show.',
    'Check that the edited rules need no mutator or Ory setting of the copy.',
  );
}

/** Whether converting `rules` up would give `live` with no help from a saved copy. */
function rulesSurvive(live: readonly RuleV2[], rules: readonly RuleV1beta1[], family: Family): boolean {
  return live.every((rule, index) => {
    const { accessStrategies = [], mutators } = rules[index] ?? {};
    return (
      isAccessOf(accessStrategies, rule, family) &&
      (family === 'v1beta2' || isRequestOf(mutators, rule.request))
    );
  });
}

/** Whether the rules are an unedited view of a v2 object, which a write through v1beta2 must leave one. */
function showsSavedV2Rules(rules: readonly RuleV1beta1[] | undefined, context: Context): boolean {
  const saved = isV2Family(originOf(context)) ? readSavedRules(context) : undefined;
  return saved !== undefined && jsonEqual(downgradeRules(saved, rules, 'v2', SILENT), rules);
}

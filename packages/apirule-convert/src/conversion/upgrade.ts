import { jsonEqual, quote } from '@pureplane/core/internal';
import { toGatewayReference } from '../model/gateway-name.js';
import { V1BETA1_SPEC_ANNOTATION } from '../schema/names.js';
import type { SpecV1beta1, SpecV2 } from '../schema/types.js';
import { isV2Family } from '../schema/versions.js';
import type { Family } from './access.js';
import { type Context, originOf, SILENT, setOrigin } from './context.js';
import { downgradeRules, upgradeRules } from './rules.js';
import { readSavedFields, readSavedRules, updateSavedFields, writeSavedSpec } from './saved.js';
import { buildSpec, canonicalSpec, durationToSeconds, secondsToDuration } from './specs.js';

/** Converts a v1beta1 spec to a later version, and saves it in the annotations for the way back. */
export function upgrade(live: SpecV1beta1, family: Family, context: Context): SpecV2 {
  const fields = readSavedFields(context);
  const saved: SpecV2 = fields?.[family] ?? {};
  const savedRules = family === 'v2' ? readSavedRules(context) : saved.rules;
  const hasSavedGateway =
    (saved.externalGateway ?? saved.gateway) !== undefined && saved.gateway === live.gateway;
  const spec = buildSpec(live, {
    hosts: live.host === undefined ? undefined : saved.hosts?.[0] === live.host ? saved.hosts : [live.host],
    gateway: hasSavedGateway || family === 'v1beta2' ? live.gateway : upgradeGateway(live.gateway, context),
    externalGateway: hasSavedGateway ? saved.externalGateway : undefined,
    maxAge:
      live.corsPolicy?.maxAge === undefined
        ? saved.corsPolicy?.maxAge
        : upgradeMaxAge(live.corsPolicy.maxAge, context),
    rules: live.rules && upgradeRules(live.rules, savedRules, family, context.report.warning),
  });
  const isNative = isV2Family(originOf(context));
  if (family === 'v2' && !isNative && spec.rules && !live.corsPolicy) {
    context.report.warning(
      'cors-default-changed',
      ['spec', 'corsPolicy'],
      'Without a corsPolicy, v1beta1 and v1beta2 allow every origin, and v2 allows none.',
      'If browsers call this host from other origins, add a corsPolicy.',
    );
  }
  const original = canonicalSpec(live);
  // An older copy is always replaced: left as it is, it could undo an edit on the way back.
  const usesUpstreamCopy =
    context.annotations[V1BETA1_SPEC_ANNOTATION] !== undefined ||
    (!isNative && (family === 'v2' || !survives(original, spec, family)));
  if (usesUpstreamCopy) {
    writeSavedSpec(original, context);
    if (originOf(context) === undefined) setOrigin(context, 'v1beta1');
  }
  // Upstream gives an object of a v2 origin no `v1beta1-spec`, so its copy goes into our annotation.
  const v1beta1 = !usesUpstreamCopy && isNative && !survives(original, spec, family) ? original : undefined;
  updateSavedFields(
    fields,
    family === 'v2' ? { v1beta1, v2: undefined } : { v1beta1, v1beta2: undefined },
    context,
  );
  return spec;
}

/** Whether converting `spec` back would give `original` with no help from a saved copy. */
function survives(original: SpecV1beta1, spec: SpecV2, family: Family): boolean {
  return (
    original.gateway === spec.gateway &&
    original.corsPolicy?.maxAge === secondsToDuration(spec.corsPolicy?.maxAge) &&
    jsonEqual(original.rules, spec.rules && downgradeRules(spec.rules, undefined, family, SILENT))
  );
}

function upgradeGateway(gateway: string | undefined, { namespace, report }: Context): string | undefined {
  if (gateway === undefined) return undefined;
  const reference = toGatewayReference(gateway, namespace ?? 'default');
  const hint = 'Write the gateway as namespace/name.';
  if (reference === undefined) {
    report.warning(
      'gateway-unconvertible',
      ['spec', 'gateway'],
      `v2 cannot name the gateway ${quote(gateway)}, so it is left out.`,
      hint,
    );
  } else if (namespace === undefined && !/[./]/.test(gateway)) {
    report.warning(
      'namespace-assumed',
      ['spec', 'gateway'],
      'The APIRule has no namespace, so its gateway is taken to be in default.',
      hint,
    );
  }
  return reference;
}

function upgradeMaxAge(maxAge: string, { report }: Context): number | undefined {
  const seconds = durationToSeconds(maxAge);
  if (seconds === undefined || /[.nuµμ]|ms/.test(maxAge)) {
    const outcome =
      seconds === undefined
        ? 'is not a Go duration of a second or more, so it is left out'
        : `becomes ${seconds} seconds`;
    report.warning(
      'max-age-changed',
      ['spec', 'corsPolicy', 'maxAge'],
      `${quote(maxAge)} ${outcome}.`,
      'Write whole hours, minutes and seconds, as in 24h or 90s.',
    );
  }
  return seconds;
}

import { type Diagnostic, type Limits, refOf } from '@pureplane/core';
import { createReporter } from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { pathFromV1beta1 } from '../model/field-paths.js';
import { DEFINITIONS } from '../schema/definitions.js';
import { ORIGINAL_VERSION_ANNOTATION } from '../schema/names.js';
import { normalize } from '../schema/read-field.js';
import type { ApiRule, ApiRuleOf, ApiRuleV1beta1, ApiRuleVersion, SpecV2 } from '../schema/types.js';
import { assemble, isV2Family, originalVersionOf, versionOf } from '../schema/versions.js';
import type { Context } from './context.js';
import { downgrade } from './downgrade.js';
import { downgradeStatus, upgradeStatus } from './status.js';
import { upgrade } from './upgrade.js';
import { showAsV2, stampWrite } from './v2-family.js';

/**
 * Converts an APIRule that was read with `dropsEmpty`, and that the caller no longer needs: the result takes
 * over its parts. There is always a result. v1beta2 and the v2 family meet through v1beta1.
 */
export function convert(
  apiRule: ApiRule,
  to: ApiRuleVersion,
  limits: Limits,
  diagnostics: Diagnostic<ApiRuleCode>[],
  isStored = false,
): ApiRule {
  const from = versionOf(apiRule);
  if (from === to) return apiRule;
  const { metadata } = apiRule;
  const context: Context = {
    annotations: metadata.annotations ?? {},
    namespace: metadata.namespace || undefined,
    limits,
    isStored,
    report: createReporter(diagnostics, refOf(apiRule)),
  };
  const converted =
    apiRule.apiVersion === 'gateway.kyma-project.io/v1beta1'
      ? fromV1beta1(apiRule, to, context)
      : fromLater(apiRule, to, context, diagnostics);
  if (Object.keys(context.annotations).length > 0) metadata.annotations = context.annotations;
  else Reflect.deleteProperty(metadata, 'annotations');
  return converted;
}

/** Only v2 requires a spec, and no version accepts an empty one. */
function unlessEmpty<Spec extends object>(spec: Spec): Spec | undefined {
  return Object.keys(spec).length > 0 ? spec : undefined;
}

function fromV1beta1(
  { metadata, spec = {}, status }: ApiRuleV1beta1,
  to: ApiRuleVersion,
  context: Context,
): ApiRule {
  const upgraded = upgrade(spec, to === 'v1beta2' ? to : 'v2', context);
  return assemble(to, metadata, unlessEmpty(upgraded), status && upgradeStatus(status));
}

function fromLater(
  apiRule: Exclude<ApiRule, ApiRuleV1beta1>,
  to: ApiRuleVersion,
  context: Context,
  diagnostics: Diagnostic<ApiRuleCode>[],
): ApiRule {
  const version = versionOf(apiRule);
  const from = isV2Family(version) ? version : 'v1beta2';
  const { metadata } = apiRule;
  const live: SpecV2 = apiRule.spec ?? {};
  const status = apiRule.status?.state === undefined ? undefined : apiRule.status;
  if (from === 'v2alpha1' && to === 'v2') return assemble(to, metadata, showAsV2(live, context), status);
  if (from === 'v2' && to === 'v2alpha1') {
    if (!context.isStored) stampWrite(live, from, context);
    return assemble(to, metadata, unlessEmpty(live), status);
  }
  const legacy = downgrade(live, from, context);
  if (to === 'v1beta1')
    return assemble(to, metadata, unlessEmpty(legacy), status && downgradeStatus(status, from));
  const firstOfSecondStep = diagnostics.length;
  const spec = upgrade(legacy, to === 'v1beta2' ? to : 'v2', context);
  for (const found of diagnostics.slice(firstOfSecondStep)) found.path = pathFromV1beta1(found.path);
  return assemble(to, metadata, unlessEmpty(spec), status);
}

/**
 * An APIRule in the version that it really is, for code that enforces it. Nothing is written, so the origin
 * stays. An object that is in that version already is returned itself, and v2alpha1 and v2 count as one.
 */
export function toOriginalVersion(apiRule: ApiRule, limits: Limits): ApiRule {
  const [version, origin] = [versionOf(apiRule), originalVersionOf(apiRule)];
  if (version === origin || (isV2Family(version) && isV2Family(origin))) return apiRule;
  const converted = toVersion(apiRule, origin, limits);
  converted.metadata.annotations = {
    ...converted.metadata.annotations,
    [ORIGINAL_VERSION_ANNOTATION]: origin,
  };
  return converted;
}

/** Converts an APIRule that has been read, leaving it untouched and reporting nothing. It may be returned itself. */
export function toVersion<Version extends ApiRuleVersion>(
  apiRule: ApiRule,
  to: Version,
  limits: Limits,
): ApiRuleOf<Version>;
export function toVersion(apiRule: ApiRule, to: ApiRuleVersion, limits: Limits): ApiRule {
  const version = versionOf(apiRule);
  if (version === to) return apiRule;
  const metadata = { ...apiRule.metadata, annotations: { ...apiRule.metadata.annotations } };
  const spec = apiRule.spec && normalize(DEFINITIONS[version].properties.spec, apiRule.spec);
  return convert(assemble(version, metadata, spec, apiRule.status), to, limits, []);
}

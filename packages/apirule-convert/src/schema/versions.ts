import type { ObjectMeta } from '@pureplane/core';
import { isRecord } from '@pureplane/core/internal';
import { ORIGINAL_VERSION_ANNOTATION } from './names.js';
import type { ApiRule, ApiRuleOf, ApiRuleVersion } from './types.js';

/** The API group of APIRule and ExternalGateway. */
export const API_GROUP = 'gateway.kyma-project.io';

/** The kind of an APIRule. */
export const KIND = 'APIRule';

/** The first version. Only a migration reads it. */
export const V1ALPHA1 = 'gateway.kyma-project.io/v1alpha1';

/** Every version of APIRule, oldest first. */
export const API_RULE_VERSIONS: readonly ApiRuleVersion[] = /* @__PURE__ */ Object.freeze([
  'v1beta1',
  'v1beta2',
  'v2alpha1',
  'v2',
]);

const API_VERSIONS = {
  v1beta1: 'gateway.kyma-project.io/v1beta1',
  v1beta2: 'gateway.kyma-project.io/v1beta2',
  v2alpha1: 'gateway.kyma-project.io/v2alpha1',
  v2: 'gateway.kyma-project.io/v2',
} as const;

const BY_API_VERSION = /* @__PURE__ */ (() =>
  new Map<unknown, ApiRuleVersion>(API_RULE_VERSIONS.map((version) => [API_VERSIONS[version], version])))();

/** The version that a value names, such as `v2`, if it names one. */
export function parseVersion(value: unknown): ApiRuleVersion | undefined {
  for (const version of API_RULE_VERSIONS) if (version === value) return version;
  return undefined;
}

/** The version that an `apiVersion` names, if it is one of APIRule's. */
export function parseApiVersion(apiVersion: unknown): ApiRuleVersion | undefined {
  return BY_API_VERSION.get(apiVersion);
}

/** The `apiVersion` of a version. */
export function apiVersionOf(version: ApiRuleVersion): ApiRule['apiVersion'] {
  return API_VERSIONS[version];
}

/** The version in which an APIRule is written. An unknown `apiVersion` counts as the newest. */
export function versionOf(apiRule: unknown): ApiRuleVersion {
  return (isRecord(apiRule) && parseApiVersion(apiRule.apiVersion)) || 'v2';
}

/** Whether a version has path templates and ordered rules, and so v2's controller. */
export function isV2Family(version: ApiRuleVersion | undefined): version is 'v2alpha1' | 'v2' {
  return version === 'v2' || version === 'v2alpha1';
}

/**
 * The version that an APIRule really is, which decides how it is validated and enforced. The API server shows
 * any object in any version, so this is its `original-version` annotation, or else its `apiVersion`.
 * As upstream's, a v1beta2 view of a v1beta1 APIRule may lack the annotation: ask about any other view.
 *
 * @example
 * originalVersionOf(unwrap(convertApiRule(legacy, 'v2'))); // 'v1beta1'
 */
export function originalVersionOf(apiRule: {
  readonly apiVersion?: string | undefined;
  readonly metadata?: object | undefined;
}): ApiRuleVersion {
  const annotations = isRecord(apiRule.metadata) && apiRule.metadata.annotations;
  return (
    (isRecord(annotations) && parseVersion(annotations[ORIGINAL_VERSION_ANNOTATION])) || versionOf(apiRule)
  );
}

/** Puts an APIRule together. Only v2 must have a spec. */
export function assemble<Version extends ApiRuleVersion>(
  version: Version,
  metadata: ObjectMeta,
  spec: ApiRuleOf<Version>['spec'] | undefined,
  status?: ApiRuleOf<Version>['status'] | undefined,
): ApiRuleOf<Version>;
export function assemble(
  version: ApiRuleVersion,
  metadata: ObjectMeta,
  spec?: object,
  status?: object,
): object {
  const apiRule: Record<string, unknown> = { apiVersion: API_VERSIONS[version], kind: KIND, metadata };
  if (spec !== undefined || version === 'v2') apiRule.spec = spec ?? {};
  if (status !== undefined) apiRule.status = status;
  return apiRule;
}

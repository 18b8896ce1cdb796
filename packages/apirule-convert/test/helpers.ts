import { formatPath, unwrap } from '@pureplane/core';
import { canonicalSpec } from '../src/conversion/specs.js';
import { convertApiRule } from '../src/index.js';

export const ORIGIN = 'gateway.kyma-project.io/original-version';
export const SAVED_SPEC = 'gateway.kyma-project.io/v1beta1-spec';
export const SAVED_RULES = 'gateway.kyma-project.io/v2alpha1-rules';
export const SAVED_FIELDS = 'apirule.pureplane/saved-fields';

/** The diagnostics of one severity, each as `<code> <path>`. */
export function found({ diagnostics }, severity = 'error') {
  return diagnostics
    .filter((entry) => entry.severity === severity)
    .map(({ code, path }) => `${code} ${formatPath(path)}`.trim());
}

/** Converts through each of the versions in turn. */
export function via(apiRule, ...versions) {
  return versions.reduce((object, version) => unwrap(convertApiRule(object, version)), apiRule);
}

/** A spec as Go would write it, which is all that a round trip promises. */
export function normalized(apiRule) {
  const version = apiRule.apiVersion.split('/')[1];
  const { spec } = via(apiRule, version);
  return version === 'v1beta1' ? canonicalSpec(spec) : spec;
}

import { refOf } from '@pureplane/core';
import { WorkBudget } from '@pureplane/core/internal';
import type { Cluster } from '../cluster/cluster.js';
import { jwtToggleOf } from '../cluster/config-maps.js';
import { toOriginalVersion, toVersion } from '../conversion/route.js';
import { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS, findRuleLimitFault } from '../limits.js';
import { pathFromV1beta1 } from '../model/field-paths.js';
import type { ApiRule, JwtHandler } from '../schema/types.js';
import { originalVersionOf, versionOf } from '../schema/versions.js';
import { Findings, type ValidationDiagnostic } from './findings.js';
import { findOutputLimitFault } from './output-size.js';
import { checkV1beta1 } from './v1beta1.js';
import { checkV2, type PathConflictTest } from './v2.js';

/** Options of {@link checkApiRule}. */
export interface CheckOptions {
  /** Overrides the cluster's toggle. */
  readonly jwtHandler?: JwtHandler | undefined;
  readonly pathConflicts?: PathConflictTest | undefined;
  readonly limits?: ApiRuleLimits | undefined;
  /** Whether to report the checks that lack their objects, as by default. */
  readonly tellsSkipped?: boolean | undefined;
  /** That of a call which does more than check. */
  readonly budget?: WorkBudget | undefined;
}

/** The controller's checks of an APIRule that has been read, in the version that it really is. */
export function checkApiRule(
  apiRule: ApiRule,
  cluster: Cluster,
  options: CheckOptions = {},
): ValidationDiagnostic[] {
  const {
    jwtHandler = jwtToggleOf(cluster),
    pathConflicts = 'exact',
    limits = DEFAULT_APIRULE_LIMITS,
    budget = new WorkBudget(limits),
  } = options;
  // v1beta2 has no checks of its own: it is checked in the v1beta1 form in which it was stored.
  const isV1beta2 = originalVersionOf(apiRule) === 'v1beta2';
  const original = isV1beta2 ? toVersion(apiRule, 'v1beta1', limits) : toOriginalVersion(apiRule, limits);
  const tooLarge =
    findRuleLimitFault(original, limits) ?? findOutputLimitFault(original, cluster, limits, budget);
  if (tooLarge) return [tooLarge];
  const findings = new Findings(
    refOf(isV1beta2 ? apiRule : original),
    cluster,
    limits,
    options.tellsSkipped ?? true,
  );
  if (jwtHandler !== 'ory' && jwtHandler !== 'istio') {
    const named = typeof jwtHandler === 'string' ? jwtHandler : '';
    findings.fail(
      'jwt-handler-unsupported',
      { path: [], attribute: '' },
      `Unsupported JWT Handler: ${named}`,
      'Set jwtHandler to ory or istio in the ConfigMap kyma-system/api-gateway-config.',
    );
  } else if (original.apiVersion === 'gateway.kyma-project.io/v1beta1') {
    checkV1beta1(
      original,
      isV1beta2
        ? { dialect: 'v1beta2', jwtHandler: 'istio', findings }
        : { dialect: 'v1beta1', jwtHandler, findings },
    );
  } else if (original.apiVersion !== 'gateway.kyma-project.io/v1beta2') {
    checkV2(original, pathConflicts, findings);
  }
  if (isV1beta2 && versionOf(apiRule) !== 'v1beta1')
    for (const found of findings.diagnostics) found.path = pathFromV1beta1(found.path);
  return findings.diagnostics;
}

import type { Objects } from '@pureplane/core';
import { type Cluster, readCluster } from '../cluster/cluster.js';
import { jwtToggleOf } from '../cluster/config-maps.js';
import { toVersion } from '../conversion/route.js';
import { DEFAULT_APIRULE_LIMITS } from '../limits.js';
import { isIstioStyle, readJwtConfig } from '../model/handler-config.js';
import { readApiRule } from '../schema/read.js';
import { normalize } from '../schema/read-field.js';
import type { JwtHandler, RuleV1beta1 } from '../schema/types.js';
import { SPEC_V1BETA1 } from '../schema/v1beta1.js';
import { liftV1alpha1 } from './v1alpha1.js';

/** A config written for Istio passes validation only under Istio's handler, so it gives the toggle away. */
export function inferJwtHandler(rules: readonly RuleV1beta1[]): JwtHandler {
  const strategies = rules.flatMap(({ accessStrategies }) => accessStrategies);
  return strategies.some(
    ({ handler, config }) => handler === 'jwt' && isIstioStyle(readJwtConfig(config).value),
  )
    ? 'istio'
    : 'ory';
}

/** The toggle, if the cluster's ConfigMap is given and sets it. */
export function statedHandlerOf(cluster: Cluster): JwtHandler | undefined {
  const toggle = cluster.get('ConfigMap', 'kyma-system', 'api-gateway-config') && jwtToggleOf(cluster);
  return toggle === 'ory' || toggle === 'istio' ? toggle : undefined;
}

/**
 * The toggle under which a v1beta1 APIRule runs: what the ConfigMap kyma-system/api-gateway-config among
 * `objects` says, or else what the APIRule's `jwt` configs are written for. Pass it to both a migration and a
 * translation, which would otherwise each assume their own.
 *
 * @example
 * migrateApiRule(legacy, { jwtHandler: detectJwtHandler(legacy, objects) });
 */
export function detectJwtHandler(apiRule: unknown, objects: Objects = []): JwtHandler {
  const cluster = readCluster(objects);
  const toggle = cluster.ok ? statedHandlerOf(cluster.value) : undefined;
  if (toggle) return toggle;
  const read = readApiRule(liftV1alpha1(apiRule));
  const spec = read.ok ? toVersion(read.value, 'v1beta1', DEFAULT_APIRULE_LIMITS).spec : undefined;
  return inferJwtHandler(normalize(SPEC_V1BETA1, spec ?? {}).rules ?? []);
}

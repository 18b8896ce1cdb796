// What users write against the public types. `pnpm typecheck` compiles it, and nothing runs it.
import type { CustomObjectsApi, KubernetesObject, V1Service, V1ServiceList } from '@kubernetes/client-node';
import {
  type ApiRule,
  type ApiRuleV2,
  migrateApiRule,
  parseApiRule,
  validateApiRule,
} from '@pureplane/apirule-convert';
import { type Action, indexObjects, type Plan, unwrap } from '@pureplane/core';
import { type ClusterIndex, indexCluster, planApiRule } from '@pureplane/jwt-istio-translate';

/** An APIRule of any version fits the client, and its timestamps still read as text. */
export function fitsTheClient(v2: ApiRuleV2, any: ApiRule): [KubernetesObject[], string | undefined] {
  return [[v2, any, unwrap(migrateApiRule(any))], v2.metadata.deletionTimestamp?.slice(0, 10)];
}

/** What the schema requires is not optional once it has been checked. */
export function requiredFields(input: unknown): string[] {
  const [parsed, migrated] = [unwrap(parseApiRule(input)), unwrap(migrateApiRule(input))];
  const paths = migrated.spec.rules.map(({ path }) => path).concat(migrated.spec.hosts);
  if (parsed.apiVersion === 'gateway.kyma-project.io/v2') return parsed.spec.hosts;
  return parsed.apiVersion === 'gateway.kyma-project.io/v1beta1' && parsed.spec ? [parsed.spec.host] : paths;
}

/** The client's objects go in as a list or as an index, and a target has all that the client asks for. */
export async function applies(
  client: CustomObjectsApi,
  apiRule: ApiRule,
  given: (V1Service | V1ServiceList)[],
): Promise<Plan> {
  const objects: ClusterIndex = unwrap(indexObjects(unwrap(indexCluster(given))));
  validateApiRule(apiRule, { objects });
  const plan = unwrap(planApiRule(apiRule, { objects, now: new Date() }));
  for (const action of plan.actions) {
    if (action.type !== 'delete') continue;
    const { plural, name, namespace = '' } = action.target;
    await client.deleteNamespacedCustomObject({ group: '', version: '', plural, name, namespace });
  }
  return plan;
}

/** An action that is written by hand needs no plural. */
export const BY_HAND: Action = { type: 'delete', target: { apiVersion: 'v1', kind: 'Secret', name: 'db' } };

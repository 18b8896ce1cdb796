import { originalVersionOf } from '@pureplane/apirule-convert';
import { formatPlan, formatRef, type KubernetesObject, refOf, unwrap } from '@pureplane/core';
import { type ClusterIndex, indexCluster, planApiRule } from '@pureplane/jwt-istio-translate';
import { applyPlan } from '../kubernetes/apply.js';
import type { Client } from '../kubernetes/client.js';
import type { Context } from '../kubernetes/follow.js';
import { listObjects, type Query } from '../kubernetes/list.js';
import type { Reconcile } from '../kubernetes/loop.js';

const API_RULES: Query = { group: 'gateway.kyma-project.io', kind: 'APIRule' };
const SURROUNDINGS: Query[] = [
  ...['Namespace', 'Service', 'Pod'].map((kind) => ({ group: '', kind })),
  ...['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ({ group: 'apps', kind })),
  { group: '', kind: 'ConfigMap', namespace: 'kyma-system', name: 'api-gateway-config' },
  { group: '', kind: 'ConfigMap', namespace: 'istio-system', name: 'istio' },
  ...['Gateway', 'VirtualService'].map((kind) => ({ group: 'networking.istio.io', kind })),
  ...['RequestAuthentication', 'AuthorizationPolicy'].map((kind) => ({ group: 'security.istio.io', kind })),
  { group: 'oathkeeper.ory.sh', kind: 'Rule', optional: true },
  { group: 'gateway.kyma-project.io', kind: 'ExternalGateway', optional: true },
];

/** The objects on which the plans of APIRules depend. */
export const API_RULE_INPUTS: readonly Query[] = [API_RULES, ...SURROUNDINGS];

/** Makes the pass that plans every APIRule of the cluster and applies the plans. */
export function createApiRuleReconciler({ client, log, signal }: Context, now = () => new Date()): Reconcile {
  /** By uid, the time in milliseconds before which an APIRule must not take its next step off Oathkeeper. */
  const holds = new Map<string | undefined, number>();

  return async (pass) => {
    const apiRules = await listApiRules(client);
    const objects = new Map([...apiRules, ...(await listObjects(client, SURROUNDINGS))].map(byUid));
    let index: ClusterIndex | undefined;
    // The next APIRule must see what this one took, such as its host.
    const remember = (written: KubernetesObject): void => {
      objects.set(...byUid(written));
      index = undefined;
    };
    for (const [uid, until] of holds) if (until <= now().getTime()) holds.delete(uid);

    const reconcile = async (apiRule: KubernetesObject): Promise<void> => {
      const { uid, deletionTimestamp } = apiRule.metadata ?? {};
      const until = holds.get(uid);
      if (until !== undefined && !deletionTimestamp)
        return pass.requeueAfter((until - now().getTime()) / 1000);
      index ??= unwrap(indexCluster([...objects.values()], { complete: true }));
      const planned = planApiRule(apiRule, { objects: index, now: now() });
      pass.report(planned.diagnostics);
      if (!planned.ok) return;
      const { actions, migrationStep, requeueAfterSeconds = 0 } = planned.value;
      if (actions.length > 0) log(`${formatRef(refOf(apiRule))}\n${formatPlan(planned.value)}`);
      pass.requeueAfter(planned.value.requeueAfterSeconds);
      try {
        await applyPlan(client, planned.value, remember);
      } finally {
        // Also after a failure, which may have come after the step was recorded.
        if (migrationStep === 1 || migrationStep === 2)
          holds.set(uid, now().getTime() + requeueAfterSeconds * 1000);
      }
    };
    for (const apiRule of apiRules) if (!signal.aborted) await pass.attempt(() => reconcile(apiRule));
  };
}

function byUid(object: KubernetesObject): [string | undefined, KubernetesObject] {
  return [object.metadata?.uid, object];
}

/**
 * Each APIRule in the version that its owner wrote, while that is served. A plan patches the version that it was
 * given, and a write through v2, even of a finalizer, is how an owner moves an APIRule off v1beta1.
 */
async function listApiRules(client: Client): Promise<KubernetesObject[]> {
  const listAs = (version: string): Promise<KubernetesObject[]> =>
    listObjects(client, [{ ...API_RULES, version, optional: true }]);
  const apiRules = new Map((await listObjects(client, [API_RULES])).map(byUid));
  // A v1beta2 view does not say that its APIRule was written as v1beta1, so the v1beta1 view has the last word.
  const legacy = await listAs('v1beta1');
  const origins = new Map(
    [...apiRules.values(), ...legacy].map((view) => [view.metadata?.uid, originalVersionOf(view)]),
  );
  for (const version of new Set(origins.values())) {
    for (const view of version === 'v1beta1' ? legacy : await listAs(version))
      if (origins.get(view.metadata?.uid) === version) apiRules.set(...byUid(view));
  }
  return [...apiRules.values()];
}

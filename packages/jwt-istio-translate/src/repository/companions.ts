import type { ApiRule } from '@pureplane/apirule-convert';
import {
  type Cluster,
  type Neighbourhood,
  resolveHosts,
  selectorOf,
} from '@pureplane/apirule-convert/internal';
import { formatRef, type NewObject, refOf } from '@pureplane/core';
import { listAt, valueAt } from '@pureplane/core/internal';
import { INGRESS_PRINCIPAL, OATHKEEPER_PRINCIPAL } from '../istio/kyma.js';

/** The annotation of a policy that is needed only until the APIRule that it names is migrated. */
const TEMPORARY = 'apirule.pureplane/delete-after-migrating';

/**
 * The policies that keep a workload's other users working once a v2 APIRule restricts it: one for callers in the
 * cluster, and one for each APIRule that is still v1beta1. It is `undefined` if the Service or a host is not known.
 */
export function buildCompanions(
  { service, others }: Neighbourhood,
  callers: readonly string[],
  cluster: Cluster,
  statesNamespace: boolean,
): NewObject[] | undefined {
  if (callers.length + others.length === 0) return [];
  const found = cluster.get('Service', service.namespace, service.name);
  const matchLabels = found && selectorOf(found);
  const siblings = others.map((apiRule) => ({ apiRule, host: resolveHosts(apiRule, cluster).hosts[0] }));
  if (!matchLabels || siblings.some(({ host }) => host === undefined)) return undefined;
  const policy = (suffix: string, rules: object[], annotations?: Record<string, string>): NewObject => ({
    apiVersion: 'security.istio.io/v1',
    kind: 'AuthorizationPolicy',
    metadata: {
      name: `${service.name}-${suffix}`.slice(0, 253).replace(/[-.]+$/, ''),
      ...(statesNamespace && { namespace: service.namespace }),
      ...(annotations && { annotations }),
    },
    spec: { selector: { matchLabels: { ...matchLabels } }, action: 'ALLOW', rules },
  });
  return [
    ...(callers.length > 0
      ? [policy('callers', [{ from: [{ source: { principals: [...callers] } }] }])]
      : []),
    ...siblings.map(({ apiRule, host = '' }) =>
      policy(`for-${apiRule.metadata.name}`, rulesFor(apiRule, host), {
        [TEMPORARY]: formatRef(refOf(apiRule)),
      }),
    ),
  ];
}

/**
 * The gateway and Oathkeeper each forward only what the old APIRule's routes and Rules let through. So it is enough
 * to admit the one for that host, and the other at all.
 */
function rulesFor(apiRule: ApiRule, host: string): object[] {
  const handlers = listAt(apiRule, 'spec', 'rules').flatMap((rule) =>
    listAt(rule, 'accessStrategies').map((each) => valueAt(each, ['handler'])),
  );
  const isDirect = (handler: unknown): boolean => handler === 'allow' || handler === 'no_auth';
  const from = (principal: string): object[] => [{ source: { principals: [principal] } }];
  return [
    ...(handlers.some(isDirect)
      ? [{ from: from(INGRESS_PRINCIPAL), to: [{ operation: { hosts: [host, `${host}:*`] } }] }]
      : []),
    ...(handlers.every(isDirect) ? [] : [{ from: from(OATHKEEPER_PRINCIPAL) }]),
  ];
}

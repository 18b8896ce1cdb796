import { isRecord, listAt, valueAt } from '@pureplane/core/internal';
import { labelsAt, textsAt } from '../../cluster/read.js';
import { selects } from '../../cluster/selector-index.js';
import { clusterHost } from '../../istio/kyma.js';
import { shapeOf } from '../fields/table.js';
import { covers, qualify } from './hosts.js';
import { type Inventory, indexOfUnread } from './inventory.js';
import { type Resource, unreadAt } from './resource.js';
import type { Unknown } from './truth.js';
import type { Workload } from './workloads.js';

// Where the kinds that are not modelled could have a say. Everywhere else, an answer stays definite.

/** An APIRule, which is unread if it cannot be translated. */
export const API_RULE = 'gateway.kyma-project.io/APIRule';

/**
 * `ingress`: requests from outside for some hosts. `destination`: requests that a proxy sends to some hosts.
 * `inbound`: requests that reach a workload's proxy. `outbound`: requests that a sidecar sends.
 * `network`: requests that reach a Pod.
 */
type Reach = 'ingress' | 'destination' | 'inbound' | 'outbound' | 'network' | 'everywhere';

const BY_REACH = /* @__PURE__ */ indexOfUnread(reachOf);

function reachOf({ type, spec }: Resource): Reach[] {
  const has = (field: string): boolean => valueAt(spec, [field]) !== undefined;
  switch (type.slice(type.indexOf('/') + 1)) {
    case 'APIRule':
    case 'Ingress':
    case 'GRPCRoute':
    case 'TLSRoute':
    case 'ListenerSet':
      return ['ingress'];
    // They attach to listeners that do not read HTTP, and a request to one of those is undetermined already.
    case 'TCPRoute':
    case 'UDPRoute':
      return [];
    case 'ServiceEntry':
    case 'BackendTLSPolicy':
    case 'WorkloadEntry':
      return ['destination'];
    // Only a route's backendRef leads to one, and that is unread too.
    case 'XBackend':
      return [];
    case 'EnvoyFilter':
    case 'WasmPlugin':
    case 'TrafficExtension':
      return ['inbound', 'outbound'];
    case 'ProxyConfig':
      return has('environmentVariables') ? ['inbound'] : [];
    case 'Sidecar':
      return [
        ...(has('ingress') ? ['inbound' as const] : []),
        ...(has('egress') ? ['outbound' as const] : []),
      ];
    case 'NetworkPolicy':
      return has('policyTypes') && !textsAt(spec, 'policyTypes').includes('Ingress') ? [] : ['network'];
    default:
      return shapeOf(type) === 'unread' ? ['everywhere'] : [];
  }
}

/** The hosts that an unread object names, or `*` if it may take any. */
export function hostsNamedBy({ type, spec, namespace }: Resource): string[] {
  const each = (list: string, field: string): string[] =>
    listAt(spec, list).map((item) => String(valueAt(item, [field]) ?? '*'));
  const hosts = [...textsAt(spec, 'hosts'), ...textsAt(spec, 'hostnames')];
  if (type.endsWith('/Ingress')) {
    hosts.push(...each('rules', 'host'), ...(valueAt(spec, ['defaultBackend']) ? ['*'] : []));
  } else if (type.endsWith('/ListenerSet')) hosts.push(...each('listeners', 'hostname'));
  else if (type.endsWith('/BackendTLSPolicy'))
    hosts.push(...each('targetRefs', 'name').map((name) => qualify(name, namespace)));
  else if (type.endsWith('/WorkloadEntry')) hosts.push(clusterHost({ name: '*', namespace }));
  return hosts.length > 0 ? hosts.map((host) => host.toLowerCase()) : ['*'];
}

function doubtOf(resource: Resource): Unknown {
  const doubt = unreadAt(resource, ['spec']);
  if (resource.type === API_RULE)
    return { ...doubt, unknown: doubt.unknown.replace(/is not modelled$/, 'cannot be translated') };
  return { ...doubt, onlyRefuses: resource.type.endsWith('/NetworkPolicy') };
}

/** The unread objects that could take a host's requests from outside, or that a proxy sends to it. */
export function doubtsAboutHost(
  inventory: Inventory,
  reach: 'ingress' | 'destination',
  host: string,
): Unknown[] {
  return (
    inventory
      .find(BY_REACH, reach)
      // An APIRule's host may be short for one in the cluster's domain.
      .filter((resource) =>
        hostsNamedBy(resource).some(
          (name) => covers(name, host) || (!name.includes('.') && host.startsWith(`${name}.`)),
        ),
      )
      .map(doubtOf)
  );
}

/** The objects of unknown kinds, which could change anything. */
export function doubtsAboutAll(inventory: Inventory): Unknown[] {
  return inventory.find(BY_REACH, 'everywhere').map(doubtOf);
}

/** The NetworkPolicies that could keep a request from a workload. */
export function doubtsAboutNetwork(inventory: Inventory, { namespace, labels }: Workload): Unknown[] {
  return inventory
    .find(BY_REACH, 'network')
    .filter(
      (policy) =>
        policy.namespace === namespace &&
        selects(labelsAt(policy.spec, 'podSelector', 'matchLabels'), labels),
    )
    .map(doubtOf);
}

/** The unread objects that change what a proxy does with requests that reach it, or that it sends. */
export function doubtsAboutProxy(
  inventory: Inventory,
  rootNamespace: string,
  proxy: Pick<Workload, 'namespace' | 'isGateway'> & Partial<Pick<Workload, 'labels'>>,
  reach: 'inbound' | 'outbound',
): Unknown[] {
  const context = proxy.isGateway ? 'GATEWAY' : `SIDECAR_${reach.toUpperCase()}`;
  const applies = ({ type, namespace, spec }: Resource): boolean => {
    if (namespace !== proxy.namespace && namespace !== rootNamespace) return false;
    const selector = {
      ...labelsAt(spec, 'workloadSelector', 'labels'),
      ...labelsAt(spec, 'selector', 'matchLabels'),
    };
    if (proxy.labels && !selects(selector, proxy.labels)) return false;
    // A caller is not a gateway, whatever its other labels are.
    if (!proxy.labels && /gateway/.test(`${selector.istio} ${selector.app}`)) return false;
    if (type.endsWith('/Sidecar')) return !proxy.isGateway;
    if (!type.endsWith('/EnvoyFilter')) return true;
    return listAt(spec, 'configPatches').some(
      (patch) =>
        !isRecord(patch) || ['ANY', context].includes(String(valueAt(patch, ['match', 'context']) ?? 'ANY')),
    );
  };
  return inventory.find(BY_REACH, reach).filter(applies).map(doubtOf);
}

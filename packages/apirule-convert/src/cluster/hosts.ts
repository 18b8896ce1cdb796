import { namespaceOf } from '../model/ownership.js';
import type { ApiRule } from '../schema/types.js';
import type { Cluster } from './cluster.js';
import { expandHost, expandLegacyHost, findGateway } from './gateways.js';

/** An APIRule's gateway as a VirtualService names it, and its hosts in full; `undefined` where no domain is known. */
export function resolveHosts(
  apiRule: ApiRule,
  cluster: Cluster,
): { gateway: string; hosts: (string | undefined)[] } {
  if (apiRule.apiVersion === 'gateway.kyma-project.io/v1beta1') {
    const { gateway = '', host = '' } = apiRule.spec ?? {};
    return { gateway, hosts: [expandLegacyHost(host, cluster)] };
  }
  if (apiRule.apiVersion === 'gateway.kyma-project.io/v1beta2') {
    const { gateway = '', hosts = [] } = apiRule.spec ?? {};
    return { gateway, hosts: hosts.map((host) => expandLegacyHost(host, cluster)) };
  }
  const lookup = findGateway(apiRule.spec ?? {}, namespaceOf(apiRule), cluster);
  return {
    gateway: lookup ? `${lookup.namespace}/${lookup.name}` : '',
    hosts: (apiRule.spec?.hosts ?? []).map((host) => expandHost(host, lookup?.gateway)),
  };
}

import { GATEWAY } from '../schema/patterns.js';

const CLUSTER_SUFFIXES = ['', 'svc', 'svc.cluster', 'svc.cluster.local'];

/** A v1beta1 or v1beta2 gateway as `namespace/name`, or `undefined` if v2 cannot name it. */
export function toGatewayReference(gateway: string, namespace: string): string | undefined {
  if (gateway.includes('/')) return GATEWAY.test(gateway) ? gateway : undefined;
  const [name, inNamespace = namespace, ...suffix] = gateway.split('.', 6);
  const reference = `${inNamespace}/${name}`;
  const isClusterName = !gateway.endsWith('.') && CLUSTER_SUFFIXES.includes(suffix.join('.'));
  return isClusterName && GATEWAY.test(reference) ? reference : undefined;
}

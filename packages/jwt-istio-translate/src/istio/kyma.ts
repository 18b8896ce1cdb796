/** The peer that a sidecar sees on a direct route. */
export const INGRESS_PRINCIPAL = 'cluster.local/ns/istio-system/sa/istio-ingressgateway-service-account';

/** The peer that a sidecar sees behind Oathkeeper. */
export const OATHKEEPER_PRINCIPAL = 'cluster.local/ns/kyma-system/sa/oathkeeper-maester-account';

/** A port of a Service. */
export interface ServiceAddress {
  readonly namespace: string;
  readonly name: string;
  readonly port: number;
}

/** Where Kyma runs Oathkeeper. */
export const OATHKEEPER: ServiceAddress = {
  namespace: 'kyma-system',
  name: 'ory-oathkeeper-proxy',
  port: 4455,
};

/** The claims that can hold scopes, in the order in which Oathkeeper looks at them. */
export const SCOPE_CLAIMS = ['scp', 'scope', 'scopes'] as const;

/** The name of a Service inside the cluster. */
export function clusterHost({ name, namespace }: Omit<ServiceAddress, 'port'>): string {
  return `${name}.${namespace}.svc.cluster.local`;
}

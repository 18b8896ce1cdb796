import type { Cluster, Endpoint } from './cluster.js';
import { ofKind, selects } from './objects.js';
import { GATEWAY_NAME, type Pod } from './pods.js';
import type { Address } from './static-config.js';

/** Each gateway Pod, with the host patterns that Gateways give it. */
function hostsByGateway({ objects, pods, endpoints }: Cluster): { pod: Pod; hosts: string[] }[] {
  return pods
    .filter(({ proxy }) => proxy === 'router')
    .map((pod) => {
      const names = endpoints
        .filter((endpoint) => endpoint.pod === pod)
        .map(({ service }) => `${service.split('/').reverse().join('.')}.svc.cluster.local`);
      const istio = ofKind(objects, 'networking.istio.io/Gateway')
        .filter(({ spec }) => selects(spec.selector ?? {}, pod.labels))
        .flatMap(({ spec }) =>
          spec.servers.flatMap(({ hosts }) => hosts.map((host) => host.replace(/.*\//, ''))),
        );
      const standard = ofKind(objects, 'gateway.networking.k8s.io/Gateway')
        .filter(({ metadata, spec }) =>
          spec.addresses
            ? spec.addresses.some(({ value }) => names.includes(value))
            : pod.namespace === metadata.namespace && pod.labels[GATEWAY_NAME] === metadata.name,
        )
        .flatMap(({ spec }) => spec.listeners.map(({ hostname = '*' }) => hostname));
      return { pod, hosts: [...istio, ...standard] };
    });
}

/** Where DNS would send an outside client: to the gateway that serves the name most exactly, or else the default one. */
export function gatewayFor(cluster: Cluster, name: string, port: number, chosen?: string): Address {
  const closeness = (host: string): number =>
    host === name ? Infinity : host.startsWith('*') && name.endsWith(host.slice(1)) ? host.length : 0;
  const { pod } = hostsByGateway(cluster)
    .filter(({ pod }) => !chosen || chosen === `${pod.namespace}/${pod.labels[GATEWAY_NAME] ?? pod.name}`)
    .map(({ pod, hosts }) => ({ pod, score: Math.max(0, ...hosts.map(closeness)) }))
    .reduce((best, each) => (each.score > best.score ? each : best));
  const endpoint = cluster.endpoints.find((each) => each.pod === pod && each.servicePort.port === port);
  return { host: pod.ip, port: endpoint?.port ?? port };
}

/** What a caller in the cluster dials: the Service's address, on the given port, or else its only one or 80. */
export function serviceFor(
  { objects, endpoints }: Cluster,
  host: string,
  givenPort: number | undefined,
): Address & { endpoint: Endpoint | undefined } {
  const [name, namespace] = host.split('.');
  const { clusterIP = '', ports } =
    ofKind(objects, 'Service').find(
      ({ metadata }) => metadata.name === name && metadata.namespace === namespace,
    )?.spec ?? {};
  const port = givenPort ?? (ports?.length === 1 ? ports[0]?.port : undefined) ?? 80;
  const endpoint = endpoints.find(
    (each) => each.service === `${namespace}/${name}` && each.servicePort.port === port,
  );
  return { host: clusterIP, port, endpoint };
}

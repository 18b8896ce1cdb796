import { type Labels, type Manifest, ofKind, type PodSpec, type ServicePort, selects } from './objects.js';
import type { ProxyInput } from './pilot.js';

/** A running Pod. */
export interface Pod extends Omit<ProxyInput, 'type'> {
  proxy: ProxyInput['type'] | undefined;
  spec: PodSpec;
}

const SIDECAR = { name: 'istio-proxy' };
const ROUTER = { name: 'istio-proxy', args: ['proxy', 'router'] };
const INGRESS_LABELS = { istio: 'ingressgateway', app: 'istio-ingressgateway' };

/** The label by which Istio finds the Pods that it deploys for a Gateway of Gateway API. */
export const GATEWAY_NAME = 'gateway.networking.k8s.io/gateway-name';

function proxyOf({ containers, initContainers = [] }: PodSpec): Pod['proxy'] {
  const proxy = [...containers, ...initContainers].find(({ name }) => name === SIDECAR.name);
  return proxy && (proxy.args?.includes('router') ? 'router' : 'sidecar');
}

function pod(
  namespace: string,
  name: string,
  labels: Labels,
  spec: PodSpec,
  annotations: Labels = {},
): Manifest {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels, annotations }, spec };
}

/** A Service that forwards each port to the same number. */
export function service(namespace: string, name: string, selector: Labels, ports: number[]): Manifest {
  const spec = { selector, ports: [...new Set(ports)].map((port) => ({ name: `http-${port}`, port })) };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name, namespace }, spec };
}

function gateway(
  namespace: string,
  name: string,
  labels: Labels,
  account: string,
  ports: number[],
): Manifest[] {
  return [
    pod(namespace, name, labels, { serviceAccountName: account, containers: [ROUTER] }),
    service(namespace, name, labels, ports),
  ];
}

/** The default gateway, and those that Istio deploys for Gateway API. */
function gateways(objects: readonly Manifest[]): Manifest[] {
  const declared = ofKind(objects, 'gateway.networking.k8s.io/Gateway').filter(
    ({ spec }) => spec.gatewayClassName === 'istio',
  );
  const name = 'istio-ingressgateway';
  return [
    ...gateway('istio-system', name, INGRESS_LABELS, `${name}-service-account`, [80, 443]),
    ...declared
      .filter(({ spec }) => spec.addresses === undefined)
      .flatMap(({ metadata: { namespace, name, labels }, spec }) =>
        gateway(
          namespace,
          `${name}-istio`,
          { ...(spec.infrastructure?.labels ?? labels), [GATEWAY_NAME]: name },
          `${name}-istio`,
          spec.listeners.map(({ port }) => port),
        ),
      ),
  ];
}

/** Istio's injector does not run here, so this follows its documented rule. */
function isInjected(namespace: Manifest | undefined, labels: Labels): boolean {
  const wish = labels['sidecar.istio.io/inject'];
  const setting = namespace?.metadata.labels?.['istio-injection'];
  if (wish === 'false' || setting === 'disabled') return false;
  return wish === 'true' || setting === 'enabled' || namespace === undefined;
}

/** What controllers would add to the objects: gateways, Pods for Deployments, and Pods for Services that have none. */
export function withPods(given: readonly Manifest[]): Manifest[] {
  const isGiven = ({ kind, metadata }: Manifest): boolean =>
    given.some(
      (other) =>
        other.kind === kind &&
        other.metadata.name === metadata.name &&
        other.metadata.namespace === metadata.namespace,
    );
  const homeOf = (namespace: string): Manifest | undefined =>
    given.find(({ kind, metadata }) => kind === 'Namespace' && metadata.name === namespace);
  function injected(namespace: string, labels: Labels, spec: PodSpec): PodSpec {
    const isSkipped = proxyOf(spec) || spec.hostNetwork || !isInjected(homeOf(namespace), labels);
    return isSkipped ? spec : { ...spec, containers: [...spec.containers, SIDECAR] };
  }
  const objects = [
    ...gateways(given).filter((object) => !isGiven(object)),
    ...given.filter(({ kind }) => kind !== 'Pod'),
    // A Pod is taken as it stands, unless its Namespace is given too.
    ...ofKind(given, 'Pod').map((each) => {
      const { namespace, labels = {} } = each.metadata;
      return homeOf(namespace) ? { ...each, spec: injected(namespace, labels, each.spec) } : each;
    }),
  ];
  function deploy(
    namespace: string,
    name: string,
    labels: Labels,
    spec: PodSpec,
    annotations?: Labels,
  ): void {
    objects.push(pod(namespace, `${name}-pod`, labels, injected(namespace, labels, spec), annotations));
  }
  for (const { metadata, spec } of [
    ...ofKind(given, 'apps/Deployment'),
    ...ofKind(given, 'apps/StatefulSet'),
  ]) {
    const { labels = {}, annotations } = spec.template.metadata ?? {};
    deploy(metadata.namespace, metadata.name, labels, spec.template.spec, annotations);
  }
  for (const { metadata, spec } of ofKind(given, 'Service')) {
    const { selector } = spec;
    const pods = ofKind(objects, 'Pod').filter((each) => each.metadata.namespace === metadata.namespace);
    if (selector && !pods.some((each) => selects(selector, each.metadata.labels ?? {})))
      deploy(metadata.namespace, metadata.name, selector, { containers: [{ name: 'app' }] });
  }
  return objects;
}

/** The Pods, at addresses that start with `network`. The default gateway is the first. */
export function placePods(objects: readonly Manifest[], network: string): Pod[] {
  return ofKind(objects, 'Pod').map(({ metadata, spec }, index) => {
    const proxy = proxyOf(spec);
    return {
      name: metadata.name,
      namespace: metadata.namespace,
      serviceAccount: spec.serviceAccountName ?? 'default',
      ip: `${network}.${index + 1}`,
      labels: { ...(proxy === 'sidecar' && { 'security.istio.io/tlsMode': 'istio' }), ...metadata.labels },
      annotations: metadata.annotations ?? {},
      proxy,
      spec,
    };
  });
}

/** The port of a Pod that a Service's port leads to. */
export function targetPortOf({ spec }: Pod, { port, targetPort = port }: ServicePort): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  return spec.containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === targetPort)
    ?.containerPort;
}

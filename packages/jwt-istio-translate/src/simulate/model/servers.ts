import { formatRef } from '@pureplane/core';
import { getOwn, quote } from '@pureplane/core/internal';
import { type Labels, selects } from '../../cluster/selector-index.js';
import { distinct } from '../../collections.js';
import { covers, resolveInCluster } from './hosts.js';
import type { HttpRoute } from './http-routes.js';
import { type Inventory, indexOf } from './inventory.js';
import { GATEWAY_NAME_LABEL } from './proxies.js';
import { byAge, type ItemOf, type Resource, type Source, type Typed, unreadAt } from './resource.js';
import { SERVICES } from './services.js';
import type { Unknown } from './truth.js';
import { gatewaysOf, matchesBareClaim } from './virtual-services.js';
import { gatewayPods, impliedWorkload, NAMESPACES, type Workload, workloadOf } from './workloads.js';

/** The Gateway that every Kyma cluster has. */
export const KYMA_GATEWAY = 'kyma-system/kyma-gateway';

const INGRESS = {
  namespace: 'istio-system',
  service: 'istio-ingressgateway.istio-system.svc.cluster.local',
  account: 'istio-ingressgateway-service-account',
  labels: { istio: 'ingressgateway', app: 'istio-ingressgateway' },
};

const BY_GATEWAY = /* @__PURE__ */ indexOf(['networking.istio.io/VirtualService'], (resource) =>
  gatewaysOf(resource),
);

const UNLOADABLE = /* @__PURE__ */ indexOf(['networking.istio.io/VirtualService'], (resource) =>
  matchesBareClaim(resource) ? gatewaysOf(resource) : [],
);

type IstioGateway = Typed<'networking.istio.io/Gateway'>;
type ApiGateway = Typed<'gateway.networking.k8s.io/Gateway'>;
type Listener = ItemOf<ApiGateway['spec']['listeners']>;

/** A name that a server takes, with the one namespace whose routes may use it, if it names one. */
interface ServerHost {
  /** In lower case. */
  readonly name: string;
  /** Istio minds the case when it pairs a server's hosts with a VirtualService's. */
  readonly written?: string;
  readonly namespace: string | undefined;
}

/** A port of a gateway for some hosts: a server of Istio's Gateway, or a listener of Gateway API's. */
export interface Server {
  /** Absent for the Gateway that is assumed. */
  readonly source: Source | undefined;
  readonly workload: Workload;
  /** How VirtualServices name it: `namespace/name`, or `*` if any name will do. */
  readonly gateway: string | undefined;
  readonly port: number;
  /** `opaque` is a server that does not read HTTP, with or without TLS. */
  readonly protocol: 'http' | 'https' | 'opaque' | 'opaque-tls';
  readonly needsCertificate: boolean;
  readonly asksCertificate?: boolean;
  readonly redirectsToHttps: boolean;
  readonly hosts: readonly ServerHost[];
  /** Whether an HTTPRoute attaches for one of its hostnames. What decides that is added to `inputs`. */
  readonly admits?: (route: HttpRoute, hostname: string, inputs: Resource[]) => boolean | Unknown;
  readonly doubts: readonly Unknown[];
}

/** Whether a gateway is the one that Istio installs. */
export function isIngress({ namespace, labels }: Workload): boolean {
  return namespace === INGRESS.namespace && labels.istio === INGRESS.labels.istio;
}

/** Every server of every gateway, the oldest Gateway's first. */
export function readServers(inventory: Inventory, isComplete: boolean): Server[] {
  const given = gatewayPods(inventory).map((resource) => workloadOf(resource, inventory));
  const ingress =
    given.find(isIngress) ??
    impliedWorkload(inventory, INGRESS.namespace, INGRESS.labels, { ...INGRESS, isGateway: true });
  const workloads = given.includes(ingress) ? given : [ingress, ...given];
  const own = inventory.all('networking.istio.io/Gateway').sort(byAge);
  const ofApi = inventory.all('gateway.networking.k8s.io/Gateway').sort(byAge);
  const standard = ofApi.flatMap((gateway) => apiServers(gateway, workloads, ingress, inventory));
  const all = distinct([
    ...workloads,
    ...standard.map(({ workload }) => workload).filter(({ doubts }) => doubts.length === 0),
  ]);
  const servers = [...own.flatMap((gateway) => istioServers(gateway, all, inventory)), ...standard].sort(
    (a, b) => (a.source && b.source ? byAge(a.source.resource, b.source.resource) : 0),
  );
  if (isComplete || own.some(({ namespace, name }) => `${namespace}/${name}` === KYMA_GATEWAY))
    return servers;
  if (own.length + ofApi.length === 0) return assumedServers('*', ingress);
  const isNamed = inventory.find(BY_GATEWAY, KYMA_GATEWAY).length > 0;
  return isNamed ? [...servers, ...assumedServers(KYMA_GATEWAY, ingress)] : servers;
}

/** Kyma's default Gateway. Its domain is not known, so it serves every host. */
function assumedServers(gateway: string, workload: Workload): Server[] {
  const hosts = [{ name: '*', namespace: undefined }];
  const common = { source: undefined, workload, gateway, hosts, needsCertificate: false, doubts: [] };
  return [
    { ...common, port: 443, protocol: 'https', redirectsToHttps: false },
    { ...common, port: 80, protocol: 'http', redirectsToHttps: true },
  ];
}

function protocolOf(written = '', isPassedThrough: boolean): Server['protocol'] {
  const protocol = written.toUpperCase();
  if (['HTTP', 'HTTP2', 'GRPC', 'GRPC-WEB'].includes(protocol)) return 'http';
  if (protocol === 'HTTPS' && !isPassedThrough) return 'https';
  return protocol === 'HTTPS' || protocol === 'TLS' ? 'opaque-tls' : 'opaque';
}

/** The unread fields of one entry of a Gateway's list, and those outside the list. */
function doubtsOf(gateway: Resource, list: string, index: number): Unknown[] {
  return gateway.unread
    .filter((path) => path[1] !== list || path[2] === index)
    .map((path) => unreadAt(gateway, path));
}

/** A gateway that was not given. Its namespace and its other labels decide which policies apply. */
function missingGateway(resource: Resource, field: string, labels: Labels, inventory: Inventory): Workload {
  const workload = impliedWorkload(inventory, resource.namespace, labels, { isGateway: true });
  const unknown = `the gateway Pod that ${formatRef(resource.ref)} asks for, which was not given`;
  return { ...workload, doubts: [{ unknown, source: { resource, path: ['spec', field] } }] };
}

function istioServers(
  resource: IstioGateway,
  workloads: readonly Workload[],
  inventory: Inventory,
): Server[] {
  const { selector = {}, servers = [] } = resource.spec;
  // A proxy that Istio deploys for Gateway API takes only the Gateways of its own namespace.
  const selected = workloads.filter(
    ({ namespace, labels }) =>
      selects(selector, labels) && (namespace === resource.namespace || !labels[GATEWAY_NAME_LABEL]),
  );
  const unloadable = inventory.find(UNLOADABLE, `${resource.namespace}/${resource.name}`).map((router) => ({
    unknown: `what the gateway had before: ${formatRef(router.ref)} matches a claim with no value, and Envoy refuses those routes`,
    source: { resource: router, path: ['spec', 'http'] },
  }));
  return (
    selected.length > 0 ? selected : [missingGateway(resource, 'selector', selector, inventory)]
  ).flatMap((workload) =>
    servers.map(({ port, tls, hosts = [] }, index): Server => {
      const mode = tls?.mode ?? 'PASSTHROUGH';
      const source = { resource, path: ['spec', 'servers', index] };
      const protocol = protocolOf(port?.protocol, mode.endsWith('PASSTHROUGH'));
      return {
        source,
        workload,
        gateway: `${resource.namespace}/${resource.name}`,
        port: port?.number ?? 0,
        protocol,
        needsCertificate: protocol === 'https' && (mode === 'MUTUAL' || mode === 'ISTIO_MUTUAL'),
        asksCertificate: protocol === 'https' && mode.endsWith('MUTUAL'),
        redirectsToHttps: tls?.httpsRedirect === true,
        hosts: hosts.map((entry) => {
          const slash = entry.indexOf('/');
          const namespace = slash < 0 ? '*' : entry.slice(0, slash);
          return {
            name: entry.slice(slash + 1).toLowerCase(),
            written: entry.slice(slash + 1),
            namespace: namespace === '*' ? undefined : namespace === '.' ? resource.namespace : namespace,
          };
        }),
        doubts: [
          ...doubtsOf(resource, 'servers', index),
          ...unloadable,
          ...(mode === 'ISTIO_MUTUAL' ? [unreadAt(resource, [...source.path, 'tls', 'mode'])] : []),
        ],
      };
    }),
  );
}

function apiServers(
  resource: ApiGateway,
  workloads: readonly Workload[],
  ingress: Workload,
  inventory: Inventory,
): Server[] {
  const { gatewayClassName: className = '', listeners = [] } = resource.spec;
  const gatewayClass = inventory
    .all('gateway.networking.k8s.io/GatewayClass')
    .find(({ name }) => name === className);
  const isIstio = gatewayClass
    ? gatewayClass.spec.controllerName === 'istio.io/gateway-controller'
    : className === 'istio';
  const ofClass: Unknown[] = gatewayClass?.unread.map((path) => unreadAt(gatewayClass, path)) ?? [];
  if (!isIstio) {
    const unknown = `the class ${quote(className)} of ${formatRef(resource.ref)}, which is not Istio's gateway`;
    ofClass.push({ unknown, source: { resource, path: ['spec', 'gatewayClassName'] } });
  }
  return workloadsOf(resource, workloads, ingress, inventory).flatMap((workload) =>
    listeners.map((listener, index): Server => {
      const mode = getOwn(listener.tls?.options, 'gateway.istio.io/tls-terminate-mode');
      return {
        source: { resource, path: ['spec', 'listeners', index] },
        workload,
        gateway: undefined,
        port: listener.port ?? 0,
        protocol: protocolOf(listener.protocol, listener.tls?.mode === 'Passthrough'),
        needsCertificate: mode === 'MUTUAL' || mode === 'ISTIO_MUTUAL',
        asksCertificate: mode?.endsWith('MUTUAL') === true,
        redirectsToHttps: false,
        hosts: [{ name: listener.hostname ?? '*', namespace: undefined }],
        admits: (route, hostname, inputs) =>
          refersTo(route, resource, listener) &&
          !isTakenBySibling(hostname, listener, listeners) &&
          allowsNamespace(listener, resource, route.namespace, inventory, inputs),
        doubts: [...ofClass, ...doubtsOf(resource, 'listeners', index)],
      };
    }),
  );
}

/** Istio deploys a proxy for a Gateway, unless its addresses name the Service of one that exists. */
function workloadsOf(
  resource: ApiGateway,
  workloads: readonly Workload[],
  ingress: Workload,
  inventory: Inventory,
): Workload[] {
  const { namespace, name, spec } = resource;
  const named = (spec.addresses ?? []).filter(({ type }) => type === 'Hostname');
  if (named.length === 0) {
    const given = workloads.filter(
      (pods) => pods.namespace === namespace && pods.labels[GATEWAY_NAME_LABEL] === name,
    );
    const labels = {
      ...(spec.infrastructure?.labels ?? resource.object.metadata.labels),
      [GATEWAY_NAME_LABEL]: name,
    };
    const account = `${name}-${spec.gatewayClassName}`;
    return given.length > 0
      ? given
      : [impliedWorkload(inventory, namespace, labels, { account, isGateway: true })];
  }
  return named.flatMap(({ value = '' }) => {
    const host = resolveInCluster(value, namespace) ?? value;
    // Istio looks for the Service only in the Gateway's own namespace.
    if (host.endsWith('.svc.cluster.local') && host.split('.')[1] !== namespace) return [];
    const [service] = inventory.find(SERVICES, host);
    if (!service && host === INGRESS.service) return [ingress];
    const found = workloads.filter(
      (pods) => service && pods.namespace === namespace && selects(service.spec.selector ?? {}, pods.labels),
    );
    return found.length > 0
      ? found
      : [missingGateway(resource, 'addresses', { [GATEWAY_NAME_LABEL]: name }, inventory)];
  });
}

function refersTo(route: HttpRoute, gateway: ApiGateway, listener: Listener): boolean {
  const kinds = listener.allowedRoutes?.kinds ?? [];
  if (kinds.length > 0 && !kinds.some(({ kind }) => kind === 'HTTPRoute')) return false;
  return (route.spec.parentRefs ?? []).some(
    ({
      group = 'gateway.networking.k8s.io',
      kind = 'Gateway',
      namespace = route.namespace,
      name,
      sectionName,
      port,
    }) =>
      `${group}/${kind}` === gateway.type &&
      namespace === gateway.namespace &&
      name === gateway.name &&
      (sectionName ?? listener.name) === listener.name &&
      (port ?? listener.port) === listener.port,
  );
}

/** A hostname belongs to the narrowest listener of a port that covers it. */
function isTakenBySibling(hostname: string, listener: Listener, listeners: readonly Listener[]): boolean {
  const own = listener.hostname ?? '*';
  return listeners.some(
    ({ port, hostname: other = '*' }) =>
      port === listener.port && other !== own && covers(own, other) && covers(other, hostname),
  );
}

function allowsNamespace(
  { allowedRoutes }: Listener,
  gateway: ApiGateway,
  name: string,
  inventory: Inventory,
  inputs: Resource[],
): boolean | Unknown {
  const { from = 'Same', selector } = allowedRoutes?.namespaces ?? {};
  if (from !== 'Selector') return from === 'All' || (from === 'Same' && name === gateway.namespace);
  if (!selector) return false;
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const [namespace] = inventory.find(NAMESPACES, name);
  const labels = { ...namespace?.object.metadata.labels, 'kubernetes.io/metadata.name': name };
  if (namespace) inputs.push(namespace);
  else if (
    [...Object.keys(matchLabels), ...matchExpressions.map(({ key = '' }) => key)].some(
      (key) => !(key in labels),
    )
  ) {
    const source = { resource: gateway, path: ['spec', 'listeners'] };
    return { unknown: `the labels of the Namespace ${quote(name)}, which was not given`, source };
  }
  return (
    selects(matchLabels, labels) &&
    matchExpressions.every(({ key = '', operator, values = [] }) => {
      const value = getOwn<string>(labels, key);
      const isMet =
        value !== undefined &&
        (operator === 'Exists' || operator === 'DoesNotExist' || values.includes(value));
      return isMet === (operator === 'In' || operator === 'Exists');
    })
  );
}

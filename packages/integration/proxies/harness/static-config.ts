import type { JsonObject, JsonValue } from '@pureplane/core';
import { findAll, isObject, objectsIn } from './json.js';
import type { Credential, ProxyConfig } from './pilot.js';

/** A host and port on loopback. */
export interface Address {
  host: string;
  port: number;
}

/** Where a proxy stands, and what stands behind it. */
export interface Placement {
  ip: string;
  listeners: ReadonlyMap<number, JsonObject>;
  /** The address that its connections come from. */
  source: string;
  /** For a sidecar, the server that stands in for each of the Pod's ports. */
  workloads?: ReadonlyMap<number, Address>;
  authorizer: Address;
  own: Credential;
  /** The certificate behind every `credentialName`. */
  serving: Credential;
}

/** A part of Envoy's static configuration. */
export interface Resources {
  listeners: JsonObject[];
  clusters: JsonObject[];
  secrets: JsonObject[];
}

function socket({ host, port }: Address): JsonObject {
  return { socketAddress: { address: host, portValue: port } };
}

/** A gateway's listeners, by port. */
export function gatewayListeners({ listeners }: ProxyConfig): Map<number, JsonObject> {
  return new Map(listeners.map((listener) => [Number(findAll(listener.address, 'portValue')[0]), listener]));
}

/** Without iptables, a sidecar listens on each of the Pod's ports itself, with that port's filter chains. */
export function inboundListeners(
  { listeners }: ProxyConfig,
  ports: Iterable<number>,
): Map<number, JsonObject> {
  const { useOriginalDst: _, ...inbound } = listeners[0] ?? {};
  const listenerFilters = objectsIn(inbound.listenerFilters).filter(
    ({ name }) => name !== 'envoy.filters.listener.original_dst',
  );
  return new Map(
    [...ports].map((port) => {
      const filterChains = objectsIn(inbound.filterChains).filter(
        ({ filterChainMatch: match }) => isObject(match) && match.destinationPort === port,
      );
      return [port, { ...inbound, listenerFilters, filterChains }];
    }),
  );
}

/** A caller's outbound listeners, on ports of their own. Each is named after the address that it stands for. */
export function outboundListeners({ listeners }: ProxyConfig): Map<number, JsonObject> {
  return new Map(listeners.map(({ bindToPort: _, ...listener }, index) => [10_000 + index, listener]));
}

function staticCluster(
  cluster: JsonObject,
  { source, workloads, authorizer }: Placement,
  asked: JsonValue[],
): JsonObject {
  // Protocol options are left out, so every hop speaks HTTP/1.1.
  const { name = '', loadAssignment, transportSocket, transportSocketMatches } = cluster;
  const server = asked.includes(name)
    ? authorizer
    : workloads?.get(Number(/^inbound\|(\d+)/.exec(`${name}`)?.[1]));
  const fixed = { name, type: 'STATIC', connectTimeout: '10s' };
  if (server) {
    const endpoints = [{ lbEndpoints: [{ endpoint: { address: socket(server) } }] }];
    return { ...fixed, loadAssignment: { clusterName: name, endpoints } };
  }
  return {
    ...fixed,
    loadAssignment: loadAssignment ?? { clusterName: name },
    upstreamBindConfig: { sourceAddress: { address: source, portValue: 0 } },
    ...(transportSocket && { transportSocket }),
    ...(transportSocketMatches && { transportSocketMatches }),
  };
}

function secretsOf({ ip, own, serving }: Placement): JsonObject[] {
  const pair = ({ cert, key }: Credential): JsonObject => ({
    certificateChain: { inlineString: cert },
    privateKey: { inlineString: key },
  });
  return [
    { name: `${ip}/own`, tlsCertificate: pair(own) },
    { name: `${ip}/serving`, tlsCertificate: pair(serving) },
    { name: `${ip}/root`, validationContext: { trustedCa: { inlineString: own.root } } },
  ];
}

/** Turns what pilot would stream to one proxy into resources that can share an Envoy with other proxies. */
export function toStaticResources(config: ProxyConfig, placement: Placement): Resources {
  const { ip } = placement;
  const clusterNames = new Set(config.clusters.map(({ name }) => name));
  function adapt(value: JsonValue): JsonValue {
    if (typeof value === 'string') return clusterNames.has(value) ? `${ip}/${value}` : value;
    if (Array.isArray(value))
      return value
        .filter((each) => !(isObject(each) && each.typedConfig && `${each.name}`.startsWith('istio.')))
        .map(adapt);
    return isObject(value) ? adaptObject(value) : value;
  }
  function adaptObject({ rds, ...object }: JsonObject): JsonObject {
    if (object.sdsConfig) return { name: `${ip}/${object.name === 'default' ? 'own' : 'serving'}` };
    if (object.validationContextSdsSecretConfig)
      object.validationContextSdsSecretConfig = { name: `${ip}/root` };
    if (isObject(rds))
      object.routeConfig = config.routes.find(({ name }) => name === rds.routeConfigName) ?? {};
    // What Istio's ALPN filter would offer.
    if (Array.isArray(object.alpnProtocols) && object.alpnProtocols.includes('istio'))
      object.alpnProtocols = ['istio-http/1.1'];
    return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, adapt(value)]));
  }
  const authorizers = findAll(findAll(config.listeners, 'serverUri'), 'cluster');
  return {
    listeners: [...placement.listeners].map(([port, listener]) =>
      // Two runs that chose the same address must fail, not share it.
      adaptObject({
        ...listener,
        name: `${ip}:${port}`,
        address: socket({ host: ip, port }),
        enableReusePort: false,
      }),
    ),
    clusters: config.clusters.map((cluster) => adaptObject(staticCluster(cluster, placement, authorizers))),
    secrets: secretsOf(placement),
  };
}

import type { ObjectRef } from '@pureplane/core';
import { append, compareUtf8 } from '@pureplane/core/internal';
import { clusterHost } from '../../../istio/kyma.js';
import type { RouteSpec } from './schemas.js';
import type { Specs } from './specs.js';

/** A route with the VirtualService that it is from. */
export interface Route {
  readonly object: ObjectRef & { namespace: string };
  readonly index: number;
  readonly spec: RouteSpec;
  /** Fields of the VirtualService that decide whether it applies at all. */
  readonly unmodelled: readonly string[];
}

/** Whether a host is the one named, or falls under a name that starts with a star. */
function hostMatches(name: string, host: string): boolean {
  return name.startsWith('*') ? host.endsWith(name.slice(1)) : name === host;
}

/** The routes of the gateway by host, and the VirtualServices that reroute calls inside the mesh. */
export class VirtualHosts {
  private readonly routes = new Map<string, Route[]>();
  private readonly meshHosts = new Map<string, ObjectRef>();
  private readonly wildcards: string[];

  constructor({ virtualServices, gateways }: Specs) {
    const serverHosts = new Map(
      gateways.map(({ ref, spec }) => [
        `${ref.namespace}/${ref.name}`,
        spec.servers.flatMap(({ hosts }) => hosts),
      ]),
    );
    // Istio merges the VirtualServices of one host, oldest first.
    for (const { ref, spec } of virtualServices.toSorted((a, b) => compareUtf8(a.created, b.created))) {
      const routes = spec.http.map((route, index) => ({
        object: ref,
        index,
        spec: route,
        unmodelled: spec.unmodelled,
      }));
      for (const host of spec.hosts.map((name) => name.toLowerCase())) {
        if (spec.gateways.length === 0 || spec.gateways.includes('mesh')) {
          this.meshHosts.set(
            host.includes('.') || host === '*' ? host : clusterHost({ ...ref, name: host }),
            ref,
          );
        }
        const served = spec.gateways
          .filter((gateway) => gateway !== 'mesh')
          .flatMap((gateway) =>
            servedHosts(host, ref.namespace, serverHosts.get(gatewayKey(gateway, ref.namespace))),
          );
        for (const name of new Set(served)) for (const route of routes) append(this.routes, name, route);
      }
    }
    for (const [host, routes] of this.routes) this.routes.set(host, catchAllsLast(routes));
    this.wildcards = this.hosts().filter((host) => host.startsWith('*'));
    this.wildcards.sort((a, b) => b.length - a.length);
  }

  /** Every host that has routes, wildcards as written. */
  hosts(): string[] {
    return [...this.routes.keys()];
  }

  /** The routes of the one virtual host that takes a lower-case host without a port. */
  routesOf(host: string): readonly Route[] | undefined {
    return (
      this.routes.get(host) ?? this.routes.get(this.wildcards.find((name) => hostMatches(name, host)) ?? '')
    );
  }

  /** The VirtualService that takes over in-cluster calls to a Service's host. */
  meshRouteOf(host: string): ObjectRef | undefined {
    return this.meshHosts.get(host) ?? [...this.meshHosts].find(([name]) => hostMatches(name, host))?.[1];
  }
}

function gatewayKey(gateway: string, ownNamespace: string): string {
  if (gateway.includes('/')) return gateway.replace(/^\.\//, () => `${ownNamespace}/`);
  const [name, namespace = ownNamespace] = gateway.split('.');
  return `${namespace}/${name}`;
}

/** What a Gateway and a VirtualService's host have in common. A Gateway that was not given admits all. */
function servedHosts(host: string, namespace: string, serverHosts: readonly string[] = ['*']): string[] {
  return serverHosts.flatMap((entry) => {
    const slash = entry.indexOf('/');
    const name = entry.slice(slash + 1).toLowerCase();
    if (slash >= 0 && !['*', '.', namespace].includes(entry.slice(0, slash))) return [];
    if (hostMatches(name, host)) return [host];
    return hostMatches(host, name) ? [name] : [];
  });
}

/** When it merges several VirtualServices, Istio keeps one's catch-all from hiding the others' routes. */
function catchAllsLast(routes: Route[]): Route[] {
  if (routes.every(({ object }) => object === routes[0]?.object)) return routes;
  const isCatchAll = ({ spec }: Route): boolean =>
    spec.match.length === 0 ||
    spec.match.some(
      ({ uri, method, headers, queryParams }) =>
        !method &&
        Object.keys({ ...headers, ...queryParams }).length === 0 &&
        ['/(?s:.*)', '.*'].includes(uri?.regex ?? '.*'),
    );
  const ended = new Set<ObjectRef>();
  const reachable = routes.filter(
    (route) => !ended.has(route.object) && (!isCatchAll(route) || ended.add(route.object)),
  );
  return [...reachable.filter((route) => !isCatchAll(route)), ...reachable.filter(isCatchAll)];
}

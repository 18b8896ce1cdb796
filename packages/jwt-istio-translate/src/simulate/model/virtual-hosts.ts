import { append, compareUtf8, remember } from '@pureplane/core/internal';
import type { Labels } from '../../cluster/selector-index.js';
import { distinct } from '../../collections.js';
import { clusterHost } from '../../istio/kyma.js';
import { covers, isExported, namesFor, overlapOf, qualify } from './hosts.js';
import { grantsFor, type HttpRoute, httpRoutes } from './http-routes.js';
import { type Inventory, indexOf } from './inventory.js';
import { byAge, isOfType, type Resource } from './resource.js';
import { type Route, RouteTable } from './routes.js';
import type { Server } from './servers.js';
import type { Settings } from './settings.js';
import { isUnknown, type Unknown } from './truth.js';
import { gatewaysOf, hostsOf, type VirtualService, virtualServiceRoutes } from './virtual-services.js';

/** An object that has routes. */
export type Router = VirtualService | HttpRoute;

const ROUTER_TYPES = ['networking.istio.io/VirtualService', 'gateway.networking.k8s.io/HTTPRoute'] as const;

/** VirtualServices and HTTPRoutes by each host that they name. */
export const ROUTERS = /* @__PURE__ */ indexOf(ROUTER_TYPES, (router) => namesOf(router));

const WILDCARDS = /* @__PURE__ */ indexOf(ROUTER_TYPES, (router) =>
  namesOf(router).filter((name) => name.startsWith('*')),
);

/** The routes that a proxy has for a host. */
export interface VirtualHost {
  readonly table: RouteTable;
  readonly redirectsToHttps: boolean;
  readonly doubts: readonly Unknown[];
  readonly inputs: readonly Resource[];
}

/** The hosts that an object has routes for. An HTTPRoute on a Service routes that Service's host inside the mesh. */
export function namesOf(router: Router): string[] {
  if (isOfType(router, 'networking.istio.io/VirtualService')) return hostsOf(router);
  const services = parentServicesOf(router).map(({ host }) => host);
  return services.length === router.spec.parentRefs?.length
    ? services
    : [...hostnamesOf(router), ...services];
}

function hostnamesOf({ spec }: HttpRoute): readonly string[] {
  return spec.hostnames?.length ? spec.hostnames : ['*'];
}

function parentServicesOf(route: HttpRoute): { host: string; namespace: string; port: number | undefined }[] {
  return (route.spec.parentRefs ?? [])
    .filter(({ kind }) => kind === 'Service')
    .map(({ name = '', namespace = route.namespace, port }) => ({
      host: clusterHost({ name, namespace }),
      namespace,
      port,
    }));
}

/** Builds the virtual hosts of gateways and of callers' sidecars, each when first asked for. */
export class VirtualHosts {
  private readonly built = new Map<unknown, Map<string, { host: VirtualHost | undefined }>>();
  private readonly wildcards: readonly string[];

  constructor(
    private readonly inventory: Inventory,
    private readonly settings: Settings,
  ) {
    this.wildcards = inventory.keys(WILDCARDS);
  }

  /** The objects that have routes for a host, under its own name or a wildcard. */
  routersOf(host: string): Router[] {
    return distinct(namesFor(host, this.wildcards).flatMap((name) => this.inventory.find(ROUTERS, name)));
  }

  /** The one virtual host that takes a host on servers that share their routes. There is no fallback to another. */
  atGateway(servers: readonly Server[], host: string): VirtualHost | undefined {
    const built = remember(this.built, servers, () => new Map());
    const known = built.get(host)?.host;
    if (known) return known;
    const ofServers = servers.flatMap(({ hosts }) => hosts.map(({ name }) => name));
    for (const name of namesFor(host, [...this.wildcards, ...ofServers])) {
      // A client chooses the host, so only the names that objects have are remembered.
      if (!ofServers.includes(name) && this.inventory.find(ROUTERS, name).length === 0) continue;
      const found = remember(built, name, () => ({ host: this.build(servers, name) })).host;
      if (found) return found;
    }
    return undefined;
  }

  private build(servers: readonly Server[], name: string): VirtualHost | undefined {
    const routers = this.routersOf(name).sort(byAge);
    const lists: Route[][] = [];
    const [doubts, inputs]: [Unknown[], Resource[]] = [[], []];
    let redirectsToHttps = false;
    for (const server of servers) {
      const found = server.admits
        ? this.fromHttpRoutes(server, routers, name, doubts, inputs)
        : this.fromVirtualServices(server, routers, name);
      for (const routes of found) lists.push(routes);
      const isNamed = server.hosts.some((entry) => entry.name === name && entry.namespace === undefined);
      redirectsToHttps ||= server.redirectsToHttps && (isNamed || found.length > 0);
    }
    if (lists.length === 0 && !redirectsToHttps) return undefined;
    return { table: new RouteTable(lists), redirectsToHttps, doubts, inputs };
  }

  private fromVirtualServices(
    { gateway, hosts, port, workload }: Server,
    routers: readonly Router[],
    name: string,
  ): Route[][] {
    const { namespace, labels } = workload;
    return this.visibleTo(namespace, routers)
      .flatMap((resource) => {
        const bound = gatewaysOf(resource).find(
          (each) => each === gateway || (gateway === '*' && each !== 'mesh'),
        );
        const served = hosts.filter(
          (entry) => (entry.namespace ?? resource.namespace) === resource.namespace,
        );
        const isServed = (resource.spec.hosts ?? []).some((own) =>
          served.some(
            (entry) =>
              overlapOf(entry.written ?? entry.name, qualify(own, resource.namespace))?.toLowerCase() ===
              name,
          ),
        );
        return bound && isServed
          ? [virtualServiceRoutes(resource, { gateway: bound, port, namespace, labels })]
          : [];
      })
      .filter((routes) => routes.length > 0);
  }

  /** Those that are exported to this namespace alone come before those for the whole mesh. */
  private visibleTo(namespace: string, routers: readonly Router[]): VirtualService[] {
    const exportsOf = ({ spec }: VirtualService): readonly string[] =>
      spec.exportTo?.length ? spec.exportTo : (this.settings.config.defaultVirtualServiceExportTo ?? []);
    const rank = (resource: VirtualService): number =>
      isExported(exportsOf(resource), '', '*') ? 2 : Number(resource.namespace !== namespace);
    return routers
      .filter((router) => isOfType(router, 'networking.istio.io/VirtualService'))
      .filter((resource) => isExported(exportsOf(resource), resource.namespace, namespace))
      .sort((a, b) => rank(a) - rank(b));
  }

  /** Istio makes a VirtualService of HTTPRoutes, to which the mesh's default for `exportTo` applies. */
  private isShown(route: HttpRoute, namespace: string): boolean {
    return isExported(this.settings.config.defaultVirtualServiceExportTo ?? [], route.namespace, namespace);
  }

  /** Istio merges a listener's HTTPRoutes by the hostname that they name, and then treats each such set as one object. */
  private fromHttpRoutes(
    server: Server,
    routers: readonly Router[],
    name: string,
    doubts: Unknown[],
    inputs: Resource[],
  ): Route[][] {
    const byHostname = new Map<string, HttpRoute[]>();
    for (const route of routers.filter((router) => isOfType(router, 'gateway.networking.k8s.io/HTTPRoute'))) {
      for (const hostname of hostnamesOf(route)) {
        if (!server.hosts.some((entry) => overlapOf(entry.name, hostname) === name)) continue;
        const isAdmitted = server.admits?.(route, hostname, inputs);
        if (isUnknown(isAdmitted)) doubts.push(isAdmitted);
        if (!isAdmitted) continue;
        append(byHostname, hostname, route);
        inputs.push(...grantsFor(route, this.inventory));
      }
    }
    const order = ([hostname, [oldest]]: [string, HttpRoute[]]): string =>
      `${Number(oldest?.namespace !== server.workload.namespace)} ${oldest?.object.metadata.creationTimestamp ?? '~'} ${hostname}`;
    return [...byHostname]
      .filter(([, [oldest]]) => oldest && this.isShown(oldest, server.workload.namespace))
      .sort((a, b) => compareUtf8(order(a), order(b)))
      .map(([, routes]) => httpRoutes(routes, this.inventory, true));
  }

  /** The routes that a caller's own sidecar has for a Service. They are not merged: the oldest object counts. */
  inMesh(
    host: string,
    port: number,
    caller: { namespace: string; labels: Labels | undefined },
  ): RouteTable | undefined {
    const routers = this.routersOf(host);
    if (routers.length === 0) return undefined;
    routers.sort(byAge);
    const onService = routers
      .filter((router) => isOfType(router, 'gateway.networking.k8s.io/HTTPRoute'))
      .filter((route) => this.isShown(route, caller.namespace))
      .filter((route) =>
        parentServicesOf(route).some(
          (parent) =>
            parent.host === host &&
            (parent.port ?? port) === port &&
            [parent.namespace, caller.namespace].includes(route.namespace),
        ),
      );
    const ofCaller = onService.filter(({ namespace }) => namespace === caller.namespace);
    if (onService.length > 0)
      return new RouteTable([httpRoutes(ofCaller.length > 0 ? ofCaller : onService, this.inventory, false)]);
    const narrowness = (resource: VirtualService): number =>
      Math.max(
        ...hostsOf(resource).map((name) =>
          name === host ? host.length + 2 : covers(name, host) ? name.length : 0,
        ),
      );
    const routes = this.visibleTo(caller.namespace, routers)
      .filter((resource) => gatewaysOf(resource).includes('mesh'))
      .sort((a, b) => narrowness(b) - narrowness(a))
      .map((resource) => virtualServiceRoutes(resource, { gateway: 'mesh', port, ...caller }))
      .find((list) => list.length > 0);
    return routes && new RouteTable([routes]);
  }
}

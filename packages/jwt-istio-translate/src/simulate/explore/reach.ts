import { formatRef } from '@pureplane/core';
import { distinct } from '../../collections.js';
import { nameOfGateway } from '../model/gateways.js';
import { httpRoutes } from '../model/http-routes.js';
import { type Model, OATHKEEPER_HOST } from '../model/model.js';
import { type AccessRule, literalHostOf, upstreamOf } from '../model/oathkeeper-rules.js';
import { exactPattern } from '../model/pattern.js';
import type { PolicyRule } from '../model/policies.js';
import type { Envoy } from '../model/proxies.js';
import type { Resource } from '../model/resource.js';
import { isOfType } from '../model/resource.js';
import { MAX_DESTINATIONS, type Route } from '../model/routes.js';
import type { Unknown } from '../model/truth.js';
import { doubtsAboutHost, doubtsAboutProxy } from '../model/unread.js';
import { gatewaysOf, virtualServiceRoutes } from '../model/virtual-services.js';
import type { Workload } from '../model/workloads.js';
import { carriersOf, type Site } from './sites.js';
import type { Divider } from './splitter.js';

/** One thing that a site's answers depend on, and the objects that it comes from. */
export interface Mark {
  /** A resource, which two states share if it is the same in both, or a text that says all that matters. */
  readonly value: Resource | string;
  readonly resources: readonly Resource[];
}

/** A place where paths are looked at, with the routes that lead there, whose rewrites the path has been through. */
interface Stop {
  readonly via: readonly Route[];
  readonly routes?: readonly Route[];
  readonly proxy?: Envoy;
  readonly rules?: readonly AccessRule[];
}

/** All that a request to a site can meet in one model. Two states with equal marks answer alike. */
export class Reach {
  readonly marks: Mark[] = [];
  private readonly stops: Stop[] = [];
  private readonly visited = new Set<string>();

  constructor(
    private readonly model: Model,
    private readonly site: Site,
  ) {
    const { resource } = model.settings;
    if (resource) this.mark(resource);
    this.doubt(model.doubts);
    if (site.kind === 'gateway') this.enter();
    else this.call(site.name, [], undefined);
  }

  /** The proxies that check tokens on the way. */
  get proxies(): Envoy[] {
    return distinct(this.stops.flatMap(({ proxy }) => proxy ?? []));
  }

  get rules(): AccessRule[] {
    return this.stops.flatMap(({ rules = [] }) => rules);
  }

  /** The patterns that paths are tested against, and why any are missing. */
  dividers(reportGap: (gap: Unknown) => void): Divider[] {
    // A rule for a gateway or Oathkeeper alone takes no direct call, whatever its path.
    const isDirect = this.site.kind !== 'gateway' && this.rules.length === 0;
    const absent = new Set(isDirect ? carriersOf(this.model).map((each) => exactPattern(each).key) : []);
    return this.stops.flatMap(({ via, routes = [], proxy, rules = [] }) => {
      const conditions = (proxy ? [proxy.custom, proxy.deny, proxy.allow] : [])
        .flatMap((set) => set.rules)
        .flatMap((rule) => (isOnlyFor(absent, rule) ? [] : rule.to.flat()));
      const own: Divider[] = [
        ...routes.flatMap(({ path }) => (path ? [{ pattern: path }] : [])),
        ...conditions
          .flatMap((each) => (each.on === 'path' ? [...each.values, ...each.notValues] : []))
          .map((pattern) => ({ pattern })),
        ...rules.flatMap(({ url, resource }) =>
          (url.source.startsWith('<http|https>') ? ['https'] : ['https', 'http']).map((scheme) => ({
            pattern: url,
            before: `${scheme}://${literalHostOf(resource) ?? this.site.host}`,
            decodes: true,
          })),
        ),
      ];
      return via.reduceRight((dividers, route) => beforeRewrite(dividers, route, reportGap), own);
    });
  }

  private mark(...resources: readonly Resource[]): void {
    for (const resource of resources) this.marks.push({ value: resource, resources: [resource] });
  }

  private describe(facts: readonly unknown[], resources: readonly (Resource | undefined)[]): void {
    this.marks.push({
      value: JSON.stringify(facts),
      resources: resources.filter((resource) => resource !== undefined),
    });
  }

  private doubt(doubts: readonly Unknown[]): void {
    for (const { unknown, source } of doubts) this.describe([unknown], [source?.resource]);
  }

  private enter(): void {
    const { model } = this;
    const { host } = this.site;
    this.doubt(doubtsAboutHost(model.inventory, 'ingress', host));
    for (const { workload, port, isTls, servers, doubts } of model.gateways.serving(host)) {
      const virtualHost = model.virtualHosts.atGateway(servers, host);
      const kinds = distinct(
        servers.map(({ protocol, needsCertificate }) => `${protocol} ${needsCertificate}`),
      );
      const routes = virtualHost?.table.routes ?? [];
      const shape = routes.map(({ source, action }, index) => [
        source.path,
        // The matches of one route share its destinations.
        action.type === 'forward' && !sharesBackends(routes, index) && action.backends.map((to) => to.host),
      ]);
      this.describe(
        [nameOfGateway(workload), port, isTls, kinds, virtualHost?.redirectsToHttps, shape],
        [...servers.map(({ source }) => source?.resource), ...(virtualHost?.inputs ?? [])],
      );
      this.doubt([...doubts, ...servers.flatMap((server) => server.doubts), ...(virtualHost?.doubts ?? [])]);
      this.pass(workload, []);
      this.follow(routes, []);
    }
  }

  private follow(routes: readonly Route[], via: readonly Route[]): void {
    this.stops.push({ via, routes });
    this.mark(...distinct(routes.map(({ source }) => source.resource)));
    for (const [index, route] of routes.entries()) {
      if (route.action.type !== 'forward') continue;
      const { backends, rewrite } = route.action;
      // No request is followed past too many destinations, but a change behind them must still be seen.
      const rewrites = rewrite && backends.length <= MAX_DESTINATIONS;
      if (!rewrites && sharesBackends(routes, index)) continue;
      const onward = rewrites ? [...via, route] : via;
      for (const { host, subset, authority } of backends)
        if (host !== undefined) this.deliver(host, subset, onward, authority);
    }
  }

  /** A call through the sender's own sidecar. Which routes that has depends on the sender, so all are followed. */
  private call(host: string, via: readonly Route[], sender: Workload | undefined): void {
    if (!this.isNew(['call', host], via)) return;
    const { inventory, settings, virtualHosts } = this.model;
    if (sender) this.doubt(doubtsAboutProxy(inventory, settings.rootNamespace, sender, 'outbound'));
    const routes = virtualHosts.routersOf(host).flatMap((router) => {
      if (!isOfType(router, 'networking.istio.io/VirtualService'))
        return router.spec.parentRefs?.some(({ kind }) => kind === 'Service')
          ? httpRoutes([router], inventory, false)
          : [];
      if (!gatewaysOf(router).includes('mesh')) return [];
      const matches = (router.spec.http ?? []).flatMap(({ match = [] }) => match);
      const ports = distinct([0, ...matches.map(({ port = 0 }) => port)]);
      return distinct(['', ...matches.map(({ sourceNamespace = '' }) => sourceNamespace)]).flatMap(
        (namespace) =>
          ports.flatMap((port) =>
            virtualServiceRoutes(router, { gateway: 'mesh', port, namespace, labels: undefined }),
          ),
      );
    });
    this.follow(routes, via);
    this.deliver(host, undefined, via, undefined);
  }

  private deliver(
    host: string,
    subset: string | undefined,
    via: readonly Route[],
    authority: string | undefined,
  ): void {
    if (!this.isNew([host, subset, authority], via)) return;
    const { model } = this;
    const destination = model.destination(host);
    this.doubt(destination?.doubts ?? doubtsAboutHost(model.inventory, 'destination', host));
    if (destination === undefined) return;
    const { service, rules } = destination;
    this.mark(...(service ? [service] : []), ...rules);
    const subsets = rules.flatMap(({ spec }) => spec.subsets ?? []).filter(({ name }) => name === subset);
    const workloads =
      subset === undefined
        ? destination.workloads
        : subsets.flatMap(({ labels = {} }) => model.subsetOf(destination, labels));
    this.describe(
      [host, subset, workloads.map(({ id }) => id)],
      workloads.flatMap(({ inputs }) => inputs),
    );
    for (const workload of workloads) {
      this.pass(workload, via);
      if (host === OATHKEEPER_HOST) this.passOathkeeper(workload, authority ?? this.site.host, via);
    }
  }

  private pass(workload: Workload, via: readonly Route[]): void {
    const { proxy, services, doubts } = this.model.inboundOf(workload);
    const { id, withoutProxy, annotations, spec, inputs } = workload;
    const traffic = Object.entries(annotations).filter(([name]) =>
      name.startsWith('traffic.sidecar.istio.io/'),
    );
    const ports = [...(spec.containers ?? []), ...(spec.initContainers ?? [])]
      .flatMap((container) => container.ports ?? [])
      .map(({ name, containerPort }) => [name, containerPort]);
    this.describe([id, withoutProxy === undefined, proxy?.principal, traffic, ports], inputs);
    this.mark(...services, ...(proxy?.inputs ?? []));
    this.doubt([...doubts, ...(proxy?.doubts ?? [])]);
    if (proxy) this.stops.push({ via, proxy });
  }

  private passOathkeeper(workload: Workload, host: string, via: readonly Route[]): void {
    const { oathkeeper } = this.model;
    const broken = oathkeeper.broken();
    const rules = oathkeeper.candidates(host).filter((rule) => !broken.includes(rule));
    this.mark(...[...broken, ...rules].map(({ resource }) => resource));
    this.stops.push({ via, rules });
    for (const { resource } of rules) {
      const upstream = upstreamOf(resource).host;
      if (upstream !== undefined) this.call(upstream, via, workload);
    }
  }

  private isNew(place: readonly unknown[], via: readonly Route[]): boolean {
    const key = JSON.stringify([
      place,
      via.map(({ action, path }) => [path?.key, action.type === 'forward' && action.rewrite]),
    ]);
    // Routes can lead in a circle, which no request follows more than twice.
    return via.length <= 2 && this.visited.size < this.visited.add(key).size;
  }
}

function sharesBackends(routes: readonly Route[], index: number): boolean {
  const [before, own] = [routes[index - 1]?.action, routes[index]?.action];
  return before?.type === 'forward' && own?.type === 'forward' && before.backends === own.backends;
}

/** Whether a rule takes no caller but some principals, which are given by the keys of their patterns. */
function isOnlyFor(principals: ReadonlySet<string>, { from }: PolicyRule): boolean {
  return from.every((conditions) =>
    conditions.some(
      (each) =>
        each.on === 'principal' &&
        each.values.length > 0 &&
        each.values.every(({ key }) => principals.has(key)),
    ),
  );
}

/** The dividers of the paths that a route is sent, given those of the paths that it sends on. */
function beforeRewrite(
  dividers: readonly Divider[],
  { action, path, source }: Route,
  reportGap: (gap: Unknown) => void,
): Divider[] {
  const rewrite = action.type === 'forward' ? action.rewrite : undefined;
  if (rewrite === undefined || dividers.length === 0) return [...dividers];
  if ('regex' in rewrite || dividers.some(({ dropped }) => dropped !== undefined)) {
    reportGap({
      unknown: `what the rewrite in ${formatRef(source.resource.ref)} makes of each path`,
      source,
    });
    return [...dividers];
  }
  const { text, length } = rewrite;
  if (length === undefined) return [];
  const prefix = (path?.source ?? '/').slice(0, length);
  // The next proxy normalizes again, so what follows the prefix can join a final slash: "/v1../x" climbs out of it.
  const [bare, parent] = [text.slice(0, -1), text.replace(/\/(?:[^/]*\/)?$/, '')];
  const joins = text.endsWith('/')
    ? [
        [prefix, bare],
        [`${prefix}.`, bare],
        [`${prefix}..`, parent],
      ]
    : [];
  return [[prefix, text], ...joins].flatMap(([dropped = '', start = '']) =>
    dividers.map((divider) => ({ ...divider, dropped, before: (divider.before ?? '') + start })),
  );
}

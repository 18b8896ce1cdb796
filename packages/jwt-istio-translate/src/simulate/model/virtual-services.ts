import { formatRef } from '@pureplane/core';
import { decodeBase64, decodeUtf8 } from '@pureplane/core/internal';
import { type Labels, selects } from '../../cluster/selector-index.js';
import type { Condition } from './conditions.js';
import { qualify } from './hosts.js';
import {
  caselessPattern,
  exactPattern,
  formPattern,
  type Pattern,
  PRESENT,
  regexPattern,
} from './pattern.js';
import { type ItemOf, type Source, type Typed, unreadAt } from './resource.js';
import {
  type Backend,
  type Cors,
  combine,
  type PathRewrite,
  type Route,
  type RouteAction,
  toHeaderChanges,
} from './routes.js';
import type { Unknown } from './truth.js';

/** A VirtualService as it was read. */
export type VirtualService = Typed<'networking.istio.io/VirtualService'>;

type Http = ItemOf<VirtualService['spec']['http']>;
type Match = ItemOf<Http['match']>;
type StringMatch = NonNullable<Match['uri']>;

/** The proxy that routes are built for. */
export interface RouteContext {
  /** `namespace/name` of the Gateway, or `mesh`. */
  readonly gateway: string;
  readonly port: number;
  readonly namespace: string;
  /** A caller in the cluster is known only by its principal. */
  readonly labels: Labels | undefined;
}

const SECONDS_PER_UNIT: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };

/** `namespace/name` of each Gateway in a list of a VirtualService's, or `mesh`. */
export function gatewaysOf({ spec, namespace }: VirtualService, list = spec.gateways): string[] {
  return (list?.length ? list : ['mesh']).map((gateway) => {
    if (gateway === 'mesh') return gateway;
    if (gateway.includes('/')) return gateway.startsWith('./') ? namespace + gateway.slice(1) : gateway;
    const [name, home = namespace] = gateway.split('.');
    return `${home}/${name}`;
  });
}

/** The hosts of a VirtualService, in full. */
export function hostsOf({ spec, namespace }: VirtualService): string[] {
  return (spec.hosts ?? []).map((host) => qualify(host.toLowerCase(), namespace));
}

/** Whether a route asks only that a claim is there. Istio takes that, and makes a matcher of it that Envoy does not. */
export function matchesBareClaim({ spec }: VirtualService): boolean {
  return (spec.http ?? [])
    .flatMap(({ match = [] }) => match)
    .flatMap(({ headers, withoutHeaders }) => Object.entries({ ...headers, ...withoutHeaders }))
    .some(([name, given]) => name.startsWith('@') && Object.keys(given).length === 0);
}

/** The routes that a VirtualService gives one proxy. */
export function virtualServiceRoutes(resource: VirtualService, context: RouteContext): Route[] {
  return (resource.spec.http ?? []).flatMap((http, index) => {
    const source = { resource, path: ['spec', 'http', index] };
    const actionAt = actionOf(http, resource.namespace);
    const doubts = doubtsOf(resource, index);
    const unread = resource.unread.filter((path) => path[1] === 'http' && path[2] === index);
    return (http.match?.length ? http.match : [{}]).flatMap((match: Match, position) => {
      if (!isForProxy(match, resource, context)) return [];
      const conditions = [
        ...conditionsOf(match, source, context),
        ...unread
          .filter((path) => path[3] === 'match' && path[4] === position)
          .map((path): Condition => ({ on: 'unread', field: '', doubt: unreadAt(resource, path) })),
      ];
      const { uri } = match;
      const takesAll =
        uri?.regex === undefined
          ? uri?.exact === undefined && (uri?.prefix ?? '/') === '/'
          : uri.regex === '.*';
      return {
        source,
        path: uri && pathOf(uri, match.ignoreUriCase),
        conditions,
        isCatchAll: takesAll && conditions.length === 0,
        action: actionAt(uri),
        doubts,
      };
    });
  });
}

/** A mirror's answer is dropped, and `tcp` and `tls` are for servers that do not read HTTP. */
function doubtsOf(resource: VirtualService, index: number): Unknown[] {
  return resource.unread
    .filter(([, field, at, name]) =>
      field === 'http'
        ? at === index && !['match', 'mirror', 'mirrors'].includes(String(name))
        : field !== 'tcp' && field !== 'tls',
    )
    .map((path) => ({ ...unreadAt(resource, path), onlyRefuses: path[3] === 'fault' }));
}

function isForProxy(match: Match, resource: VirtualService, context: RouteContext): boolean {
  if (match.port && match.port !== context.port) return false;
  if (match.gateways?.length) return gatewaysOf(resource, match.gateways).includes(context.gateway);
  if (match.sourceNamespace && match.sourceNamespace !== context.namespace) return false;
  return context.labels === undefined || selects(match.sourceLabels ?? {}, context.labels);
}

function pathOf({ exact, prefix = '', regex }: StringMatch, ignoresCase = false): Pattern {
  if (regex !== undefined) return regexPattern(regex);
  const [form, source] =
    exact === undefined
      ? [{ form: 'prefix', text: prefix } as const, `${prefix}*`]
      : [{ form: 'exact', text: exact } as const, exact];
  return ignoresCase ? caselessPattern(form, source) : formPattern(form, source);
}

function patternOf(match: StringMatch): Pattern {
  return Object.keys(match).length === 0 || match.regex === '*' ? PRESENT : pathOf(match);
}

function conditionsOf(match: Match, source: Source, { labels }: RouteContext): Condition[] {
  const conditions: Condition[] = [];
  for (const [on, given] of [
    ['method', match.method],
    ['host', match.authority],
    ['scheme', match.scheme],
  ] as const) {
    if (given) conditions.push({ on, field: on, values: [patternOf(given)], notValues: [] });
  }
  for (const [name, given] of Object.entries(match.headers ?? {}))
    conditions.push(headerCondition(name, [patternOf(given)], []));
  for (const [name, given] of Object.entries(match.withoutHeaders ?? {}))
    conditions.push(headerCondition(name, [], [patternOf(given)]));
  for (const [name, given] of Object.entries(match.queryParams ?? {}))
    conditions.push({ on: 'query', field: name, name, values: [patternOf(given)], notValues: [] });
  if (labels === undefined && !match.gateways?.length && Object.keys(match.sourceLabels ?? {}).length > 0) {
    const unknown = `the caller's labels, which sourceLabels in ${formatRef(source.resource.ref)} asks about`;
    conditions.push({ on: 'unread', field: 'sourceLabels', doubt: { unknown, source } });
  }
  return conditions;
}

/** A route's condition on a header. A gateway can also route by a claim, which is written as one. */
export function headerCondition(field: string, values: Pattern[], notValues: Pattern[]): Condition {
  const [, dotted, bracketed] = /^@request\.auth\.claims(?:\.(.+)|\[(.+)\])$/i.exec(field) ?? [];
  const claim = dotted?.split('.') ?? bracketed?.split('][');
  if (claim) return { on: 'claim', field, claim, values, notValues };
  const isEmptyIfMissing = notValues.length > 0 && !notValues.includes(PRESENT);
  return { on: 'header', field, name: field.toLowerCase(), isEmptyIfMissing, values, notValues };
}

function changesOf(given: NonNullable<Http['headers']>['request'] = {}) {
  return toHeaderChanges(
    Object.entries(given.set ?? {}),
    Object.entries(given.add ?? {}),
    given.remove ?? [],
  );
}

/** What a route does, given what it matched. Its matches share all but the rewrite. */
function actionOf(http: Http, namespace: string): (uri: StringMatch | undefined) => RouteAction {
  const { redirect, directResponse, rewrite = {}, route = [] } = http;
  const [request, response] = [changesOf(http.headers?.request), changesOf(http.headers?.response)];
  // Envoy replaces what the route matched, which for an exact path or an expression is all of it.
  const replacing = (text: string | undefined, uri: StringMatch | undefined): PathRewrite | undefined =>
    text ? { text, length: uri === undefined ? 1 : uri.prefix?.length } : undefined;
  if (redirect) {
    const { redirectCode, scheme, authority, port, derivePort, prefixRewrite } = redirect;
    const whole = redirect.uri ? { text: redirect.uri, length: undefined } : undefined;
    const derived = derivePort === 'FROM_REQUEST_PORT' ? 'listener' : undefined;
    return (uri) => ({
      type: 'redirect',
      response,
      redirect: {
        status: redirectCode || 301,
        scheme,
        authority,
        port: port || derived,
        path: replacing(prefixRewrite, uri) ?? whole,
      },
    });
  }
  if (directResponse) {
    const { status = 200, body: { string, bytes = '' } = {} } = directResponse;
    const body = string ?? decodeUtf8(decodeBase64(bytes) ?? new Uint8Array()) ?? '';
    return () => ({ type: 'respond', status, response, body });
  }
  const isSole = route.length === 1;
  const backends = route.flatMap(({ destination = {}, weight = 0, headers }): Backend | [] => {
    if (!isSole && weight <= 0) return [];
    const [own, ofRoute] = [changesOf(headers?.request), rewrite.authority || request.authority];
    return {
      host: qualify(destination.host ?? '', namespace),
      port: destination.port?.number,
      subset: destination.subset || undefined,
      weight: weight || 1,
      authority: isSole ? (ofRoute ?? own.authority) : (own.authority ?? ofRoute),
      request: combine(request, own, isSole),
      response: combine(response, changesOf(headers?.response), isSole),
    };
  });
  const { match: regex = '', rewrite: substitution = '' } = rewrite.uriRegexRewrite ?? {};
  const cors = http.corsPolicy && corsOf(http.corsPolicy);
  return (uri) => ({
    type: 'forward',
    backends,
    rewrite: rewrite.uriRegexRewrite ? { regex, substitution } : replacing(rewrite.uri, uri),
    cors,
    missing: 503,
  });
}

function corsOf(policy: NonNullable<Http['corsPolicy']>): Cors {
  const { allowOrigins = [], allowOrigin = [], maxAge } = policy;
  return {
    origins:
      allowOrigins.length > 0 ? allowOrigins.map((origin) => pathOf(origin)) : allowOrigin.map(exactPattern),
    methods: policy.allowMethods ?? [],
    headers: policy.allowHeaders ?? [],
    exposed: policy.exposeHeaders ?? [],
    maxAge: maxAge === undefined ? undefined : secondsOf(maxAge),
    allowsCredentials: policy.allowCredentials === true,
    forwardsOthers: policy.unmatchedPreflights !== 'IGNORE',
  };
}

function secondsOf(duration: string): number {
  const parts = [...duration.slice(0, 64).matchAll(/([\d.]+)(ms|[hms])/g)];
  return Math.floor(
    parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (SECONDS_PER_UNIT[unit] ?? 0), 0),
  );
}

import { compareUtf8 } from '@pureplane/core/internal';
import { clusterHost } from '../../istio/kyma.js';
import { escapeRegex } from '../../istio/text-forms.js';
import type { Condition } from './conditions.js';
import { type Inventory, indexOf } from './inventory.js';
import { exactPattern, formPattern, globPattern, type Pattern, regexPattern } from './pattern.js';
import { type ItemOf, type Resource, type Typed, unreadAt } from './resource.js';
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
import { headerCondition } from './virtual-services.js';

/** A Gateway API HTTPRoute as it was read. */
export type HttpRoute = Typed<'gateway.networking.k8s.io/HTTPRoute'>;

type Rule = ItemOf<HttpRoute['spec']['rules']>;
type Match = ItemOf<Rule['matches']>;
type Filter = ItemOf<Rule['filters']>;
type BackendRef = ItemOf<Rule['backendRefs']>;

const GRANTS = /* @__PURE__ */ indexOf(['gateway.networking.k8s.io/ReferenceGrant'], ({ namespace }) => [
  namespace,
]);
const PATH_RANKS = { Exact: 3, PathPrefix: 2, RegularExpression: 1 };
const ANY_ORIGIN = '^[a-zA-Z][a-zA-Z0-9+.-]*://[^/\\s?#]+$';

/** The ReferenceGrants that have a say in where a route may send requests. */
export function grantsFor({ spec, namespace: own }: HttpRoute, inventory: Inventory): Resource[] {
  return (spec.rules ?? [])
    .flatMap(({ backendRefs = [] }) => backendRefs)
    .flatMap(({ namespace = own }) => (namespace === own ? [] : inventory.find(GRANTS, namespace)));
}

/** The routes of the HTTPRoutes of one host, in Gateway API's order of precedence. */
export function httpRoutes(
  resources: readonly HttpRoute[],
  inventory: Inventory,
  needsGrants: boolean,
): Route[] {
  // Unlike Istio's own objects, those of equal age go by namespace before name.
  const order = ({ object, namespace, name }: HttpRoute): string =>
    `${object.metadata.creationTimestamp ?? '~'} ${namespace} ${name}~`;
  const ranked = resources
    .toSorted((a, b) => compareUtf8(order(a), order(b)))
    .flatMap((resource) =>
      (resource.spec.rules ?? [{}]).flatMap((rule: Rule, index) =>
        (rule.matches?.length ? rule.matches : [{}]).map((match: Match) => {
          const { type = 'PathPrefix', value = '/' } = match.path ?? {};
          const text = type === 'PathPrefix' && value !== '/' ? value.replace(/\/$/, '') : value;
          const conditions = conditionsOf(match);
          const isAllowed = (backend: BackendRef): boolean =>
            !needsGrants || isGranted(backend, resource, inventory);
          const route: Route = {
            source: { resource, path: ['spec', 'rules', index] },
            path: pathOf(type, text),
            conditions,
            isCatchAll:
              conditions.length === 0 && type !== 'Exact' && text === (type === 'PathPrefix' ? '/' : '.*'),
            action: actionOf(rule, type === 'PathPrefix' ? text : undefined, resource.namespace, isAllowed),
            doubts: doubtsOf(resource, rule, index),
          };
          const count = (on: string): number => conditions.filter((condition) => condition.on === on).length;
          return {
            route,
            // The server fills in a missing list of matches, but not an empty one.
            rank: [
              rule.matches?.length === 0 ? 0 : PATH_RANKS[type],
              text.length,
              count('method'),
              count('header'),
              count('query'),
            ],
          };
        }),
      ),
    );
  return ranked
    .sort((a, b) => b.rank.map((value, index) => value - (a.rank[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ route }) => route);
}

function doubtsOf(resource: HttpRoute, { backendRefs = [] }: Rule, index: number): Unknown[] {
  const foreign = backendRefs.flatMap(({ group = '', kind = 'Service', name = '', port }, position) =>
    group === '' && kind === 'Service' && !name.includes('.') && port !== undefined
      ? []
      : [['spec', 'rules', index, 'backendRefs', position]],
  );
  const unread = resource.unread.filter(
    (path) =>
      path[1] !== 'rules' || (path[2] === index && (path[3] !== 'filters' || path[5] !== 'requestMirror')),
  );
  return [...unread, ...foreign].map((path) => unreadAt(resource, path));
}

function isGranted({ namespace, name }: BackendRef, route: HttpRoute, inventory: Inventory): boolean {
  if (namespace === undefined || namespace === route.namespace) return true;
  return inventory
    .find(GRANTS, namespace)
    .some(
      ({ spec: { from = [], to = [] } }) =>
        from.some(
          (entry) =>
            entry.group === 'gateway.networking.k8s.io' &&
            entry.kind === 'HTTPRoute' &&
            entry.namespace === route.namespace,
        ) && to.some((entry) => !entry.group && entry.kind === 'Service' && (entry.name ?? name) === name),
    );
}

function pathOf(type: keyof typeof PATH_RANKS, text: string): Pattern {
  if (type !== 'PathPrefix') return type === 'Exact' ? exactPattern(text) : regexPattern(text);
  if (text === '/') return formPattern({ form: 'prefix', text }, '/*');
  const regex = `${escapeRegex(text)}(?s:/.*)?`;
  return {
    source: `${text}(/.*)?`,
    key: regex,
    regex,
    test: (path) => path === text || path.startsWith(`${text}/`),
  };
}

function conditionsOf({ method, headers = [], queryParams = [] }: Match): Condition[] {
  // Istio keeps the last entry of a name.
  const byName = (list: typeof headers) =>
    new Map(
      list.map(({ type, name = '', value = '' }) => [
        name,
        [type === 'RegularExpression' ? regexPattern(value) : exactPattern(value)],
      ]),
    );
  return [
    ...(method
      ? [{ on: 'method' as const, field: 'method', values: [exactPattern(method)], notValues: [] }]
      : []),
    ...[...byName(headers)].map(([name, values]) => headerCondition(name, values, [])),
    ...[...byName(queryParams)].map(([name, values]) => ({
      on: 'query' as const,
      field: name,
      name,
      values,
      notValues: [],
    })),
  ];
}

function changesOf(
  filters: readonly Pick<Filter, 'requestHeaderModifier' | 'responseHeaderModifier'>[],
  name: 'requestHeaderModifier' | 'responseHeaderModifier',
) {
  const { set = [], add = [], remove = [] } = filters.findLast((filter) => filter[name])?.[name] ?? {};
  // Of several entries with one name, the first counts.
  const pairs = (list: typeof set) => [
    ...new Map(list.toReversed().map(({ name: header = '', value = '' }) => [header.toLowerCase(), value])),
  ];
  return toHeaderChanges(pairs(set), pairs(add), remove);
}

function actionOf(
  { filters = [], backendRefs = [] }: Rule,
  prefix: string | undefined,
  ownNamespace: string,
  isAllowed: (backend: BackendRef) => boolean,
): RouteAction {
  const last = <Name extends keyof Filter>(name: Name) => filters.findLast((filter) => filter[name])?.[name];
  const [request, response] = [
    changesOf(filters, 'requestHeaderModifier'),
    changesOf(filters, 'responseHeaderModifier'),
  ];
  const redirect = last('requestRedirect');
  if (redirect) {
    const {
      statusCode = 302,
      scheme,
      hostname,
      port,
      path: { replaceFullPath, replacePrefixMatch } = {},
    } = redirect;
    const text = replaceFullPath ?? replacePrefixMatch;
    const path = text
      ? { text, length: replaceFullPath === undefined ? prefix?.length : undefined }
      : undefined;
    const target = { status: statusCode, scheme, authority: hostname, path };
    return {
      type: 'redirect',
      response,
      redirect: { ...target, port: port ?? (scheme ? undefined : 'listener') },
    };
  }
  const weighted = backendRefs.filter(({ weight = 1 }) => weight > 0);
  if (weighted.length === 0) return { type: 'respond', status: 500, body: '', response };
  const [rewrite, cors, isSole] = [last('urlRewrite'), last('cors'), weighted.length === 1];
  const backends = weighted.map((backend): Backend => {
    const { name = '', namespace = ownNamespace, port, weight = 1, filters: own = [] } = backend;
    const [changes, ofRoute] = [
      changesOf(own, 'requestHeaderModifier'),
      rewrite?.hostname ?? request.authority,
    ];
    return {
      host: isAllowed(backend) ? clusterHost({ name, namespace }) : undefined,
      port,
      subset: undefined,
      weight,
      authority: isSole ? (ofRoute ?? changes.authority) : (changes.authority ?? ofRoute),
      request: combine(request, changes, isSole),
      response: combine(response, changesOf(own, 'responseHeaderModifier'), isSole),
    };
  });
  return {
    type: 'forward',
    backends,
    rewrite: rewriteOf(rewrite, prefix),
    cors: cors && corsOf(cors),
    missing: 500,
  };
}

function rewriteOf(rewrite: Filter['urlRewrite'], prefix: string | undefined): PathRewrite | undefined {
  const { replaceFullPath, replacePrefixMatch } = rewrite?.path ?? {};
  if (replaceFullPath !== undefined) return { text: replaceFullPath, length: undefined };
  if (replacePrefixMatch === undefined) return undefined;
  const text = replacePrefixMatch.replace(/\/$/, '');
  if (text !== '') return { text, length: prefix?.length };
  return { text: '/', length: prefix === undefined || prefix === '/' ? 0 : prefix.length, dropsSlash: true };
}

function corsOf(filter: NonNullable<Filter['cors']>): Cors {
  return {
    origins: (filter.allowOrigins ?? []).map((origin) =>
      origin === '*' ? regexPattern(ANY_ORIGIN, origin) : globPattern(origin.split('*'), origin),
    ),
    methods: filter.allowMethods ?? [],
    headers: filter.allowHeaders ?? [],
    exposed: filter.exposeHeaders ?? [],
    maxAge: filter.maxAge ?? 5,
    allowsCredentials: filter.allowCredentials === true,
    forwardsOthers: false,
  };
}

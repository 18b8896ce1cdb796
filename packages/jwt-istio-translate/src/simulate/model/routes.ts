import type { Condition } from './conditions.js';
import type { Pattern } from './pattern.js';
import type { Source } from './resource.js';
import type { Unknown } from './truth.js';

// One neutral form of a route, which VirtualServices and HTTPRoutes both become.

/** What a route does to the headers of a request or a response: it removes, then sets, then adds. */
export interface HeaderChanges {
  readonly remove: readonly string[];
  readonly set: readonly (readonly [name: string, template: string])[];
  readonly add: readonly (readonly [name: string, template: string])[];
}

/** A new path: a text in place of the first `length` characters, or of all; or a substitution. */
export type PathRewrite =
  | { readonly text: string; readonly length: number | undefined; readonly dropsSlash?: boolean }
  | { readonly regex: string; readonly substitution: string };

/** One of the places that a route sends requests to. */
export interface Backend {
  /** In full. It is `undefined` for a reference that is not allowed. */
  readonly host: string | undefined;
  readonly port: number | undefined;
  readonly subset: string | undefined;
  readonly weight: number;
  /** The new Host header. */
  readonly authority: string | undefined;
  /** In the order in which they apply. */
  readonly request: readonly HeaderChanges[];
  readonly response: readonly HeaderChanges[];
}

/** A CORS policy. */
export interface Cors {
  readonly origins: readonly Pattern[];
  readonly methods: readonly string[];
  readonly headers: readonly string[];
  readonly exposed: readonly string[];
  readonly maxAge: number | undefined;
  readonly allowsCredentials: boolean;
  /** Whether a preflight from another origin goes on as an ordinary request. */
  readonly forwardsOthers: boolean;
}

/** A redirect. What it leaves out stays as in the request. */
export interface Redirect {
  readonly status: number;
  readonly scheme: string | undefined;
  readonly authority: string | undefined;
  readonly port: number | 'listener' | undefined;
  readonly path: PathRewrite | undefined;
}

/** What a route does with a request that it takes. */
export type RouteAction =
  | {
      readonly type: 'forward';
      readonly backends: readonly Backend[];
      readonly rewrite: PathRewrite | undefined;
      readonly cors: Cors | undefined;
      /** The status for a destination that does not exist. */
      readonly missing: 500 | 503;
    }
  | { readonly type: 'redirect'; readonly redirect: Redirect; readonly response: HeaderChanges }
  | {
      readonly type: 'respond';
      readonly status: number;
      readonly body: string;
      readonly response: HeaderChanges;
    };

/** Each destination is followed to its end, and an answer can hold the request that each gets. Gateway API allows 16. */
export const MAX_DESTINATIONS = 32;

/** One way to match a request, and what then happens to it. */
export interface Route {
  readonly source: Source;
  readonly path: Pattern | undefined;
  readonly conditions: readonly Condition[];
  /** When it merges several objects' routes, Istio keeps these from hiding the others. */
  readonly isCatchAll: boolean;
  readonly action: RouteAction;
  /** What is unread about the route, and matters once a request takes it. */
  readonly doubts: readonly Unknown[];
}

const isAuthority = (name: string): boolean => /^(?:host|:authority)$/i.test(name);

/** Header changes as Envoy gets them. Setting `Host` is a rewrite of the authority instead. */
export function toHeaderChanges(
  set: readonly (readonly [string, string])[],
  add: readonly (readonly [string, string])[],
  remove: readonly string[],
): HeaderChanges & { readonly authority: string | undefined } {
  const isPlain = (name: string): boolean => !name.startsWith(':') && !isAuthority(name);
  const plain = (pairs: typeof set) =>
    pairs.filter(([name]) => isPlain(name)).map(([name, value]) => [name.toLowerCase(), value] as const);
  return {
    remove: remove.filter(isPlain).map((name) => name.toLowerCase()),
    set: plain(set),
    add: plain(add),
    authority: [...set, ...add].find(([name]) => isAuthority(name))?.[1] || undefined,
  };
}

/** The changes of a route and of its destination, in order. Envoy takes a sole destination's as the route's own. */
export function combine(route: HeaderChanges, backend: HeaderChanges, isSole: boolean): HeaderChanges[] {
  if (backend.remove.length + backend.set.length + backend.add.length === 0) return [route];
  if (!isSole) return [backend, route];
  return [
    {
      remove: [...route.remove, ...backend.remove],
      set: [...route.set, ...backend.set],
      add: [...route.add, ...backend.add],
    },
  ];
}

/** The routes of one host, from those of its objects in order. */
export class RouteTable {
  readonly routes: readonly Route[];
  private last: { path: string; routes: Route[] } | undefined;

  constructor(lists: readonly (readonly Route[])[]) {
    const reachable = lists.flatMap((routes) => {
      const end = routes.findIndex(({ isCatchAll }) => isCatchAll);
      return end < 0 ? routes : routes.slice(0, end + 1);
    });
    this.routes = [
      ...reachable.filter(({ isCatchAll }) => !isCatchAll),
      ...reachable.filter(({ isCatchAll }) => isCatchAll),
    ];
  }

  /** The routes that may take a path. An analysis tries one path many times in a row. */
  about(path: string): readonly Route[] {
    if (this.last?.path !== path)
      this.last = { path, routes: this.routes.filter((route) => route.path?.test(path) !== false) };
    return this.last.routes;
  }
}

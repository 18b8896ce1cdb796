import type { TokenLocation } from '../model/token-location.js';

/** A request on its way. Each stage passes on a changed copy. */
export interface Call {
  readonly method: string;
  /** The Host header as sent, port included. */
  readonly host: string;
  /** Normalized, and without the query. */
  readonly path: string;
  /** With its question mark, or empty. */
  readonly query: string;
  /** By lower-case name. */
  readonly headers: ReadonlyMap<string, string>;
  /** Headers that a stage set to a value that the simulation cannot compute. */
  readonly unknownHeaders: readonly string[];
}

/** How the mesh normalizes paths. Istio's default is `BASE`. */
export type PathNormalization = 'NONE' | 'BASE' | 'MERGE_SLASHES' | 'DECODE_AND_MERGE_SLASHES';

/** A Host header's name and port. */
export function splitHost(host: string): { name: string; port: number | undefined } {
  const colon = host.lastIndexOf(':');
  const port = colon < 0 ? '' : host.slice(colon + 1);
  return /^\d+$/.test(port)
    ? { name: host.slice(0, colon).toLowerCase(), port: Number(port) }
    : { name: host.toLowerCase(), port: undefined };
}

/** The first value of a query parameter, decoded. */
export function queryValue({ query }: Call, name: string): string | undefined {
  return query === '' ? undefined : (new URLSearchParams(query).get(name) ?? undefined);
}

/** The cookies of a request, the first of each name. */
export function cookiesOf({ headers }: Call): Map<string, string> {
  const cookies = new Map<string, string>();
  for (const pair of headers.get('cookie')?.split(';') ?? []) {
    const equals = pair.indexOf('=');
    const name = pair.slice(0, Math.max(0, equals)).trim();
    if (name !== '' && !cookies.has(name)) cookies.set(name, pair.slice(equals + 1).trim());
  }
  return cookies;
}

/** The whole text at a location. A header's prefix is the caller's business, since the proxies differ on it. */
export function textAt(call: Call, location: TokenLocation): string | undefined {
  if ('header' in location) return call.headers.get(location.header);
  return 'query' in location ? queryValue(call, location.query) : cookiesOf(call).get(location.cookie);
}

/** Whether an earlier stage wrote something unknown to a location. */
export function isUnknownAt({ unknownHeaders }: Call, location: TokenLocation): boolean {
  return !('query' in location) && unknownHeaders.includes('header' in location ? location.header : 'cookie');
}

/** A copy with headers set. `undefined` stands for a value that is not known, and `null` removes the header. */
export function withHeaders(
  call: Call,
  changes: Iterable<readonly [string, string | null | undefined]>,
): Call {
  const headers = new Map(call.headers);
  let { unknownHeaders } = call;
  for (const [written, value] of changes) {
    const name = written.toLowerCase();
    if (typeof value === 'string') headers.set(name, value);
    else headers.delete(name);
    if (unknownHeaders.includes(name)) unknownHeaders = unknownHeaders.filter((other) => other !== name);
    if (value === undefined) unknownHeaders = [...unknownHeaders, name];
  }
  return { ...call, headers, unknownHeaders };
}

/** Whether a request is a CORS preflight. */
export function isPreflight({ method, headers }: Call): boolean {
  return (
    method === 'OPTIONS' && Boolean(headers.get('origin') && headers.get('access-control-request-method'))
  );
}

import type { Unknown } from '../model/truth.js';

/** One header of a request. */
export interface Header {
  /** One for each time that it is sent. They are `undefined` if the simulation cannot compute them. */
  readonly values: readonly string[] | undefined;
  /**
   * What it depends on: the client's own header, nothing, the client's address, some other part of the
   * request, or the claim at a path.
   */
  readonly from: 'client' | 'constant' | 'address' | 'request' | readonly string[];
  /** A proxy adds it of its own accord, so a response does not list it. */
  readonly isImplicit?: boolean;
}

/** A request on its way. Each stage passes on a changed copy. */
export interface Call {
  readonly method: string;
  readonly scheme: 'https' | 'http';
  /** The Host header as sent, port included. */
  readonly host: string;
  /** Without the query. */
  readonly path: string;
  /** With its question mark, or empty. */
  readonly query: string;
  /** By lower-case name. */
  readonly headers: ReadonlyMap<string, Header>;
}

/** A header's value, repeated ones joined, or `undefined` if it is absent. */
export function headerOf({ headers }: Call, name: string): string | undefined | Unknown {
  const header = headers.get(name);
  if (header === undefined) return undefined;
  const { values } = header;
  if (values === undefined) return { unknown: `what an earlier stage writes to the header ${name}` };
  return values.length <= 1 ? values[0] : values.join(name === 'cookie' ? '; ' : ',');
}

/** A header's value, or nothing if it is absent or not known. */
export function headerText(call: Call, name: string): string {
  const value = headerOf(call, name);
  return typeof value === 'string' ? value : '';
}

/** The first value of a query parameter, decoded. */
export function queryValue({ query }: Call, name: string): string | undefined {
  return query === '' ? undefined : (new URLSearchParams(query).get(name) ?? undefined);
}

/** The first cookie of a name, without its quotes. */
export function cookieValue(cookies: string, name: string): string | undefined {
  for (const pair of cookies.split(';')) {
    const equals = pair.indexOf('=');
    if (equals >= 0 && pair.slice(0, equals).trim() === name)
      return pair
        .slice(equals + 1)
        .trim()
        .replace(/^"(.*)"$/, '$1');
  }
  return undefined;
}

/** A header with one value, or with one that is not known. */
export function header(value: string | undefined, from: Header['from'] = 'constant'): Header {
  return { values: value === undefined ? undefined : [value], from };
}

/** A copy with headers set, by lower-case name. `undefined` removes one. */
export function withHeaders(call: Call, changes: Iterable<readonly [string, Header | undefined]>): Call {
  const headers = new Map(call.headers);
  for (const [name, changed] of changes) {
    if (changed) headers.set(name, changed);
    else headers.delete(name);
  }
  return { ...call, headers };
}

/** A copy with another path, which may bring a query of its own. */
export function withTarget(call: Call, target: string): Call {
  const mark = target.includes('?') ? target.indexOf('?') : target.length;
  return { ...call, path: target.slice(0, mark), query: target.slice(mark) };
}

/** The first value of a query parameter as it was sent, which is how a route sees it. */
export function rawQueryValue({ query }: Call, name: string): string | undefined {
  const pair = query
    .slice(1)
    .split('&')
    .find((each) => each === name || each.startsWith(`${name}=`));
  return pair?.slice(name.length + 1);
}

import type { LimitOptions, Result } from '@pureplane/core';
import { fail, isRecord, limitExceeded, resolveLimits, succeed } from '@pureplane/core/internal';
import type { RequestAttributes } from '../model/attributes.js';
import { type AuthzCode, invalid } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { isPathSegment } from '../model/names.js';
import { isInt64, isLabelSelector, parseFieldSelector } from '../model/selectors.js';
import { parseQuery, percentDecode, splitUrl } from './url.js';

type ResourceAction = { resourceRequest: true } & Omit<
  RequestAttributes,
  'user' | 'resourceRequest' | 'path'
>;

/** What an HTTP request wants to do: attributes without the user. */
export type RequestAction = ResourceAction | { resourceRequest: false; verb: string; path: string };

/** The first line of an HTTP request. */
export interface RequestLine {
  /** In capitals, as on the wire. */
  readonly method: string;
  /** The path and query as sent. A scheme and host before them are ignored. */
  readonly url: string;
}

/** How the server's message for a URL that names no resource starts. It answers that one with a 500. */
export const NO_RESOURCE = 'unable to determine kind and namespace from url';

const VERBS: ReadonlyMap<string, string> = /* @__PURE__ */ new Map([
  ['POST', 'create'],
  ['GET', 'get'],
  ['HEAD', 'get'],
  ['PUT', 'update'],
  ['PATCH', 'patch'],
  ['DELETE', 'delete'],
]);

/**
 * The attributes that the API server derives from a method and a URL. Add `user`, and they can be authorized.
 *
 * @example
 * unwrap(parseRequest({ method: 'GET', url: '/api/v1/namespaces/shop/pods?watch=1' }));
 * // { resourceRequest: true, verb: 'watch', resource: 'pods', namespace: 'shop', … }
 */
export function parseRequest(
  request: RequestLine,
  options: LimitOptions<AuthzLimits> = {},
): Result<RequestAction, AuthzCode> {
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  if (!isRecord(request) || typeof request.method !== 'string' || typeof request.url !== 'string') {
    return invalid('Expected a method and a url.');
  }
  const { method, url } = request;
  if (url.length > limits.maxFieldBytes)
    return fail([limitExceeded('The URL', 'maxFieldBytes', limits, ['url'])]);
  return readRequestLine(method, url);
}

/** {@link parseRequest} for a line that is known to be within the limits. */
export function readRequestLine(method: string, url: string): Result<RequestAction, AuthzCode> {
  const { path: encoded, query } = splitUrl(url);
  const path = percentDecode(encoded);
  if (path === undefined) return invalidUrl('invalid URL escape', 'Write a literal % as %25.');
  if (path !== '' && !path.startsWith('/'))
    return invalidUrl('invalid URI for request', 'Start the path with /.');

  const pieces = trimSlashes(path).split('/', 10);
  const start = pieces[0] === 'api' ? 2 : 3;
  if ((pieces[0] !== 'api' && pieces[0] !== 'apis') || pieces.length <= start) {
    return succeed({ resourceRequest: false, verb: method.toLowerCase(), path });
  }
  const action = readResourcePath(method, pieces, start);
  if (action === undefined) return invalidUrl(`${NO_RESOURCE}, ${url}`, 'Name a resource after the verb.');
  if (action.name !== '') return succeed(action);
  if (action.verb === 'get') return succeed({ ...action, ...readListOptions(query) });
  return succeed(action.verb === 'delete' ? { ...action, verb: 'deletecollection' } : action);
}

function invalidUrl(message: string, hint: string): Result<never, AuthzCode> {
  return fail([{ code: 'url-invalid', severity: 'error', path: ['url'], message, hint }]);
}

function trimSlashes(path: string): string {
  let [start, end] = [0, path.length];
  while (path[start] === '/') start++;
  while (end > start && path[end - 1] === '/') end--;
  return path.slice(start, end);
}

function readResourcePath(
  method: string,
  pieces: readonly string[],
  start: number,
): ResourceAction | undefined {
  let at = start;
  let verb = VERBS.get(method) ?? '';
  const first = pieces[at];
  if (first === 'watch' || first === 'proxy') {
    if (++at === pieces.length) return undefined;
    verb = first;
  }
  let namespace = '';
  if (pieces[at] === 'namespaces') {
    const third = pieces[at + 2];
    namespace = pieces[at + 1] ?? '';
    // Otherwise the request is about the Namespace itself, and so has it as both name and namespace.
    if (third !== undefined && third !== 'status' && third !== 'finalize') at += 2;
  }
  return {
    resourceRequest: true,
    verb,
    apiGroup: start === 3 ? (pieces[1] ?? '') : '',
    apiVersion: pieces[start - 1] ?? '',
    namespace,
    resource: pieces[at] ?? '',
    subresource: verb === 'proxy' ? '' : (pieces[at + 2] ?? ''),
    name: pieces[at + 1] ?? '',
  };
}

/** A list that selects one name counts as being about that name, unless any option is broken. */
function readListOptions(query: string): { verb: string; name: string } {
  if (query === '') return { verb: 'list', name: '' };
  const options = parseQuery(query);
  const watch = options.get('watch')?.toLowerCase() ?? 'false';
  const terms = parseFieldSelector(options.get('fieldSelector') ?? '');
  const name = terms?.find(({ field, equals }) => equals && field === 'metadata.name')?.value ?? '';
  const isSound =
    isPathSegment(name) &&
    isLabelSelector(options.get('labelSelector') ?? '') &&
    isInt64(options.get('limit') ?? '0') &&
    isInt64(options.get('timeoutSeconds') ?? '0');
  return { verb: watch === 'false' || watch === '0' ? 'list' : 'watch', name: isSound ? name : '' };
}

import { splitHost } from '../model/hosts.js';
import type { Lack } from '../pipeline/outcome.js';
import { type ExampleRequest, type ExampleToken, MALFORMED_TOKEN } from './example.js';

/** What sets a request apart from a plain one. `true` marks where Ory, Istio and no policy differ by nature. */
export const TRAITS = {
  'token-missing': [false, 'the request has no token'],
  'token-malformed': [false, 'the token is malformed'],
  'token-expired': [false, 'the token has expired'],
  'token-opaque': [false, 'the token is opaque'],
  'token-key-other': [false, "the token is signed with another key set's key"],
  'token-issuer-other': [false, 'the token is from another issuer'],
  'claim-missing': [false, 'the token lacks a required scope, audience or other claim'],
  'authorizer-refuses': [false, 'the external authorizer refuses'],
  'token-in-query': [true, 'the token is in the query parameter access_token'],
  'token-scheme-lower-case': [true, 'the scheme is written "bearer"'],
  'token-scheme-missing': [true, 'the Authorization header has no "Bearer"'],
  'token-beside-junk': [true, 'a good token comes with a bad one in another place'],
  'token-just-expired': [true, 'the token expired less than a minute ago'],
  'token-issued-in-future': [true, 'the token has an `iat` in the future'],
  'token-algorithm-other': [true, 'the token is not signed with RS256'],
  'token-kid-missing': [true, 'the token has no `kid`'],
  'subject-missing': [true, 'the token has no `sub`'],
  'scope-in-list': [true, 'the scopes are a list in `scp` or `scopes`'],
  'scope-in-text': [true, 'the scopes are one string in `scp`'],
  'scope-behind-scp': [true, '`scope` is sufficient but `scp` is not'],
  'scope-wildcard': [true, 'the token has a wildcard or a parent of the required scope'],
  'path-odd': [true, 'the path has an odd character (such as `"` or `%0A`)'],
  'host-port': [true, 'the Host header has a port'],
  'host-case': [true, 'the Host header is not in lower case'],
  preflight: [true, 'the request is a CORS preflight'],
  'caller-in-cluster': [true, 'the caller is inside the cluster'],
  'caller-without-mutual-tls': [false, 'the caller does not use mutual TLS'],
  'load-balancer': [false, "the request goes to the Service's own address"],
  'cross-origin': [false, 'a web page of another origin sends it'],
  'plain-http': [false, 'the request uses plain HTTP'],
  'server-name-other': [false, 'the TLS handshake names another host'],
} as const;

/** What sets an example apart from a plain request with a valid token. */
export type RequestTrait = keyof typeof TRAITS;

/** Whether no ordinary client would send a path. Regular expressions and templates disagree on these. */
export function isOddPath(path: string): boolean {
  return /[^\w.~!$&'()*+,;=:@/%-]|%(?![2-9a-f][\da-f])/i.test(path);
}

/** A path with each odd part replaced by a letter. */
export function plainPathOf(path: string): string {
  return path.replace(/[^\w.~!$&'()*+,;=:@/%-]|%[01][\da-f]|%(?![\da-f]{2})/gi, 'x');
}

/** What is unusual about an example. `lack` is what the side that refuses it holds against it. */
export function traitsOf(
  request: ExampleRequest,
  lack: Lack | undefined,
  hasWildcardScope: boolean,
): RequestTrait[] {
  const { method, host, path, headers, token, sourcePrincipal } = request;
  const hasJunk = [path, ...Object.values(headers)].some((text) => text.includes(MALFORMED_TOKEN));
  const isPreflight =
    method === 'OPTIONS' && 'origin' in headers && 'access-control-request-method' in headers;
  const isDirect = sourcePrincipal !== undefined || request.viaLoadBalancer === true;
  const all: Partial<Record<RequestTrait, boolean>> = {
    'caller-in-cluster': sourcePrincipal !== undefined,
    'caller-without-mutual-tls': sourcePrincipal === '',
    'load-balancer': request.viaLoadBalancer === true,
    'plain-http': request.scheme === 'http',
    'server-name-other': request.serverName !== undefined,
    'host-port': !isDirect && splitHost(host).port !== undefined,
    'host-case': host !== host.toLowerCase(),
    preflight: isPreflight,
    'path-odd': isOddPath(path.split('?')[0] ?? ''),
    'authorizer-refuses': lack === 'authorizer-refuses',
    'token-missing': !token && !hasJunk,
    'token-malformed': !token && hasJunk,
    ...(token && tokenTraits(token, hasWildcardScope)),
    'token-beside-junk': token !== undefined && hasJunk,
    ...(token && lack && lack !== 'authorizer-refuses' && { [lack]: true }),
  };
  // One trait that explains a refusal is enough.
  if (all['scope-in-text'] || all['scope-behind-scp'] || all['scope-wildcard']) all['claim-missing'] = false;
  return Object.keys(all)
    .filter((name): name is RequestTrait => name in TRAITS)
    .filter((name) => all[name]);
}

function tokenTraits(
  { claims, location, header, expiresIn = 0, opaque }: ExampleToken,
  hasWildcardScope: boolean,
): Partial<Record<RequestTrait, boolean>> {
  const isAuthorization = 'header' in location && location.header === 'authorization';
  const listed = claims.scp ?? claims.scopes;
  const isBehind = claims.scp !== undefined && (claims.scope ?? claims.scopes) !== undefined;
  return {
    'token-opaque': opaque === true,
    'token-in-query': 'query' in location && location.query === 'access_token',
    'token-scheme-lower-case': isAuthorization && location.prefix === 'bearer ',
    'token-scheme-missing': isAuthorization && !location.prefix,
    'token-expired': expiresIn < -60,
    'token-just-expired': expiresIn < 0 && expiresIn >= -60,
    'token-issued-in-future': claims.iat !== undefined,
    'token-algorithm-other': header?.alg !== undefined,
    'token-kid-missing': header?.kid === null,
    'subject-missing': claims.sub === undefined,
    'scope-behind-scp': isBehind,
    'scope-in-list': Array.isArray(listed) && !isBehind,
    'scope-in-text': typeof listed === 'string' && !isBehind,
    'scope-wildcard': hasWildcardScope,
  };
}

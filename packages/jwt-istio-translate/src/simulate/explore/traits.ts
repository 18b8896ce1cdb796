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
} as const;

/** What sets an example apart from a plain request with a valid token. */
export type RequestTrait = keyof typeof TRAITS;

/** Whether no ordinary client would send a path. Regular expressions and templates disagree on these. */
export function isOddPath(path: string): boolean {
  return /[^\w.~!$&'()*+,;=:@/%-]|%(?![2-9a-f][\da-f])/i.test(path);
}

import type { JsonObject } from '@pureplane/core';
import type { MeshRequest } from '../mesh/types.js';
import { type TokenLocation, withToken } from '../model/token-location.js';
import { NOT_A_JWT, type Watcher, type World } from '../pipeline/world.js';

/** A token to make, described by all that decides its fate. */
export interface ExampleToken {
  claims: JsonObject;
  location: TokenLocation;
  /** Further places that carry the same token. */
  alsoAt?: TokenLocation[];
  /** The one key set that has its key: a URI, or the text of a set that is written inline. Without this, none has. */
  jwksUri?: string;
  /** Changes to the header `{ alg: 'RS256', kid }`; `null` removes a member. */
  header?: { alg?: string; kid?: null };
  /** Seconds from now to its `exp`. Negative if that is past. */
  expiresIn?: number;
  /** The one introspection endpoint that knows it as active, with these claims. */
  introspectionUrl?: string;
  /** It is not a JWT. */
  opaque?: true;
}

/** A concrete request. Without `token` it goes to `mesh.send` as it is; `sendExample` makes the token too. */
export interface ExampleRequest extends Omit<MeshRequest, 'headers' | 'sourcePrincipal'> {
  headers: Record<string, string>;
  sourcePrincipal?: string;
  token?: ExampleToken;
  /** The external authorizers that approve it. Any other refuses. */
  approvedBy?: string[];
}

/** Also hears the questions that are put to the world itself. */
export interface WorldWatcher extends Watcher {
  /** Whether the token is one that this key set or this endpoint vouches for. */
  voucher(kind: 'signer' | 'endpoint', place: string): void;
  approval(provider: string): void;
  /** Whether the token is a JWT. */
  form(): void;
}

const NOW = 2_000_000_000;
const KID = 'example';
const [OWN_KEYS, OTHER_KEYS] = [
  [{ kty: 'RSA', kid: KID, use: 'sig' }],
  [{ kty: 'RSA', kid: 'another', use: 'sig' }],
];

/** The text that stands for an example's token. */
export const IMAGINED_TOKEN = 'an.imagined.jwt';

/** The text of something that is no token, where one is looked for. */
export const MALFORMED_TOKEN = 'not-a-jwt';

/** The text of an opaque example token. */
export const OPAQUE_TOKEN = 'an-opaque-token';

/** The issuer of a token that no object names. */
export const OTHER_ISSUER = 'https://other-issuer.example';

/** The addresses of an example that names none. No decision about it has looked at them. */
export const USUAL_ADDRESSES = { sourceIp: '203.0.113.7', gatewayIp: '10.0.0.2' };

/** A token's claims at a time, in Unix seconds. */
export function claimsAt({ claims, expiresIn }: ExampleToken, now: number): JsonObject {
  return expiresIn === undefined ? claims : { ...claims, exp: now + expiresIn };
}

/** An example with the text of its token in each of its places. */
export function withTokenText(example: ExampleRequest, text: string): ExampleRequest {
  const { token } = example;
  const places = token ? [token.location, ...(token.alsoAt ?? [])] : [];
  return places.reduce((request, location) => withToken(request, location, text), example);
}

/** The world in which the stand-in for an example's token is what the example says. */
export function imagine({ token, approvedBy = [] }: ExampleRequest, watcher?: WorldWatcher): World {
  const claims = token ? claimsAt(token, NOW) : {};
  const header = { alg: token?.header?.alg ?? 'RS256', kid: token?.header?.kid === null ? undefined : KID };
  return {
    now: NOW,
    watcher,
    decode(found) {
      if (found !== IMAGINED_TOKEN) return NOT_A_JWT;
      watcher?.form();
      return token?.opaque ? NOT_A_JWT : { text: found, claims, header };
    },
    keysOf(keySet) {
      watcher?.voucher('signer', keySet);
      return keySet === token?.jwksUri ? OWN_KEYS : OTHER_KEYS;
    },
    verify: (_, key) => key.kid === KID,
    introspect(found, url) {
      if (found !== IMAGINED_TOKEN) return 'inactive';
      watcher?.voucher('endpoint', url);
      if (url !== token?.introspectionUrl) return 'inactive';
      // An endpoint gives its scopes as one string.
      return { claims: Array.isArray(claims.scope) ? { ...claims, scope: claims.scope.join(' ') } : claims };
    },
    authorize(provider) {
      watcher?.approval(provider);
      return { allowed: approvedBy.includes(provider) };
    },
  };
}

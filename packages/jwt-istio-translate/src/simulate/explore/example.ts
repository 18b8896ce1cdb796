import type { JsonObject } from '@pureplane/core';
import { type TokenLocation, withToken } from '../old/model/token-location.js';
import type { MeshRequest } from '../old/pipeline/decide.js';
import { NOT_A_JWT, type World } from '../old/pipeline/world.js';

/** A token to make, described by all that decides its fate. */
export interface ExampleToken {
  claims: JsonObject;
  location: TokenLocation;
  /** The one key set that has its key. Without this, none has. */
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
export interface ExampleRequest {
  method: string;
  host: string;
  path: string;
  headers: Record<string, string>;
  sourcePrincipal?: string;
  token?: ExampleToken;
  /** The external authorizers that approve it. Any other refuses. */
  approvedBy?: string[];
}

const NOW = 2_000_000_000;
const KID = 'example';
const IMAGINED_JWT = 'an.imagined.jwt';

/** The text of an opaque example token. */
export const OPAQUE_TOKEN = 'an-opaque-token';

/** A token's claims at a time, in Unix seconds. */
export function claimsAt({ claims, expiresIn }: ExampleToken, now: number): JsonObject {
  return expiresIn === undefined ? claims : { ...claims, exp: now + expiresIn };
}

/** An example with a stand-in for its token, and the world in which that stand-in is what the example says. */
export function imagine(example: ExampleRequest): { request: MeshRequest; world: World } {
  const { token, approvedBy = [] } = example;
  const text = token?.opaque ? OPAQUE_TOKEN : IMAGINED_JWT;
  const claims = token ? claimsAt(token, NOW) : {};
  const jwt = {
    text,
    claims,
    header: { alg: token?.header?.alg ?? 'RS256', ...(token?.header?.kid !== null && { kid: KID }) },
  };
  const world: World = {
    now: NOW,
    pathNormalization: 'BASE',
    decode: (found) => (found === IMAGINED_JWT ? jwt : NOT_A_JWT),
    keysOf: (keySet) => [{ kid: keySet === token?.jwksUri ? KID : 'another', use: 'sig' }],
    verify: (_, key) => key.kid === KID,
    introspect: (found, url) => (found === text && url === token?.introspectionUrl ? { claims } : 'inactive'),
    authorize: (provider) => approvedBy.includes(provider),
  };
  return { request: token ? withToken(example, token.location, text) : example, world };
}

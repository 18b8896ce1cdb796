import { type Objects, unwrap } from '@pureplane/core';
import { remember } from '@pureplane/core/internal';
import { type CryptoKey, generateKeyPair, generateSecret } from 'jose';
import {
  claimsAt,
  type ExampleRequest,
  type ExampleToken,
  OPAQUE_TOKEN,
  withTokenText,
} from '../simulate/explore/example.js';
import { createMesh } from '../simulate/mesh/mesh.js';
import type { MeshResponse } from '../simulate/mesh/types.js';
import type { ClusterOptions } from '../simulate/state/options.js';
import { createTokenIssuer, type TokenIssuer } from './token-issuer.js';

const NOW = 1_900_000_000;

// An RSA key takes long to make, and which one it is makes no difference.
const keyPairs = /* @__PURE__ */ new Map<string, ReturnType<typeof generateKeyPair>>();

/** Oathkeeper can be told to take HMAC, whose one key both signs and verifies. */
async function generateKeys(algorithm: string): Promise<{ privateKey: CryptoKey; publicKey: CryptoKey }> {
  if (!algorithm.startsWith('HS')) return generateKeyPair(algorithm);
  const secret = await generateSecret(algorithm, { extractable: true });
  if (secret instanceof Uint8Array) throw new Error('jose gives an HMAC secret as a CryptoKey.');
  return { privateKey: secret, publicKey: secret };
}

async function issuerOf({ jwksUri = '', header }: ExampleToken): Promise<TokenIssuer> {
  const algorithm = header?.alg ?? 'RS256';
  return createTokenIssuer({
    jwksUri,
    algorithm,
    keyPair: await remember(keyPairs, algorithm, () => generateKeys(algorithm)),
  });
}

/**
 * Sends the example of a change or a finding through real signing and verification. Give it the analysis's options.
 *
 * @throws If the objects cannot be read.
 * @example
 * const [change] = unwrap(compareAccess(before, after)).changes;
 * (await sendExample(after, change.request)).status; // change.after.status
 */
export async function sendExample(
  objects: Objects,
  example: ExampleRequest,
  options: ClusterOptions = {},
): Promise<MeshResponse> {
  const { token, approvedBy = [] } = example;
  const issuer = token && !token.opaque ? await issuerOf(token) : undefined;
  const claims = token && claimsAt(token, NOW);
  const header = token?.header?.kid === null ? { kid: undefined } : {};
  const text = (await issuer?.sign({ iss: undefined, sub: undefined, ...claims }, header)) ?? OPAQUE_TOKEN;
  const mesh = createMesh(objects, {
    ...options,
    now: new Date(NOW * 1000),
    jwks: issuer?.jwks,
    introspect: (found, url) => (found === text && url === token?.introspectionUrl ? claims : undefined),
    authorizeExternally: (provider) => approvedBy.includes(provider),
  });
  return unwrap(mesh).send(withTokenText(example, text));
}

import { encodeUtf8 } from '@pureplane/core/internal';
import { CompactSign, type CryptoKey, exportJWK, generateKeyPair, type JSONWebKeySet } from 'jose';

/** Options of {@link createTokenIssuer}. */
export interface TokenIssuerOptions {
  /** By default https://issuer.example.com. */
  readonly issuer?: string;
  /** By default `<issuer>/jwks`. */
  readonly jwksUri?: string;
  /** An RSA, ECDSA or EdDSA algorithm. By default RS256, the only one that Oathkeeper takes unless told otherwise. */
  readonly algorithm?: string;
  readonly kid?: string;
  /** A pair for that algorithm. Without it a new one is generated, which is the only randomness in this package. */
  readonly keyPair?: { readonly privateKey: CryptoKey; readonly publicKey: CryptoKey };
}

/** Signs real tokens for tests. */
export interface TokenIssuer {
  /** An entry for an APIRule's `jwt.authentications`. */
  readonly authentication: { issuer: string; jwksUri: string };
  /** The `jwks` option of `createMesh`. Spread several together. */
  readonly jwks: Record<string, JSONWebKeySet>;
  /** A JWT with these claims and header members, besides `iss`, `sub`, `alg` and `kid`. `undefined` removes one. */
  sign(claims?: object, header?: object): Promise<string>;
  /** The headers of a request that carries such a token. */
  bearer(claims?: object, header?: object): Promise<{ authorization: string }>;
}

/**
 * An identity provider for tests.
 *
 * @example
 * const issuer = await createTokenIssuer();
 * const mesh = makeMesh(apiRule, { jwks: issuer.jwks });
 * await mesh.send({ method: 'GET', host, path: '/orders', headers: await issuer.bearer({ scope: 'read' }) });
 */
export async function createTokenIssuer(options: TokenIssuerOptions = {}): Promise<TokenIssuer> {
  const {
    issuer = 'https://issuer.example.com',
    jwksUri = `${issuer}/jwks`,
    algorithm: alg = 'RS256',
    kid = 'key-1',
  } = options;
  const { privateKey, publicKey } = options.keyPair ?? (await generateKeyPair(alg));
  const sign = (claims: object = {}, header: object = {}): Promise<string> =>
    new CompactSign(encodeUtf8(JSON.stringify({ iss: issuer, sub: 'user', ...claims })))
      .setProtectedHeader({ alg, kid, ...header })
      .sign(privateKey);
  return {
    authentication: { issuer, jwksUri },
    jwks: { [jwksUri]: { keys: [{ ...(await exportJWK(publicKey)), kid, alg, use: 'sig' }] } },
    sign,
    bearer: async (claims, header) => ({ authorization: `Bearer ${await sign(claims, header)}` }),
  };
}

import { decodeUtf8, getOwn, isRecord, quote, remember } from '@pureplane/core/internal';
import { base64url, type CryptoKey, errors, flattenedVerify, importJWK, type JWK } from 'jose';
import { keyFitsAlgorithm, publicPart } from '../../jwks/keys.js';
import type { MeshOptions, ReceivedRequest } from '../mesh-types.js';
import type { Truth } from '../model/truth.js';
import type { Call } from './call.js';
import { findHeaderFault } from './sidecar-jwt.js';
import { type Claims, type Introspection, type Jwt, NOT_A_JWT, type World } from './world.js';

/** A request as a caller's function or a response shows it. */
export function toReceived({ method, host, path, query, headers, unknownHeaders }: Call): ReceivedRequest {
  const received = { method, host, path: path + query, headers: Object.fromEntries(headers) };
  return unknownHeaders.length > 0 ? { ...received, undeterminedHeaders: [...unknownHeaders] } : received;
}

/** The world of real tokens, with the keys and the answers that a caller supplied. */
export function createRealWorld(options: MeshOptions): World {
  const { now, jwks = {}, introspect, authorizeExternally, pathNormalization = 'BASE' } = options;
  const imported = new Map<JWK, Map<string, Promise<CryptoKey | Uint8Array>>>();
  const keySets = new Map<string, { keys: JWK[] | undefined }>();
  let last: { token: string; decoded: Jwt | string } | undefined;

  async function verify({ text, header }: Jwt, key: JWK): Promise<Truth> {
    const alg = String(header.alg);
    const byAlgorithm = remember(imported, key, () => new Map());
    if (!byAlgorithm.has(alg) && !keyFitsAlgorithm(key, alg)) return false;
    const [protectedHeader = '', payload = '', signature = ''] = text.split('.');
    // Neither proxy looks at `crit`, so jose is told that whatever it lists is understood.
    const crit =
      header.crit === undefined ? {} : Object.fromEntries([header.crit].flat().map((name) => [name, false]));
    try {
      const cryptoKey = await remember(byAlgorithm, alg, () => importJWK(publicPart(key), alg));
      await flattenedVerify({ protected: protectedHeader, payload, signature }, cryptoKey, { crit });
      return true;
    } catch (error) {
      if (error instanceof errors.JWSSignatureVerificationFailed || error instanceof errors.JWSInvalid)
        return false;
      return {
        unknown: `the key ${quote(String(key.kid ?? key.kty))}, which jose cannot use (an RSA key needs 2,048 bits)`,
      };
    }
  }

  return {
    now: Math.floor(now.getTime() / 1000),
    pathNormalization,
    verify,
    decode(token) {
      // Each provider of a workload asks for the same token.
      if (last?.token !== token) last = { token, decoded: decodeJwt(token) };
      return last.decoded;
    },
    keysOf: (keySet) =>
      remember(keySets, keySet, () => ({ keys: readKeys(getOwn(jwks, keySet) ?? parseJson(keySet)) })).keys,
    async introspect(token, url): Promise<Introspection> {
      if (!introspect)
        return { unknown: `the answer of the introspection endpoint ${quote(url)}: pass \`introspect\`` };
      try {
        const claims = await introspect(token, url);
        return isRecord(claims) ? { claims } : 'inactive';
      } catch {
        return 'failed';
      }
    },
    async authorize(provider, call): Promise<Truth> {
      if (!authorizeExternally) {
        return {
          unknown: `the answer of the external authorizer ${quote(provider)}: pass \`authorizeExternally\``,
        };
      }
      try {
        return (await authorizeExternally(provider, toReceived(call))) === true;
      } catch {
        return false; // Envoy refuses when it cannot reach the authorizer.
      }
    },
  };
}

function readKeys(set: unknown): JWK[] | undefined {
  return isRecord(set) && Array.isArray(set.keys) ? set.keys.filter(isRecord) : undefined;
}

function decodeJwt(text: string): Jwt | string {
  const parts = text.split('.');
  if (parts.length !== 3 || parts.includes('')) return NOT_A_JWT;
  const header = decodePart(parts[0] ?? '', 'header');
  if (typeof header === 'string') return header;
  const claims = decodePart(parts[1] ?? '', 'payload');
  return typeof claims === 'string' ? (findHeaderFault(header) ?? claims) : { text, header, claims };
}

function decodePart(part: string, name: 'header' | 'payload'): Claims | string {
  if (!/^[\w-]+$/.test(part) || part.length % 4 === 1) return `Jwt ${name} is an invalid Base64url encoded`;
  const members = parseJson(decodeUtf8(base64url.decode(part)) ?? '');
  return isRecord(members) ? members : `Jwt ${name} is an invalid JSON`;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

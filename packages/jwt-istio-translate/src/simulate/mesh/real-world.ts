import { decodeUtf8, getOwn, isRecord, quote, remember, tryParseJson } from '@pureplane/core/internal';
import { base64url, type CryptoKey, errors, flattenedVerify, importJWK, type JWK } from 'jose';
import { keyFitsAlgorithm, publicPart } from '../../jwks/keys.js';
import type { Truth } from '../model/truth.js';
import { findHeaderFault } from '../pipeline/tokens.js';
import {
  type Authorization,
  type Claims,
  type Introspection,
  type Jwt,
  NOT_A_JWT,
  type World,
} from '../pipeline/world.js';
import type { MeshOptions } from './types.js';
import { toReceived } from './verdict.js';

/** The world of real tokens, with the keys and the answers that a caller supplied. */
export function createRealWorld(options: MeshOptions): World {
  const { now, jwks = {}, introspect, authorizeExternally } = options;
  const imported = new Map<JWK, Map<string, Promise<CryptoKey | Uint8Array>>>();
  const keySets = new Map<string, { keys: JWK[] | undefined }>();
  let last: { token: string; decoded: Jwt | string } | undefined;

  async function verify({ text, header }: Jwt, key: JWK): Promise<Truth> {
    const alg = String(header.alg);
    const byAlgorithm = remember(imported, key, () => new Map());
    if (!byAlgorithm.has(alg) && !keyFitsAlgorithm(key, alg)) return false;
    const [protectedHeader = '', payload = '', signature = ''] = text.split('.');
    try {
      const cryptoKey = await remember(byAlgorithm, alg, () => importJWK(publicPart(key), alg));
      const jws = { protected: protectedHeader, payload, signature: signature.replace(/\s|=+$/g, '') };
      if (header.crit !== undefined) return await verifyDespiteCrit(jws, cryptoKey, alg);
      await flattenedVerify(jws, cryptoKey);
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
    verify,
    decode(token) {
      // Each provider of a workload asks for the same token.
      if (last?.token !== token) last = { token, decoded: decodeJwt(token) };
      return last.decoded;
    },
    keysOf: (keySet) =>
      remember(keySets, keySet, () => ({ keys: readKeys(getOwn(jwks, keySet) ?? tryParseJson(keySet)) }))
        .keys,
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
    async authorize(provider, call): Promise<Authorization> {
      if (!authorizeExternally) {
        return {
          unknown: `the answer of the external authorizer ${quote(provider)}: pass \`authorizeExternally\``,
        };
      }
      try {
        const decision = await authorizeExternally(provider, toReceived(call));
        return typeof decision === 'object' && decision !== null ? decision : { allowed: decision === true };
      } catch {
        return 'failed';
      }
    },
  };
}

/** Neither proxy looks at `crit`, and jose cannot be told not to, so WebCrypto is asked directly. */
async function verifyDespiteCrit(
  jws: { protected: string; payload: string; signature: string },
  key: CryptoKey | Uint8Array,
  alg: string,
): Promise<Truth> {
  if (key instanceof Uint8Array) return { unknown: 'a token that has both `crit` and an HMAC' };
  const bits = Number(alg.slice(2));
  const algorithm = { name: key.algorithm.name, hash: `SHA-${bits}`, saltLength: bits / 8 };
  const data = new TextEncoder().encode(`${jws.protected}.${jws.payload}`);
  return crypto.subtle.verify(algorithm, key, new Uint8Array(base64url.decode(jws.signature)), data);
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

function decodePart(written: string, name: 'header' | 'payload'): Claims | string {
  // Envoy's decoder passes over spaces.
  const part = written.replace(/\s/g, '');
  if (!/^[\w-]+$/.test(part) || part.length % 4 === 1) return `Jwt ${name} is an invalid Base64url encoded`;
  const members = tryParseJson(decodeUtf8(base64url.decode(part)) ?? '');
  return isRecord(members) ? members : `Jwt ${name} is an invalid JSON`;
}

import {
  constants,
  createECDH,
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
} from 'node:crypto';
import type { JsonObject } from '@pureplane/core';

/** A token by its content, so that a recording needs no key. */
export interface Token {
  claims: JsonObject;
  location: { header: string; prefix?: string; suffix?: string } | { query: string } | { cookie: string };
  /** `rsa-*` signs with RS256 and `ec-*` with ES256. By default `rsa-1`. */
  key?: string;
  /** Members of the JOSE header besides `alg` and `kid`. `null` removes one. */
  header?: JsonObject;
  /** Marks a token that is no JWT, and whose claims introspection gives. */
  opaque?: boolean;
}

interface Tokenless {
  path: string;
  headers?: Record<string, string | string[]>;
}

const keys = new Map<string, KeyObject>();

/** An EC key follows from its name, so that a recorded object can hold it inline. */
function deriveEcKey(kid: string): KeyObject {
  const secret = createHash('sha256').update(kid).digest();
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(secret);
  const point = curve.getPublicKey();
  const [d, x, y] = [secret, point.subarray(1, 33), point.subarray(33)].map((bytes) =>
    bytes.toString('base64url'),
  );
  return createPrivateKey({
    format: 'jwk',
    key: { kty: 'EC', crv: 'P-256', d: `${d}`, x: `${x}`, y: `${y}` },
  });
}

function keyNamed(kid: string): { key: KeyObject; alg: string } {
  const isEc = kid.startsWith('ec');
  const key =
    keys.get(kid) ??
    (isEc ? deriveEcKey(kid) : generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey);
  keys.set(kid, key);
  return { key, alg: isEc ? 'ES256' : 'RS256' };
}

/** The key set with the named keys. */
export function keySetOf(kids: string[]): { keys: object[] } {
  return {
    keys: kids.map((kid) => {
      const { key, alg } = keyNamed(kid);
      return { ...createPublicKey(key).export({ format: 'jwk' }), kid, alg, use: 'sig' };
    }),
  };
}

/** The key set that each URI serves, from the names of its keys. */
export function keySetsOf(names: Record<string, string[]>): Record<string, { keys: object[] }> {
  return Object.fromEntries(Object.entries(names).map(([uri, kids]) => [uri, keySetOf(kids)]));
}

/** A token's text. jose refuses to sign some of the recorded headers. */
export function signToken({ opaque, key: kid = 'rsa-1', header: changes, claims }: Token): string {
  if (opaque) return 'opaque';
  const { key, alg } = keyNamed(kid);
  const header = Object.fromEntries(
    Object.entries({ alg, kid, ...changes }).filter(([, value]) => value !== null),
  );
  const content = [header, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const named = String(header.alg);
  const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
  const signature = sign(`sha${/384|512/.exec(named) ?? 256}`, Buffer.from(content), {
    key,
    dsaEncoding: 'ieee-p1363',
    ...(named.startsWith('PS') && pss),
  });
  return `${content}.${signature.toString('base64url')}`;
}

/** A request with a token in its place. */
export function withToken<Request extends Tokenless>(
  request: Request,
  token: Token | 'malformed' | null | undefined,
  textOf = signToken,
): Request {
  if (!token) return request;
  const withHeader = (name: string, value: string): Request => ({
    ...request,
    headers: { ...request.headers, [name]: value },
  });
  if (token === 'malformed') return withHeader('Authorization', 'Bearer not-a-jwt');
  const [{ location }, text] = [token, textOf(token)];
  if ('header' in location)
    return withHeader(location.header, `${location.prefix ?? ''}${text}${location.suffix ?? ''}`);
  if ('cookie' in location)
    return withHeader(
      'cookie',
      [request.headers?.cookie ?? [], `${location.cookie}=${text}`].flat().join('; '),
    );
  return {
    ...request,
    path: `${request.path}${request.path.includes('?') ? '&' : '?'}${location.query}=${text}`,
  };
}

/** The text with `TOKEN` in place of each token. */
export function hideTokens(text: string): string {
  return text.replace(/eyJ[\w-]+\.[\w-]+\.[\w-]+/g, 'TOKEN');
}

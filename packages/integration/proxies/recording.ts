import { generateKeyPairSync, type KeyPairKeyObjectResult, sign } from 'node:crypto';
import type { JsonObject, JsonValue } from '@pureplane/core';
import type { Manifest } from './harness/objects.js';
import type { Answer, Request, Trial } from './harness/trial.js';

/** A token by its content, so that a recording needs no key. */
export interface Token {
  claims: JsonObject;
  location: { header: string; prefix?: string; suffix?: string } | { query: string };
  /** `rsa-*` signs with RS256 and `ec-*` with ES256. By default `rsa-1`. */
  key?: string;
  /** Members of the JOSE header besides `alg` and `kid`. `null` removes one. */
  header?: JsonObject;
}

/** What a request must get. A header is its text, `true` for present or `null` for absent. */
export interface Expectation {
  status: number;
  service?: string;
  port?: number;
  host?: string;
  path?: string;
  headers?: Record<string, string | true | null>;
  responseHeaders?: Record<string, string | null>;
  /** The start of a proxy's own answer. */
  body?: string;
}

/** A request of a recording. */
export interface RecordedRequest extends Request {
  token?: Token | 'malformed' | null;
  expect?: Expectation;
}

/** A mesh and its requests, in the format of the recordings that `pnpm test` replays. */
export interface Recording {
  name: string;
  /** In Unix seconds. */
  now: number;
  objects: Manifest[];
  /** The names of the keys that each URI serves. */
  jwks: Record<string, string[]>;
  requests: RecordedRequest[];
}

const pairs = new Map<string, KeyPairKeyObjectResult>();

function keyNamed(kid: string): KeyPairKeyObjectResult & { alg: string } {
  const isRsa = kid.startsWith('rsa');
  const pair =
    pairs.get(kid) ??
    (isRsa
      ? generateKeyPairSync('rsa', { modulusLength: 2048 })
      : generateKeyPairSync('ec', { namedCurve: 'P-256' }));
  pairs.set(kid, pair);
  return { ...pair, alg: isRsa ? 'RS256' : 'ES256' };
}

/** The key set with the named keys. */
export function keySetOf(kids: string[]): { keys: object[] } {
  return {
    keys: kids.map((kid) => {
      const { publicKey, alg } = keyNamed(kid);
      return { ...publicKey.export({ format: 'jwk' }), kid, alg, use: 'sig' };
    }),
  };
}

function signToken({ claims, key: kid = 'rsa-1', header }: Token, shift: number): string {
  const { privateKey, alg } = keyNamed(kid);
  const encode = (entries: [string, JsonValue][]): string =>
    Buffer.from(JSON.stringify(Object.fromEntries(entries))).toString('base64url');
  const content = [
    encode(Object.entries({ alg, kid, ...header }).filter(([, value]) => value !== null)),
    encode(
      Object.entries(claims).map(([name, value]) => {
        const isTime = ['exp', 'nbf', 'iat'].includes(name) && typeof value === 'number' && value > 0;
        return [name, isTime ? value + shift : value];
      }),
    ),
  ].join('.');
  const signature = sign('sha256', Buffer.from(content), { key: privateKey, dsaEncoding: 'ieee-p1363' });
  return `${content}.${signature.toString('base64url')}`;
}

function withToken(
  { token, expect: _, ...request }: RecordedRequest,
  textOf: (token: Token) => string,
): Request {
  if (!token) return request;
  const withHeader = (name: string, value: string): Request => ({
    ...request,
    headers: { ...request.headers, [name]: value },
  });
  if (token === 'malformed') return withHeader('Authorization', 'Bearer not-a-jwt');
  const { location } = token;
  if ('header' in location)
    return withHeader(location.header, `${location.prefix ?? ''}${textOf(token)}${location.suffix ?? ''}`);
  const separator = request.path.includes('?') ? '&' : '?';
  return { ...request, path: `${request.path}${separator}${location.query}=${textOf(token)}` };
}

/** Signs a recording's tokens. Envoy reads the real clock, so their times move by as much as `now` has. */
export function toTrial({ objects, jwks, requests, now: then }: Recording, now: Date): Trial {
  const texts = new Map<string, string>();
  function textOf(token: Token): string {
    const content = JSON.stringify([token.claims, token.key, token.header]);
    const text = texts.get(content) ?? signToken(token, Math.floor(now.getTime() / 1000) - then);
    texts.set(content, text);
    return text;
  }
  return {
    objects,
    jwks: Object.fromEntries(Object.entries(jwks).map(([uri, kids]) => [uri, keySetOf(kids)])),
    requests: requests.map((request) => withToken(request, textOf)),
  };
}

/** The text with `TOKEN` in place of each token. */
export function hideTokens(text: string): string {
  return text.replace(/eyJ[\w-]+\.[\w-]+\.[\w-]+/g, 'TOKEN');
}

/** An answer as a recording has it, with the headers that `like` names and as much of the body. */
export function toExpectation({ status, body, headers, received }: Answer, like: Expectation): Expectation {
  const responseHeaders = like.responseHeaders && {
    responseHeaders: Object.fromEntries(
      Object.keys(like.responseHeaders).map((name) => [name, headers[name] ?? null]),
    ),
  };
  if (!received)
    return {
      status,
      ...responseHeaders,
      ...(like.body !== undefined && { body: body.slice(0, like.body.length) }),
    };
  const seen = Object.entries(like.headers ?? {}).map(([name, form]) => {
    const value = received.headers[name];
    return [name, value === undefined ? null : form === true || hideTokens(value)];
  });
  return {
    status,
    service: received.services.find((each) => each === like.service) ?? received.services[0] ?? '',
    port: received.port,
    host: received.headers.host ?? '',
    path: hideTokens(received.path),
    ...(like.headers && { headers: Object.fromEntries(seen) }),
    ...responseHeaders,
  };
}

import { constants, generateKeyPairSync, sign } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { unwrap } from '@pureplane/core';
import { createMesh } from '../src/simulate/index.js';

export const readVectors = (name) =>
  JSON.parse(readFileSync(new URL(`./vectors/${name}.json`, import.meta.url), 'utf8'));

const keys = new Map();
function keyOf(kid) {
  if (!keys.has(kid)) {
    const isEc = kid.startsWith('ec');
    const pair = isEc
      ? generateKeyPairSync('ec', { namedCurve: 'P-256' })
      : generateKeyPairSync('rsa', { modulusLength: 2048 });
    const jwk = {
      ...pair.publicKey.export({ format: 'jwk' }),
      kid,
      alg: isEc ? 'ES256' : 'RS256',
      use: 'sig',
    };
    keys.set(kid, { jwk, privateKey: pair.privateKey });
  }
  return keys.get(kid);
}

/** jose refuses to sign some of the recorded headers. */
function textOf({ opaque, key = 'rsa-1', header: changes, claims }) {
  if (opaque) return 'opaque';
  const { jwk, privateKey } = keyOf(key);
  const header = Object.fromEntries(
    Object.entries({ alg: jwk.alg, kid: key, ...changes }).filter(([, value]) => value !== null),
  );
  const data = [header, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const padding = /^PS/.test(header.alg) ? constants.RSA_PKCS1_PSS_PADDING : undefined;
  const signer = {
    key: privateKey,
    dsaEncoding: 'ieee-p1363',
    padding,
    saltLength: constants.RSA_PSS_SALTLEN_DIGEST,
  };
  return `${data}.${sign(`sha${/384|512/.exec(header.alg) ?? 256}`, Buffer.from(data), signer).toString('base64url')}`;
}

/** Sends a recorded request, with its token signed, under the conventions of the recordings. */
export async function sendRecorded({ objects, now, jwks: names }, { token, ...request }, options = {}) {
  const jwks = {};
  for (const [uri, kids] of Object.entries(names ?? {}))
    jwks[uri] = { keys: kids.map((kid) => keyOf(kid).jwk) };
  const mesh = createMesh(objects, {
    now: new Date(now * 1000),
    jwks,
    introspect: (text) => (text === 'opaque' ? token.claims : undefined),
    authorizeExternally: (_, { headers }) => headers['x-ext-authz'] === 'allow',
    ...options,
  });
  const text = token === 'malformed' ? 'not-a-jwt' : token && textOf(token);
  const location =
    token === 'malformed' ? { header: 'authorization', prefix: 'Bearer ' } : (token?.location ?? {});
  const { query, cookie, header, prefix = '', suffix = '' } = location;
  const headers = { ...request.headers };
  if (header) headers[header] = prefix + text + suffix;
  if (cookie) headers.cookie = [headers.cookie ?? [], `${cookie}=${text}`].flat().join('; ');
  const path = query
    ? `${request.path}${request.path.includes('?') ? '&' : '?'}${query}=${text}`
    : request.path;
  const response = await unwrap(mesh).send({ ...request, headers, path });
  return JSON.parse(
    text
      ? JSON.stringify(response).replaceAll(JSON.stringify(text).slice(1, -1), token.opaque ? text : 'TOKEN')
      : JSON.stringify(response),
  );
}

/** An answer in the form of a recording's `expect`, with the members that it has. */
export function asRecorded(response, expected) {
  const { status, service, port, received, headers, body } = response;
  const pick = (actual = {}, wanted = {}) =>
    Object.fromEntries(
      Object.entries(wanted).map(([name, value]) => [
        name,
        value === true && name in actual ? true : (actual[name] ?? null),
      ]),
    );
  const all = {
    status,
    ...(received && { service, port, host: received.host, path: received.path }),
    headers: pick(received?.headers, expected.headers),
    responseHeaders: pick(headers, expected.responseHeaders),
    body: body.slice(0, expected.body?.length),
  };
  return Object.fromEntries(Object.entries(all).filter(([name]) => name in expected || name === 'service'));
}

/** Replays one recorded mesh. Each request is `agreed`, `undetermined` or `wrong`. */
export async function replayMesh(recording) {
  const results = [];
  for (const { expect: expected, ...request } of recording.requests) {
    const response = await sendRecorded(recording, request);
    const candidates = (response.outcomes ?? [response]).map((one) => asRecorded(one, expected));
    const sorted = (value) =>
      JSON.stringify(value, (_, member) =>
        member?.constructor === Object ? Object.fromEntries(Object.entries(member).sort()) : member,
      );
    const agrees = candidates.some((one) => sorted(one) === sorted(expected));
    const isOpen = candidates.some(({ status }) => status === null);
    results.push({
      verdict: agrees ? 'agreed' : isOpen ? 'undetermined' : 'wrong',
      request,
      expected,
      actual: candidates,
      reason: response.reason,
    });
  }
  return results;
}

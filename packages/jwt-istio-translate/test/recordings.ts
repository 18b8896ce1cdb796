import { readFileSync } from 'node:fs';
import { unwrap } from '@pureplane/core';
import { createMesh } from '../src/simulate/index.js';
import { hideTokens, keySetsOf, withToken } from './recorded-tokens.js';

export const readVectors = (name) =>
  JSON.parse(readFileSync(new URL(`./vectors/${name}.json`, import.meta.url), 'utf8'));

/** Sends a recorded request, with its token signed, under the conventions of the recordings. */
export async function sendRecorded({ objects, now, jwks = {} }, { token, ...request }, options = {}) {
  const mesh = createMesh(objects, {
    now: new Date(now * 1000),
    jwks: keySetsOf(jwks),
    introspect: (text) => (text === 'opaque' ? token.claims : undefined),
    authorizeExternally: (_, { headers }) => headers['x-ext-authz'] === 'allow',
    ...options,
  });
  return JSON.parse(hideTokens(JSON.stringify(await unwrap(mesh).send(withToken(request, token)))));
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

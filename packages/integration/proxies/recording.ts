import {
  hideTokens,
  keySetsOf,
  signToken,
  type Token,
  withToken,
} from '../../jwt-istio-translate/test/recorded-tokens.js';
import type { Manifest } from './harness/objects.js';
import type { Answer, Request, Trial } from './harness/trial.js';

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

/** Signs a recording's tokens. Envoy reads the real clock, so their times move by as much as `now` has. */
export function toTrial({ objects, jwks, requests, now: then }: Recording, now: Date): Trial {
  const shift = Math.floor(now.getTime() / 1000) - then;
  const texts = new Map<string, string>();
  function textOf(token: Token): string {
    const claims = { ...token.claims };
    for (const name of ['exp', 'nbf', 'iat']) {
      const time = claims[name];
      if (typeof time === 'number' && time > 0) claims[name] = time + shift;
    }
    const content = JSON.stringify([claims, token.key, token.header]);
    const text = texts.get(content) ?? signToken({ ...token, claims });
    texts.set(content, text);
    return text;
  }
  return {
    objects,
    jwks: keySetsOf(jwks),
    requests: requests.map(({ token, expect: _, ...request }) => withToken(request, token, textOf)),
  };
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

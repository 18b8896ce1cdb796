import type { JWK } from 'jose';
import type { Pattern } from '../model/pattern.js';
import type { TokenLocation } from '../model/token-location.js';
import type { Truth, Unknown } from '../model/truth.js';
import type { Call } from './call.js';

/** The members of a token's header or payload. */
export type Claims = Readonly<Record<string, unknown>>;

/** A JWT taken apart, its signature unchecked. */
export interface Jwt {
  readonly text: string;
  readonly header: Claims;
  readonly claims: Claims;
}

/** Envoy's words for a token that does not have three parts. */
export const NOT_A_JWT = 'Jwt is not in the form of Header.Payload.Signature with two dots and 3 sections';

/** What an introspection endpoint says. */
export type Introspection = { readonly claims: Claims } | 'inactive' | 'failed' | Unknown;

/** What an external authorizer says. */
export interface ExternalDecision {
  readonly allowed: boolean;
  /** The status of a refusal. By default 403. */
  readonly status?: number | undefined;
  /** Set on the request if it is allowed, and on the response if it is not. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** A part of a request that is one text, or is absent. */
export type Subject =
  | 'method'
  | 'host'
  | 'principal'
  | 'sourceIp'
  | 'gatewayIp'
  | 'algorithm'
  | `${'header' | 'query' | 'cookie'} ${string}`;

/** Something that is so or not. */
export type Fact =
  | 'client-certificate'
  | 'token-expired'
  | 'token-just-expired'
  | 'token-issued-in-future'
  | 'token-kid-missing';

/** How a claim is read: as a string or a list of strings, with a string also split at spaces, or only as a string. */
export type ClaimReading = 'items' | 'words' | 'text';

/**
 * Hears of each question that the pipeline asks about a request, other than about its path and the gateway
 * that it enters by. An analysis tries every combination of answers, and so is sound only if **no decision
 * rests on a question that was not announced**. Announcing one too many costs only time.
 */
export interface Watcher {
  /** Whether a part is there and matches. */
  text(subject: Subject, pattern: Pattern): void;
  /** Whether the method is among some. One `list` always comes with the same `takes`. */
  methods(list: object, takes: (method: string) => Truth): void;
  /** Whether a claim has a value that matches. */
  claim(path: readonly string[], reading: ClaimReading, pattern: Pattern): void;
  /** What `find` takes for a token in the text at a location. Equal keys mean equal functions. */
  token(location: TokenLocation, key: string, find: (text: string) => string | undefined): void;
  fact(fact: Fact): void;
  /** A question that cannot be put in these terms. */
  blind(unknown: Unknown): void;
}

/**
 * All that a request's fate depends on besides the objects. `send` supplies real keys and the caller's
 * answers; an analysis supplies the facts of an imagined token. The pipeline is the same for both.
 */
export interface World {
  /** In Unix seconds. */
  readonly now: number;
  readonly watcher?: Watcher | undefined;
  /** The token, or Envoy's words for what is wrong with its form. */
  decode(token: string): Jwt | string;
  /** The keys at a URI or in an inline set, or `undefined` if they cannot be had. */
  keysOf(keySet: string): readonly JWK[] | undefined;
  verify(token: Jwt, key: JWK): Truth | Promise<Truth>;
  introspect(token: string, url: string): Introspection | Promise<Introspection>;
  authorize(provider: string, call: Call): Authorization | Promise<Authorization>;
}

/** An external authorizer's decision, or why there is none. */
export type Authorization = ExternalDecision | 'failed' | Unknown;

/** A computation that pauses only when its world answers with a promise, so an analysis stays synchronous. */
export type Steps<T> = Generator<Promise<unknown>, T, void>;

/** An answer, once it is there. */
export function* settled<T>(answer: T | Promise<T>): Steps<T> {
  if (!(answer instanceof Promise)) return answer;
  const values: T[] = [];
  yield answer.then((value) => values.push(value));
  for (const value of values) return value;
  throw new Error('The steps were resumed before their answer came.');
}

/** Runs steps to their end. */
export async function run<T>(steps: Steps<T>): Promise<T> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await step.value;
  }
}

/** Runs steps in a world that answers at once. */
export function runSync<T>(steps: Steps<T>): T {
  const step = steps.next();
  if (!step.done) throw new Error('A synchronous world answered with a promise.');
  return step.value;
}

import type { JWK } from 'jose';
import type { Truth, Unknown } from '../model/truth.js';
import type { Call, PathNormalization } from './call.js';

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

/**
 * All that a request's fate depends on besides the objects. `send` supplies real keys and the caller's
 * answers; an analysis supplies the facts of an imagined token. The pipeline is the same for both.
 */
export interface World {
  /** In Unix seconds. */
  readonly now: number;
  readonly pathNormalization: PathNormalization;
  /** The token, or Envoy's words for what is wrong with its form. */
  decode(token: string): Jwt | string;
  /** The keys at a URI or in an inline set, or `undefined` if they cannot be had. */
  keysOf(keySet: string): readonly JWK[] | undefined;
  verify(token: Jwt, key: JWK): Truth | Promise<Truth>;
  introspect(token: string, url: string): Introspection | Promise<Introspection>;
  authorize(provider: string, call: Call): Truth | Promise<Truth>;
}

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

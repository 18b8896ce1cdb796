import type { HttpMethod } from '../schema/types.js';

const BITS: Readonly<Record<string, unknown>> = {
  GET: 1,
  HEAD: 2,
  POST: 4,
  PUT: 8,
  DELETE: 16,
  CONNECT: 32,
  OPTIONS: 64,
  TRACE: 128,
  PATCH: 256,
} satisfies Record<HttpMethod, number>;

/** One method, as in {@link methodBitsOf}. Any other text is none. */
export function methodBitOf(method: string): number {
  const bit = BITS[method];
  return typeof bit === 'number' ? bit : 0;
}

/** A set of methods as one number, so that rules are compared in one step however often they repeat a method. */
export function methodBitsOf(methods: readonly string[]): number {
  let bits = 0;
  for (const method of methods) bits |= methodBitOf(method);
  return bits;
}

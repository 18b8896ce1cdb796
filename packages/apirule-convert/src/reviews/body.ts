import type { Limits, Result } from '@pureplane/core';
import { decodeUtf8, fail, limitExceeded, parseJson, succeed } from '@pureplane/core/internal';

/** The value of a review that is given as bytes or as text. One that was parsed already is passed on. */
export function readReview(body: unknown, limits: Limits): Result<unknown, 'limit-exceeded'> {
  if (typeof body !== 'string' && !(body instanceof Uint8Array)) return succeed(body);
  if (body.length > limits.maxInputBytes) return fail([limitExceeded('The review', 'maxInputBytes', limits)]);
  // The limit is that of one object, and a review of an update holds two.
  const forTwo = { ...limits, maxValues: 2 * limits.maxValues };
  return parseJson(typeof body === 'string' ? body : (decodeUtf8(body) ?? ''), forTwo);
}

import type { Limits, Result } from '@pureplane/core';
import { parseReviewBody } from '@pureplane/core/internal';

/** The value of a review that is given as bytes or as text. One that was parsed already is passed on. */
export function readReview(body: unknown, limits: Limits): Result<unknown, 'limit-exceeded'> {
  // The limit is that of one object, and a review of an update holds two.
  return parseReviewBody(body, { ...limits, maxValues: 2 * limits.maxValues });
}

import { fail, type Result, succeed } from '../diagnostics/result.js';
import { type Limits, limitExceeded } from '../limits.js';
import { decodeUtf8 } from '../text/utf8.js';
import { parseJson } from './scan.js';

/** The value of a review that is given as bytes or as text, or `undefined` if it is no JSON. A parsed one is passed on. */
export function parseReviewBody(body: unknown, limits: Limits): Result<unknown, 'limit-exceeded'> {
  if (typeof body !== 'string' && !(body instanceof Uint8Array)) return succeed(body);
  if (body.length > limits.maxInputBytes) return fail([limitExceeded('The review', 'maxInputBytes', limits)]);
  return parseJson(typeof body === 'string' ? body : (decodeUtf8(body) ?? ''), limits);
}

import type { JsonObject, Limits, Result } from '@pureplane/core';
import {
  decodeUtf8,
  fail,
  isRecord,
  limitExceeded,
  parseJson,
  succeed,
  toJson,
} from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';

/** A plain copy of a review that is given as an object, as JSON text, or as its bytes. */
export function readBody(input: unknown, limits: Limits): Result<JsonObject, AuthzCode> {
  const isText = typeof input === 'string' || input instanceof Uint8Array;
  if (isText && input.length > limits.maxInputBytes)
    return fail([limitExceeded('The review', 'maxInputBytes', limits)]);
  const parsed = isText
    ? parseJson(typeof input === 'string' ? input : (decodeUtf8(input) ?? ''), limits)
    : succeed(input);
  if (!parsed.ok) return parsed;
  const json = toJson(parsed.value ?? null, limits);
  if (!json.ok) return json;
  if (isRecord(json.value)) return succeed(json.value);
  return fail([
    { code: 'review-malformed', severity: 'error', path: [], message: 'Expected a JSON object.' },
  ]);
}

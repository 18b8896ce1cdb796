import type { JsonObject, Limits, Result } from '@pureplane/core';
import { fail, isRecord, parseReviewBody, succeed, toJson } from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';

/** A plain copy of a review that is given as an object, as JSON text, or as its bytes. */
export function readBody(input: unknown, limits: Limits): Result<JsonObject, AuthzCode> {
  const parsed = parseReviewBody(input, limits);
  if (!parsed.ok) return parsed;
  const json = toJson(parsed.value ?? null, limits);
  if (!json.ok) return json;
  if (isRecord(json.value)) return succeed(json.value);
  return fail([
    { code: 'review-malformed', severity: 'error', path: [], message: 'Expected a JSON object.' },
  ]);
}

import type { Limits, Result } from '@pureplane/core';
import { fail, findJsonExcess, succeed } from '@pureplane/core/internal';

/** The value of a JSON text, or `undefined` if it has none. It fails only for a limit. */
export function parseJson(text: string, limits: Limits): Result<unknown, 'limit-exceeded'> {
  const excess = findJsonExcess(text, limits);
  if (excess) return fail([excess]);
  try {
    return succeed(JSON.parse(text));
  } catch {
    return succeed(undefined); // The cause quotes the text, which may hold a Secret.
  }
}

import { append, isRecord, limitExceeded } from '@pureplane/core/internal';
import type { AuthzLimits } from '../model/limits.js';

/** Header values by name in lower case. */
export type HeaderValues = ReadonlyMap<string, readonly string[]>;

const NO_HEADERS: HeaderValues = /* @__PURE__ */ new Map();

const MALFORMED = 'headers must be a plain object of strings';

/** A caller's headers, or a sentence on what is wrong. */
export function readHeaders(input: unknown, limits: AuthzLimits): HeaderValues | string {
  if (input == null) return NO_HEADERS;
  // A Map or a Fetch `Headers` would read as empty, and an impersonation would go unnoticed.
  if (!isRecord(input) || Symbol.iterator in input) return MALFORMED;
  const headers = new Map<string, string[]>();
  let count = 0;
  for (const [name, given] of Object.entries(input)) {
    for (const value of Array.isArray(given) ? given : [given]) {
      if (value == null) continue;
      if (typeof value !== 'string') return MALFORMED;
      if (++count > limits.maxHeaders)
        return limitExceeded('The number of headers', 'maxHeaders', limits).message;
      if (name.length + value.length > limits.maxFieldBytes)
        return limitExceeded('A header', 'maxFieldBytes', limits).message;
      append(headers, name.toLowerCase(), value);
    }
  }
  return headers;
}

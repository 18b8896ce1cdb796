import { isRecord } from '@pureplane/core/internal';
import { append } from '../model/maps.js';

/** Header values by name in lower case. */
export type HeaderValues = ReadonlyMap<string, readonly string[]>;

const NO_HEADERS: HeaderValues = /* @__PURE__ */ new Map();

/** A caller's headers, or `undefined` if they are not a plain map of texts. */
export function readHeaders(input: unknown): HeaderValues | undefined {
  if (input == null) return NO_HEADERS;
  // A Map or a Fetch `Headers` would read as empty, and an impersonation would go unnoticed.
  if (!isRecord(input) || Symbol.iterator in input) return undefined;
  const headers = new Map<string, string[]>();
  for (const [name, given] of Object.entries(input)) {
    for (const value of Array.isArray(given) ? given : [given]) {
      if (typeof value === 'string') append(headers, name.toLowerCase(), value);
      else if (value != null) return undefined;
    }
  }
  return headers;
}

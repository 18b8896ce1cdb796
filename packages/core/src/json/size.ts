import { utf8Length } from '../text/utf8.js';

/** Anything but the characters that JSON writes as one byte. */
const WIDE = /[^ !#-[\]-~]/;

/** The bytes of a plain value as JSON, in UTF-8. What is absent has none. */
export function jsonBytes(value: unknown): number {
  if (typeof value === 'string' && !WIDE.test(value)) return value.length + 2;
  return value === undefined ? 0 : utf8Length(JSON.stringify(value));
}

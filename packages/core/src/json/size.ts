import { type Limits, UNLIMITED } from '../limits.js';
import { utf8Length } from '../text/utf8.js';

/** Anything but the characters that JSON writes as one byte. */
const WIDE = /[^ !#-[\]-~]/;
/** The longest that JSON writes a character, and a number with its punctuation. */
const [ESCAPE_LENGTH, SCALAR_LENGTH] = [6, 32];

/** The bytes of a plain value as JSON, in UTF-8. What is absent has none. */
export function jsonBytes(value: unknown): number {
  if (typeof value === 'string' && !WIDE.test(value)) return value.length + 2;
  return value === undefined ? 0 : utf8Length(JSON.stringify(value));
}

/**
 * A quick upper bound on {@link jsonBytes}. It is `Infinity` unless the value is as `JSON.parse` makes them and
 * within the limits, so a finite bound also says that the value need not be copied before it is read.
 */
export function boundJsonBytes(value: unknown, limits: Limits = UNLIMITED): number {
  return bound(value, limits.maxDepth, { values: limits.maxValues });
}

function bound(value: unknown, depth: number, left: { values: number }): number {
  if (--left.values < 0) return Infinity;
  if (typeof value === 'string') return SCALAR_LENGTH + ESCAPE_LENGTH * value.length;
  if (typeof value !== 'object' || value === null)
    return value === null || typeof value === 'boolean' || Number.isFinite(value) ? SCALAR_LENGTH : Infinity;
  if (depth < 1) return Infinity;
  let bytes = SCALAR_LENGTH;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && bytes < Infinity; index++)
      bytes += bound(value[index], depth - 1, left);
  } else if (isBare(value)) {
    for (const key in value) {
      bytes += ESCAPE_LENGTH * key.length + bound(value[key], depth - 1, left);
      if (bytes === Infinity) break;
    }
  } else return Infinity;
  return bytes;
}

function isBare(value: object): value is Record<string, unknown> {
  return Object.getPrototypeOf(value) === Object.prototype;
}

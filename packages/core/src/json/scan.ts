import { type Diagnostic, fail, type Result, succeed } from '../diagnostics/result.js';
import { type Limits, limitExceeded } from '../limits.js';
import type { JsonValue } from './value.js';

const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c];

/** The index after the JSON string that opens at `start`, or the end of the text if it never closes. */
export function stringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
  return text.length;
}

/** How far a scan of JSON text got. */
export interface Extent {
  /** Where the last open bracket closes, or where the text ends or passes a bound. */
  end: number;
  /** About as many as `JSON.parse` would make: one for each opening bracket and comma. */
  values: number;
  /** The brackets that are open at `end`. */
  depth: number;
}

/**
 * Scans the list or object at `start` without building it. It does not check the syntax. To go on in a value
 * that spans texts, pass the brackets that are `open`.
 */
export function measureJson(
  text: string,
  start: number,
  maxDepth = Infinity,
  maxValues = Infinity,
  open = 0,
): Extent {
  let [depth, values] = [open, 0];
  for (let index = start; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      index = stringEnd(text, index) - 1;
    } else if (code === 0x7d || code === 0x5d) {
      if (--depth <= 0) return { end: index + 1, values, depth };
    } else if (code === COMMA || code === 0x7b || code === 0x5b) {
      if (code !== COMMA) depth++;
      if (++values > maxValues || depth > maxDepth) return { end: index, values, depth };
    }
  }
  return { end: text.length, values, depth };
}

/**
 * The value of a JSON text, or `undefined` if it has none. It fails only for a limit, and does so before the
 * values could fill the heap.
 */
export function parseJson(
  text: string,
  limits: Pick<Limits, 'maxDepth' | 'maxValues'>,
): Result<unknown, 'limit-exceeded'> {
  const excess = findJsonExcess(text, limits);
  return excess ? fail([excess]) : succeed(tryParseJson(text));
}

function findJsonExcess(
  text: string,
  limits: Pick<Limits, 'maxDepth' | 'maxValues'>,
): Diagnostic<'limit-exceeded'> | undefined {
  if (text.length <= limits.maxValues) return undefined;
  const { values, depth } = measureJson(text, 0, limits.maxDepth, limits.maxValues);
  if (depth > limits.maxDepth) return limitExceeded('Nesting', 'maxDepth', limits);
  return values > limits.maxValues ? limitExceeded('The number of values', 'maxValues', limits) : undefined;
}

/** The value of a JSON text that has been measured, or `undefined` if it has none. */
export function tryParseJson(text: string): JsonValue | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined; // The cause quotes the text, which may hold a Secret.
  }
}

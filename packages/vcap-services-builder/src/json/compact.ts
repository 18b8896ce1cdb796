import type { Result } from '@pureplane/core';
import {
  fail,
  limitExceeded,
  stringEnd,
  succeed,
  tryParseJson,
  unicodeEscape,
} from '@pureplane/core/internal';
import type { Budget } from '../limits.js';
import { COLON, COMMA, isClosing, isOpening, isSpace, QUOTE, startsNumber, wordEnd } from './tokens.js';

/** Matches the code units that UTF-8 cannot encode. */
export const LONE_SURROGATES = /\p{Cs}/gu;

/** Valid JSON without whitespace between its tokens. Everything else is as it was written. */
export interface CompactJson {
  text: string;
  /** It holds a number that Go refuses and JavaScript reads as `Infinity`. */
  overflows: boolean;
  /** It holds an integer that a double may not hold exactly. */
  hasBigInteger: boolean;
}

/** Validates and compacts a JSON text. The value is `undefined` if the text is not JSON. */
export function compactJson(text: string, budget: Budget): Result<CompactJson | undefined, 'limit-exceeded'> {
  const { limits } = budget;
  const oversize = budget.spendText(text) ?? budget.spend(0, 1);
  if (oversize) return fail([oversize]);
  const json: CompactJson = { text: '', overflows: false, hasBigInteger: false };
  let [depth, keptFrom] = [0, 0];
  // This pass comes before validation, so that JSON.parse never builds more than the limits allow.
  for (let index = 0; index < text.length; ) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      index = stringEnd(text, index);
    } else if (isSpace(code)) {
      json.text += text.slice(keptFrom, index);
      while (isSpace(text.charCodeAt(index))) index++;
      keptFrom = index;
    } else if (code === COLON || code === COMMA || isOpening(code) || isClosing(code)) {
      if (isOpening(code)) depth++;
      else if (isClosing(code)) depth--;
      if (depth > limits.maxDepth) return fail([limitExceeded('Nesting', 'maxDepth', limits)]);
      const excess = (code === COMMA || isOpening(code)) && budget.spend(0, 1);
      if (excess) return fail([excess]);
      if (depth < 0) return succeed(undefined);
      index++;
    } else {
      const end = wordEnd(text, index);
      if (startsNumber(code)) inspectNumber(text.slice(index, end), json);
      index = end;
    }
  }
  if (tryParseJson(text) === undefined) return succeed(undefined);
  // Left raw, a lone surrogate would turn into U+FFFD on its way into a Secret.
  json.text = (json.text + text.slice(keptFrom)).replace(LONE_SURROGATES, unicodeEscape);
  return succeed(json);
}

function inspectNumber(token: string, json: CompactJson): void {
  const magnitude = Math.abs(Number(token));
  if (magnitude === Number.POSITIVE_INFINITY) json.overflows = true;
  else if (magnitude > Number.MAX_SAFE_INTEGER && !/[.eE]/.test(token)) json.hasBigInteger = true;
}

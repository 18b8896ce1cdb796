import type { Position } from '@pureplane/core';
import { stringEnd, tryParseJson } from '@pureplane/core/internal';
import { isSpace, QUOTE } from './tokens.js';

/** What is usually wrong with a text that is not JSON. */
export const JSON_HINT = 'JSON has no comments, trailing commas, code fences or bare words.';

const WORD = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/**
 * Where the JSON value at `start` of a text first goes wrong: at a token, or at the end of an unfinished text.
 * `JSON.parse` places only some errors, and its messages quote the text, which holds secrets.
 */
export function locateSyntaxError(text: string, start = 0): Position {
  const closers: string[] = [];
  /** What may come next: `v` is a value, `k` is a key, and punctuation stands for itself. */
  let expected = 'v';
  let index = start;
  for (;;) {
    while (isSpace(text.charCodeAt(index))) index++;
    const mark = text[index] ?? ' ';
    let end = index + 1;
    const afterValue = (): string => (closers.length > 0 ? `,${closers.at(-1)}` : '');
    if ('{['.includes(mark) && expected.includes('v')) {
      closers.push(mark === '{' ? '}' : ']');
      expected = mark === '{' ? 'k}' : 'v]';
    } else if ('}],:'.includes(mark) && expected.includes(mark)) {
      if ('}]'.includes(mark)) closers.pop();
      expected = '}]'.includes(mark) ? afterValue() : mark === ',' && closers.at(-1) === '}' ? 'k' : 'v';
    } else {
      const isKey = expected.includes('k') && mark === '"';
      end = isKey || expected.includes('v') ? scalarEnd(text, index) : index;
      if (end === index) break;
      expected = isKey ? ':' : afterValue();
    }
    index = end;
  }
  const lineStart = index === 0 ? 0 : text.lastIndexOf('\n', index - 1) + 1;
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < index; at = text.indexOf('\n', at + 1)) line++;
  return { line, column: index - lineStart + 1 };
}

/** The index after the string, number or keyword at `start`, or `start` if there is no valid one. */
function scalarEnd(text: string, start: number): number {
  if (text.charCodeAt(start) === QUOTE) {
    const end = stringEnd(text, start);
    return tryParseJson(text.slice(start, end)) === undefined ? start : end;
  }
  WORD.lastIndex = start;
  return WORD.test(text) ? WORD.lastIndex : start;
}

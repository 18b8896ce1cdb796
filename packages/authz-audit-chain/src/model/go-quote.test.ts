import { expect, it } from 'vitest';
import { goQuote } from './go-quote.js';

it.each([
  ["plain <it's> é 例 🙂", `"plain <it's> é 例 🙂"`],
  ['a"b\\c', '"a\\"b\\\\c"'],
  ['\x07\b\f\n\r\t\v', '"\\a\\b\\f\\n\\r\\t\\v"'],
  ['\0\x1b\x7f', '"\\x00\\x1b\\x7f"'],
  ['\u0085\u00a0\u00ad\u200b\u2028', '"\\u0085\\u00a0\\u00ad\\u200b\\u2028"'],
  ['\u{e0001}', '"\\U000e0001"'],
  ['\ud800', '"\ufffd"'],
])('quotes %j as Go does', (text, quoted) => {
  expect(goQuote(text)).toBe(quoted);
});

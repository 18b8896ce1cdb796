import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatGoDuration, parseGoDuration, parseSchemaDuration } from './duration.js';

it.each([
  ['300s', '5m0s'],
  ['1.5h', '1h30m0s'],
  ['48h', '48h0m0s'],
  ['2500ms', '2.5s'],
  ['.5s', '500ms'],
  ['1500ns', '1.5µs'],
  ['-0', '0s'],
  ['-61s', '-1m1s'],
])('Go writes %s as %s', (text, canonical) => {
  expect(formatGoDuration(parseGoDuration(text))).toBe(canonical);
});

it('reads back every duration that it writes', () => {
  fc.assert(
    fc.property(
      fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
      (value) => parseGoDuration(formatGoDuration(value)) === value,
    ),
  );
});

it.each(['1d', '2 DAYS', '5 mins', '1 wk', 'P1D', '2562048h'])(
  '%s satisfies the schema, but not Go',
  (text) => {
    expect([parseSchemaDuration(text) > 0n, parseGoDuration(text)]).toEqual([true, undefined]);
  },
);

it.each(['', '300', '1y', '1 hrs', '.s', '99999999999999999999d'])('"%s" is no duration', (text) => {
  expect(parseSchemaDuration(text)).toBeUndefined();
});

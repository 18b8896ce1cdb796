import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DEFAULT_LIMITS } from '../limits.js';
import { boundJsonBytes, jsonBytes } from './size.js';
import { toJson } from './to-json.js';

const anyJson = fc.json({ stringUnit: 'binary' }).map((text) => JSON.parse(text));

it('counts the bytes of JSON, and never bounds them too low', () => {
  fc.assert(
    fc.property(anyJson, (value) => {
      expect(jsonBytes(value)).toBe(new TextEncoder().encode(JSON.stringify(value)).length);
      expect(boundJsonBytes(value)).toBeGreaterThanOrEqual(jsonBytes(value));
    }),
  );
});

it('gives a bound exactly where a copy would be within the limits', () => {
  fc.assert(
    fc.property(anyJson, fc.nat(3), fc.nat(8), (value, maxDepth, maxValues) => {
      const limits = { ...DEFAULT_LIMITS, maxDepth, maxValues };
      expect(boundJsonBytes(value, limits) < Infinity).toBe(toJson(value, limits).ok);
    }),
  );
});

it.each([[new Date(0)], [new Map()], [undefined], [Number.NaN], [new (class Pod {})()], [new Array(1)]])(
  'gives no bound for %o, which a copy would change or refuse',
  (member) => {
    expect(boundJsonBytes({ member })).toBe(Infinity);
  },
);

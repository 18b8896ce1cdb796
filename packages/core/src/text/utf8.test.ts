import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compareUtf8, decodeBase64, decodeUtf8, encodeBase64, utf8Length } from './utf8.js';

const text = fc.string({ unit: fc.constantFrom(...'aZé\ufeff\uffff😀😁') });

it('measures, orders and encodes text as its bytes', () => {
  fc.assert(
    fc.property(text, text, (a, b) => {
      expect(utf8Length(a)).toBe(Buffer.byteLength(a));
      expect(Math.sign(compareUtf8(a, b))).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
      expect(encodeBase64(a)).toBe(Buffer.from(a).toString('base64'));
      expect(decodeUtf8(decodeBase64(`${encodeBase64(a)}\n`))).toBe(a);
    }),
  );
});

it('refuses bytes and base64 that are malformed', () => {
  expect([decodeUtf8(Uint8Array.of(0xe2, 0x82)), decodeBase64('YQ'), decodeBase64('!!!!')]).toEqual(
    Array(3).fill(undefined),
  );
});

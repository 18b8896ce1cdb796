import fc from 'fast-check';
import { expect, it } from 'vitest';
import { encodeBytesLikeGo } from './binary.js';

it('writes one escape for each bad byte, and keeps a byte order mark', () => {
  expect(encodeBytesLikeGo(Uint8Array.of(0xef, 0xbb, 0xbf, 0xe2, 0x82, 0x41, 0x26))).toBe(
    '"\ufeff\\ufffd\\ufffdA\\u0026"',
  );
});

it('agrees with TextDecoder but for the number of replacements', () => {
  const byte = fc.constantFrom(
    0x41,
    0x80,
    0x8f,
    0x90,
    0x9f,
    0xa0,
    0xbf,
    0xc1,
    0xc2,
    0xe0,
    0xe1,
    0xed,
    0xf0,
    0xf4,
    0xf5,
  );
  const squeeze = (text) => text.replace(/\ufffd+/g, '\ufffd');
  fc.assert(
    fc.property(fc.array(byte, { maxLength: 40, size: 'max' }), (list) => {
      const bytes = Uint8Array.from(list);
      expect(squeeze(JSON.parse(encodeBytesLikeGo(bytes)))).toBe(squeeze(new TextDecoder().decode(bytes)));
    }),
  );
});

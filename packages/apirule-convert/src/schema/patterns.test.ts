import fc from 'fast-check';
import { expect, it } from 'vitest';
import * as patterns from './patterns.js';

const piece = fc.constantFrom(...'aaab0A-_../[*%\\\n é', '/a', '.co', '*.', '/{*}', '/{**}', '%2F');

it.each(Object.entries(patterns))('%s tests what its source says', (_, { source, test }) => {
  // On text this short, JavaScript's engine gives RE2's answers.
  const regex = new RegExp(source);
  const long = ['a', 'a/a', 'a.co'].flatMap((text) =>
    [62, 63].flatMap((length) => ['a'.repeat(length) + text, text + 'a'.repeat(length)]),
  );
  expect(long.filter(test)).toEqual(long.filter((text) => regex.test(text)));
  fc.assert(
    fc.property(fc.array(fc.array(piece, { maxLength: 5 }), { minLength: 50 }), (samples) => {
      const texts = samples.map((pieces) => pieces.join(''));
      expect(texts.filter(test)).toEqual(texts.filter((text) => regex.test(text)));
    }),
  );
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compileRegex, regexPattern } from './pattern.js';

const textOf = (units, maxLength) =>
  fc.array(fc.constantFrom(...units), { maxLength }).map((parts) => parts.join(''));
const SYNTAX = [
  'a',
  'a',
  'b',
  '/',
  '^',
  '|',
  '?',
  '*',
  '{0}',
  '(a|b)',
  '(?i)',
  '[(]',
  '[]|]',
  '\\(',
  '\\Q(\\E',
  '.',
];

it('ruling a text out by its start never changes what RE2 answers', () => {
  const texts = fc.array(textOf(['a', 'b', 'A', '/', '('], 3), { minLength: 50, maxLength: 50 });
  fc.assert(
    fc.property(fc.array(textOf(SYNTAX, 5), { minLength: 10 }), texts, (regexes, samples) => {
      for (const regex of regexes.filter(compileRegex)) {
        const [program, { test }] = [compileRegex(regex), regexPattern(regex)];
        expect(samples.filter(test), regex).toEqual(samples.filter((text) => program.testExact(text)));
      }
    }),
  );
});

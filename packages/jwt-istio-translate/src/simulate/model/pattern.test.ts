import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compileRegex, globPattern, regexPattern } from './pattern.js';
import { estimateInstructions } from './program-size.js';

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

it('the estimate of a program is never below its size', () => {
  const regexes = fc.array(
    textOf([...SYNTAX, '(', ')', '(?:', '\\Q\\E', '+', '{3}', '{2,9}', '{4,}', '$', '[[:alpha:]]'], 9),
    { minLength: 50 },
  );
  fc.assert(
    fc.property(regexes, (some) => {
      for (const regex of some)
        expect(estimateInstructions(regex), regex).toBeGreaterThanOrEqual(
          compileRegex(regex)?.programSize() ?? 0,
        );
    }),
  );
});

it('a glob takes the texts that its expression does', () => {
  const texts = fc.array(textOf(['a', 'b', '.', '\n'], 5), { minLength: 50 });
  fc.assert(
    fc.property(textOf(['a', 'b', '.', '*'], 5), texts, (glob, samples) => {
      const { regex, test } = globPattern(glob.split('*'), glob);
      expect(samples.filter(test)).toEqual(samples.filter(regexPattern(regex).test));
    }),
  );
});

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

import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, it } from 'vitest';
import { REGEX_PIECES } from '../../test/regex-pieces.js';
import { findRegexFault } from './re2-syntax.js';

function compiles(regex) {
  try {
    return Boolean(RE2JS.compile(regex));
  } catch {
    return false;
  }
}

it('refuses exactly what RE2 does', () => {
  const regexes = fc
    .array(fc.constantFrom(...REGEX_PIECES), { maxLength: 7 })
    .map((pieces) => pieces.join(''));
  const { numRuns, seed } = fc.readConfigureGlobal();
  const wrong = fc
    .sample(regexes, { seed, numRuns: numRuns * 100 })
    .filter((regex) => compiles(regex) !== (findRegexFault(regex) === undefined));
  expect(wrong).toEqual([]);
});

it.each([
  ['/(?!docs/).*', 'look-around'],
  ['/(a)\\1', 'back-reference'],
  ['*', 'nothing before it'],
  ['/a++', 'possessive'],
  ['(a{40}){40}', 'above 1000'],
  ['/v(1', 'not closed'],
  [`/${'a'.repeat(1024)}`, 'longer than 1024'],
])('says what is wrong with %s', (regex, fault) => {
  expect(findRegexFault(regex)).toContain(fault);
});

import { isGlob, literalStartOf, relateStarts } from '@pureplane/apirule-convert/internal';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, it } from 'vitest';
import { pathPattern } from '../../simulate/model/pattern.js';
import { pathCovers, pathsOverlap, readPolicyPath } from './policy-path.js';
import { toPolicyPaths } from './regex-path.js';

const texts = [0, 1, 2, 3, 4].flatMap((length) =>
  Array.from({ length }).reduce((all) => all.flatMap((text) => [...'ab/'].map((next) => text + next)), ['/']),
);
const piece = fc.constantFrom(
  'a',
  'b',
  '/',
  '\\/',
  '.*',
  '?',
  '(a|b)',
  '(/.*)',
  '(?:ab)',
  '|/a',
  '$',
  '+',
  '[ab]',
  'a{0}',
);
const regex = fc
  .array(piece, { maxLength: 4 })
  .map((pieces) => `/${pieces.join('')}`)
  .filter((source) => !isGlob(source) && !/[?*+}][?+]/.test(source));
const matching = (source) => texts.filter((text) => RE2JS.matches(source, text));
const inPolicy = (paths) => {
  const patterns = paths.map(pathPattern);
  return texts.filter((text) => patterns.some(({ test }) => test(text)));
};

it.each([
  ['/api/.*', ['/api/*']],
  ['/api(/.*)?', ['/api', '/api/*']],
  ['/(a|b)/c', ['/a/c', '/b/c']],
  ['/.*\\.js', ['*.js']],
  ['/api/*', ['/api/*']],
  ['/a/.*/b', undefined],
  ['/a/.+', undefined],
  ['/a\\*', undefined],
  [`/${'(a|b)'.repeat(6)}`, undefined],
])('%s is %j in a policy', (source, paths) => {
  expect(toPolicyPaths(source)).toEqual(paths);
});

it("a policy's paths match what RE2 does", () => {
  fc.assert(
    fc.property(regex.filter(toPolicyPaths), (source) => {
      expect(inPolicy(toPolicyPaths(source))).toEqual(matching(source));
    }),
  );
});

it('expressions that are said not to overlap share no path', () => {
  fc.assert(
    fc.property(regex, regex, (a, b) => {
      const shared = matching(a).filter((text) => RE2JS.matches(b, text));
      expect(relateStarts([a, b].map(literalStartOf))(0, 1) || shared.length === 0).toBe(true);
    }),
  );
});

it('overlap and cover agree with matching', () => {
  const paths = ['/*', '/', '/a', '/ab', '/a*', '/ab*', '/b*', '*a', '*ba', '*b'];
  for (const [a, b] of paths.flatMap((first) => paths.map((second) => [first, second]))) {
    const [outer, inner] = [inPolicy([a]), inPolicy([b])];
    const read = [a, b].map(readPolicyPath);
    expect([a, b, pathsOverlap(...read), pathCovers(...read)]).toEqual([
      a,
      b,
      inner.some((text) => outer.includes(text)),
      inner.every((text) => outer.includes(text)),
    ]);
  }
});

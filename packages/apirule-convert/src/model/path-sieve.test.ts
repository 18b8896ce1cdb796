import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pathTemplate } from '../../test/arbitraries.js';
import { PathSieve } from './path-sieve.js';
import { parsePathTemplate, templatesOverlap } from './path-template.js';

it('keeps every earlier template that shares a path', () => {
  const property = fc.property(fc.array(pathTemplate, { minLength: 8 }), (paths) => {
    const templates = paths.map(parsePathTemplate);
    const sieve = new PathSieve(templates);
    for (const [index, template] of templates.entries()) {
      const overlapping = [...templates.keys()].filter(
        (other) => other < index && templatesOverlap(templates[other], template),
      );
      expect(sieve.before(index)).toEqual(expect.arrayContaining(overlapping));
    }
  });
  fc.assert(property);
});

it('rules out templates that differ only at their far end', () => {
  const templates = ['/{**}/a/a/1', '/{**}/a/a/2', '/b/{**}', '/b/a/a/2'].map(parsePathTemplate);
  expect(new PathSieve(templates).before(3)).toEqual([1, 2]);
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { allPaths, matchesTemplate, pathTemplate } from '../../test/arbitraries.js';
import { parsePathTemplate, templateCovers, templatesOverlap } from './path-template.js';

const paths = allPaths(['a', 'b', 'c', ''], 5);

it('compares templates as trying every path does', () => {
  fc.assert(
    fc.property(pathTemplate, pathTemplate, (outer, inner) => {
      const inBoth = paths
        .filter((path) => matchesTemplate(inner, path))
        .map((path) => matchesTemplate(outer, path));
      const shapes = [outer, inner].map(parsePathTemplate);
      expect([templateCovers(...shapes), templatesOverlap(...shapes)]).toEqual([
        inBoth.every(Boolean),
        inBoth.some(Boolean),
      ]);
    }),
  );
});

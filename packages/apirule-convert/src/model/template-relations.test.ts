import fc from 'fast-check';
import { expect, it } from 'vitest';
import { literalStartOf, relateStarts } from './literal-start.js';
import {
  findMisplacedOperator,
  parsePathTemplate,
  templateCovers,
  templatesOverlap,
} from './path-template.js';
import {
  FEW,
  relateAsUpstream,
  relateTemplates,
  shadows,
  upstreamHides,
  upstreamSegments,
} from './template-relations.js';

const listOf = (...pieces) =>
  fc.noBias(
    fc.array(
      fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join('')),
      // Past 32, a set of rules takes a second word.
      { minLength: FEW + 1, maxLength: 40, size: 'max' },
    ),
  );
const paths = listOf('/a', '/a', '/b', '/', '/{*}', '/{**}');
const matrixOf = (items, holds) =>
  items.map((a, i) => items.map((b, j) => Number(holds(i, j, a, b))).join(''));

it('says of a list of templates what it says of each two', () => {
  const property = fc.property(paths, (texts) => {
    const templates = texts.map(parsePathTemplate);
    const table = relateTemplates(templates);
    expect(matrixOf(templates, table.overlap)).toEqual(
      matrixOf(templates, (_i, _j, a, b) => templatesOverlap(a, b)),
    );
    for (const [name, ofPair] of [
      ['covers', templateCovers],
      ['shadows', shadows],
    ]) {
      expect(matrixOf(templates, (i, j, a) => !findMisplacedOperator(a) && table[name](i, j))).toEqual(
        matrixOf(templates, (_i, _j, a, b) => !findMisplacedOperator(a) && ofPair(a, b)),
      );
    }
  });
  fc.assert(property);
});

it('says of a list what upstream says of each two', () => {
  const property = fc.property(paths, (texts) => {
    const templates = texts.map(upstreamSegments);
    expect(matrixOf(templates, relateAsUpstream(templates))).toEqual(
      matrixOf(templates, (_i, _j, a, b) => upstreamHides(a, b)),
    );
  });
  fc.assert(property);
});

it('says of a list of expressions what it says of each two', () => {
  const property = fc.property(listOf('/', 'a', 'b', '.*'), (texts) => {
    const starts = texts.map(literalStartOf);
    expect(matrixOf(starts, relateStarts(starts))).toEqual(
      matrixOf(starts, (_i, _j, a, b) => relateStarts([a, b])(0, 1)),
    );
  });
  fc.assert(property);
});

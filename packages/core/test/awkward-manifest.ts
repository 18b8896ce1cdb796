import fc from 'fast-check';

const pieces = [
  ...'0189._-+:exob#&*!|>\'"%@`,[]{}?~=\\ \n\r\t\0\u007f\u0085\u00a0\u2028\ufeff例😀',
  ...['yes', 'n', 'null', '<<', '---', '...', '.inf', '__proto__', '2001-01-01', 'text', ': ', ' #'],
];

/** Text made of what YAML gives a meaning to. */
export const awkwardText = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 5 });

const scalar = fc.oneof(awkwardText, awkwardText, fc.constantFrom(null, true, 0, -7, 1.5, 1e-7));

/** A manifest whose keys and values are hard to write as YAML. */
export const awkwardManifest = fc
  .dictionary(awkwardText, fc.oneof(scalar, fc.array(scalar), fc.dictionary(awkwardText, scalar)))
  .map((spec) => ({ apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'a' }, spec }));

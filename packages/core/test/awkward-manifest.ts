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

const syntax = [
  'a',
  'b c',
  'y',
  '1.0',
  '~',
  ': ',
  ':',
  '- ',
  '-',
  ' ',
  ' #c',
  '[',
  ']',
  '{',
  '}',
  ', ',
  '"',
  "'",
  '\\',
  '|',
  '>',
  '|-',
  '>+',
  '|2',
  'é',
  '__proto__',
];
const line = fc.tuple(
  fc.constantFrom('', '', '', ' ', '  ', '    '),
  fc.constantFrom('', 'k: ', 'l: ', 'm:', '- ', '- k: '),
  fc.string({ unit: fc.constantFrom(...syntax), maxLength: 3 }),
);

/** A few lines of YAML under the key `root`, laid out at random. Most are not valid. */
export const awkwardLayout = fc
  .array(line, { minLength: 1, maxLength: 4 })
  .map((lines) => `root:\n${lines.map((parts) => `  ${parts.join('')}\n`).join('')}`);

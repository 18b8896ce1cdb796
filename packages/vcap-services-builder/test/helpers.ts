import fc from 'fast-check';

export const findings = ({ diagnostics }) =>
  diagnostics.map(({ severity, code, path }) => [severity, code, ...path].join(' '));

const NUMBERS = ['9007199254740993', '1.0', '-0', '1E+3', '0.10', '12345678901234567890123', '1e-400'];
const KEYS = [
  '__proto__',
  'constructor',
  'type',
  'provider',
  'credentials',
  '10',
  '9',
  'a"b\\',
  '',
  '\u{1f511}',
  '\uffff',
];

const { object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...NUMBERS, 'null', 'true', '"\\u0041\\/"', '" , ] } \\\\"', '"\\ud800"'),
    fc.string({ unit: 'binary', maxLength: 5 }).map((text) => JSON.stringify(text)),
    fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items.join(',')}]`),
    tie('object'),
  ),
  object: fc
    .uniqueArray(fc.tuple(fc.constantFrom(...KEYS), tie('value')), { maxLength: 4, selector: ([key]) => key })
    .map((members) => `{${members.map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(',')}}`),
}));

/** Compact credentials that a round trip through JavaScript values would change. */
export const awkwardCredentials = object;

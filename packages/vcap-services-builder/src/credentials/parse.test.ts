import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { awkwardCredentials, findings } from '../../test/helpers.js';
import { parseCredentials } from './parse.js';

describe('text', () => {
  it('drops the whitespace between tokens, and nothing else', () => {
    expect(unwrap(parseCredentials(' {\r\n\t"b" : [ 1.0 , "x y\\"" ], "1": -0 } '))).toBe(
      '{"b":[1.0,"x y\\""],"1":-0}',
    );
  });

  it('agrees with JSON.parse on damaged documents', () => {
    const piece = fc.constantFrom(
      '',
      ' ',
      '"',
      '\\',
      ',',
      ':',
      '{',
      '}',
      '[',
      ']',
      '-',
      '0',
      'e',
      '.',
      '\n',
      '\ufeff',
      '\ud800',
    );
    fc.assert(
      fc.property(
        awkwardCredentials,
        fc.nat(),
        fc.nat(2),
        piece,
        fc.constantFrom('exact', 'sorted'),
        (json, at, cut, insert, encoding) => {
          const index = at % json.length;
          const text = json.slice(0, index) + insert + json.slice(index + cut);
          const result = parseCredentials(text, { encoding });
          let expected: unknown;
          try {
            expected = JSON.parse(text);
          } catch {
            expected = undefined;
          }
          expect(result.ok ? JSON.parse(result.value) : undefined).toEqual(expected);
        },
      ),
    );
  });

  it.each(['', '[]', '"x"', '{"a":1 2}', '{"a":"hunter2', '{} {}', '\ufeff{}'])(
    'refuses %j without quoting it',
    (text) => {
      const result = parseCredentials(text);
      expect(findings(result)).toEqual(['error credentials-invalid']);
      expect(JSON.stringify(result)).not.toContain('hunter2');
    },
  );

  it('escapes a lone surrogate, which UTF-8 would lose', () => {
    expect(unwrap(parseCredentials('{"a":"\ud800"}'))).toBe('{"a":"\\ud800"}');
  });
});

describe('values', () => {
  it('writes what JSON.stringify writes', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const credentials = JSON.parse(JSON.stringify({ value }));
        expect(unwrap(parseCredentials(credentials))).toBe(JSON.stringify(credentials));
      }),
    );
  });

  it('names every value that JSON cannot hold', () => {
    const credentials = {
      a: undefined,
      b: [1, Number.NaN],
      c: 1n,
      d: new Date(0),
      e: new Map(),
      f() {},
      g: {},
    };
    credentials.g.back = credentials;
    const paths = ['a', 'b 1', 'c', 'd', 'e', 'f', 'g back'];
    expect(findings(parseCredentials(credentials))).toEqual(
      paths.map((path) => `error credentials-invalid ${path}`),
    );
  });
});

describe("Korifi's encoding", () => {
  it.each([
    ['{"\u{1f511}":1,"\uffff":2,"a":3,"a":4}', '{"a":4,"\uffff":2,"\u{1f511}":1}'],
    ['{"a":[-0.0,1e-400,1e21,1E3]}', '{"a":[-0,0,1e+21,1000]}'],
    ['{"a":"\\ud800\\/\\u007f\\b\\u0001\u2029"}', '{"a":"\ufffd/\u007f\\b\\u0001\\u2029"}'],
  ])('writes %s as Go does', (text, expected) => {
    expect(unwrap(parseCredentials(text, { encoding: 'korifi' }))).toBe(expected);
  });

  it('says what it does to numbers', () => {
    expect(findings(parseCredentials('{"a":1.0}', { encoding: 'korifi' }))).toEqual([
      'warning number-rounded',
    ]);
    expect(findings(parseCredentials('{"a":1e999}', { encoding: 'korifi' }))).toEqual([
      'error number-out-of-range',
    ]);
    expect(findings(parseCredentials('{"a":1e999}'))).toEqual(['warning number-out-of-range']);
  });
});

describe('limits', () => {
  it.each([
    ['maxDepth', { a: [[[]]] }],
    ['maxValues', { a: [1, 2, 3] }],
    ['maxInputBytes', { a: 'long' }],
  ])('%s refuses by name, in a text and in a value', (limit, value) => {
    for (const credentials of [value, JSON.stringify(value)]) {
      const { diagnostics } = parseCredentials(credentials, { limits: { [limit]: 3 } });
      expect(diagnostics).toMatchObject([
        { code: 'limit-exceeded', message: expect.stringContaining(limit) },
      ]);
    }
  });

  it('does not recurse over a text', () => {
    const text = `{"a":${'['.repeat(9000)}${']'.repeat(9000)}}`;
    expect(unwrap(parseCredentials(text, { encoding: 'korifi', limits: { maxDepth: 10_000 } }))).toBe(text);
  });
});

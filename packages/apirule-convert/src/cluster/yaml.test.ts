import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseDocument, stringify } from 'yaml';
import { readYaml } from './yaml.js';

const MESH = `# Istio's mesh configuration
---
accessLogFormat: |
  [%START_TIME%] "%REQ(:METHOD)%" # {
defaultConfig: {discoveryAddress: 'istiod.istio-system.svc:15012', tracing: ~, ids: [1, "2",]}
extensionProviders:
- name: oauth2-proxy # A comment
  envoyExtAuthzHttp:
    includeRequestHeadersInCheck:
      - authorization
    port: "4180"
-   "name":
      otel
    note: runs over
      two lines
trustDomain: cluster.local
`;

/** The reader keeps no exact white space inside a text, and no difference between null and an empty text. */
const loosely = (value) =>
  JSON.parse(
    JSON.stringify(value, (_, node) =>
      node === null || typeof node === 'string'
        ? (node ?? '').replace(/\s+/g, '').replace(/^(~|null)$/, '')
        : node,
    ),
  );

function reference(text) {
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });
  return document.errors.length + document.warnings.length > 0 ? undefined : loosely(document.toJS());
}

it.each([MESH, MESH.replaceAll('\n', '\r\n'), `\uFEFF${MESH}---\nsecond: document`])(
  'reads a mesh configuration, case %#',
  (text) => {
    expect(readYaml(text).node).toEqual({
      accessLogFormat: '[%START_TIME%] "%REQ(:METHOD)%" # {\n',
      defaultConfig: { discoveryAddress: 'istiod.istio-system.svc:15012', tracing: null, ids: ['1', '2'] },
      extensionProviders: [
        {
          name: 'oauth2-proxy',
          envoyExtAuthzHttp: { includeRequestHeadersInCheck: ['authorization'], port: '4180' },
        },
        { name: 'otel', note: 'runs over two lines' },
      ],
      trustDomain: 'cluster.local',
    });
  },
);

it.each([
  '[',
  '{a: 1]',
  'a: b: c',
  'a: "b',
  'a:\n\tb: c',
  'a: 1\n b: 2',
  'a: 1\nb',
  'a: - b',
  '- a\nb: c',
  'a: @b',
])('finds %j malformed', (text) => {
  expect([readYaml(text), reference(text)]).toEqual(['malformed', undefined]);
});

it.each(['a: &x 1\nb: *x', 'a: !!str b', '? a\n: b', '<<: {a: b}', '['.repeat(100), '- '.repeat(100)])(
  'declines case %#',
  (text) => {
    expect(readYaml(text)).toBe('unsupported');
  },
);

it('reads what a library writes, in any style', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab -:#,[]{}"\'\\\n|é'), maxLength: 30 });
  const key = fc.oneof(fc.stringMatching(/^[a-c][a-c:. -]{0,4}$/), fc.constant('__proto__'));
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.array(tie('node'), { maxLength: 3 }),
      fc.dictionary(key, tie('node'), { maxKeys: 3 }),
    ),
  }));
  const style = fc.record({
    collectionStyle: fc.constantFrom('block', 'flow'),
    defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE', 'BLOCK_LITERAL'),
    defaultKeyType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE'),
    indent: fc.integer({ min: 2, max: 4 }),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(20, 80),
  });
  fc.assert(
    fc.property(node, style, (value, options) => {
      const written = stringify({ value }, { ...options, aliasDuplicateObjects: false });
      const expected = reference(written);
      fc.pre(expected !== undefined);
      expect(loosely(readYaml(written).node)).toEqual(expected);
    }),
  );
});

it('neither misreads nor rejects an edited text that is still YAML', () => {
  const edit = fc.tuple(fc.nat(MESH.length), fc.nat(2), fc.constantFrom('', ...' \n-:#,[]{}"\'|>a'));
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce(
        (all, [at, cut, added]) => all.slice(0, at) + added + all.slice(at + cut),
        MESH,
      );
      const [read, expected] = [readYaml(text), reference(text)];
      // The library takes an empty key at any indentation. YAML 1.1, which Go reads, has no such key.
      fc.pre(expected !== undefined && read !== 'unsupported' && !/^ *:\s/m.test(text));
      expect(loosely(read.node ?? read)).toEqual(expected);
    }),
  );
});

it.each([' ', 'a ', 'a\n', '# \n', ':', '\\"', '- a\n', '[],'])('takes a megabyte of %j', (piece) => {
  const body = piece.repeat(1_000_000 / piece.length);
  for (const text of [body, `a: b${body}`, `a: "${body}"`, `a: [${body}`, `a: |\n ${body}`])
    expect(() => readYaml(text)).not.toThrow();
});

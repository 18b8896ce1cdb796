import { describe, expect, it } from 'vitest';
import { unwrap } from '../index.js';
import { decodeFile, locateManifests, parseManifests } from './index.js';

const head = 'apiVersion: v1\nkind: Thing\n';
const thing = (name) => ({ apiVersion: 'v1', kind: 'Thing', metadata: { name } });
const yaml = `# two things\n---\n${head}metadata: {name: é}\n---\n\n---\n# nothing\n---\n${head}metadata:\n  name: b # last\n...\n`;
const [a, b] = [thing('é'), thing('b')];
const json = JSON.stringify;
const valueIn = (text) => unwrap(parseManifests(`${head}${text}`))[0].value;
const findings = (input, options?) =>
  parseManifests(input, options).diagnostics.map(({ code, severity, position }) => [
    code,
    severity,
    position?.line,
  ]);

describe('parseManifests', () => {
  it.each([
    ['YAML with comments and empty documents', yaml],
    ['CRLF', yaml.replaceAll('\n', '\r\n')],
    ['a byte order mark in text', `\ufeff${yaml}`],
    ['a byte order mark in bytes', Buffer.from(`\ufeff${yaml}`)],
    ['UTF-16 from PowerShell', Buffer.from(`\ufeff${yaml.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${yaml}`, 'utf16le').swap16()],
    ['UTF-16 without a mark', Buffer.from(yaml, 'utf16le')],
    ['JSON Lines', `${json(a)}\n\n${json(b)}\n`],
    ['joined JSON files with marks and tabs', `\ufeff${json(a, null, '\t')}\n\ufeff${json(b, null, '\t')}`],
    ['JSON documents between dashes', `${json(a)}\n---\n${json(b)}`],
    [
      'flow YAML that starts like JSON',
      `{apiVersion: v1, kind: Thing, metadata: {name: é}}\n---\n${json(b)}`,
    ],
    ['a JSON array', json([a, b])],
    ['a List', json({ apiVersion: 'v1', kind: 'List', items: [a, { kind: 'List', items: [b] }] })],
    [
      'a typed list whose items have no kind',
      json({
        apiVersion: 'v1',
        kind: 'ThingList',
        items: [{ metadata: a.metadata }, { metadata: b.metadata }],
      }),
    ],
  ])('reads %s', (_, input) => {
    expect(parseManifests(input)).toEqual({ ok: true, value: [a, b], diagnostics: [] });
  });

  it.each(['', '# nothing\n', '---\n---\n', 'apiVersion: v1\nkind: List\nitems: []'])(
    'finds nothing in %j',
    (text) => {
      expect(parseManifests(text)).toEqual({ ok: true, value: [], diagnostics: [] });
    },
  );

  it('keeps a custom kind whose name ends in List', () => {
    expect(unwrap(parseManifests('apiVersion: a/v1\nkind: AllowList\nspec: {}'))).toHaveLength(1);
  });

  // The right column is what kubectl 1.34 printed.
  it.each([
    ['[yes, No, on, OFF, y, "yes", yEs]', [true, false, true, false, true, 'yes', 'yEs']],
    ['[0644, 089, 0o17, 0X1f, 0b11, -0x1, 1_000, +1, -0]', [420, 89, 15, 31, 3, -1, 1000, 1, 0]],
    ['[1e3, .5, 1., .1_0, 1e999, 0xFFFFFFFFFFFFFFFFF]', [1000, 0.5, 1, 0.1, '1e999', '0xFFFFFFFFFFFFFFFFF']],
    ['[1:30, 2001-01-01, 1.2.3, =, <<, _1, ~]', ['1:30', '2001-01-01', '1.2.3', '=', '<<', '_1', null]],
    ['[!!str 12, !!float "1", !!binary aGk=, ! 12]', ['12', 1, 'hi', '12']],
    ['{y: 1, 1.50: a}', { true: 1, '1.5': 'a' }],
    ['{<<: [{q: 1}, {q: 2, r: 2}], r: 3}', { q: 1, r: 3 }],
  ])('types %s as kubectl does', (text, value) => {
    expect(valueIn(`value: ${text}`)).toEqual(value);
  });

  it('copies what an alias names', () => {
    const [first, second] = valueIn('value: [&a {list: [1]}, *a]');
    expect(second).toEqual({ list: [1] });
    expect(second.list).not.toBe(first.list);
  });

  it('keeps __proto__ as a key', () => {
    expect(json(valueIn('base: &b {__proto__: {a: 1}}\nvalue: {<<: *b}'))).toBe('{"__proto__":{"a":1}}');
  });

  it.each([
    ['value: {k: 1, k: 2}', { k: 2 }, 'key-overridden'],
    ['value: {k: 5, <<: {k: 1}}', { k: 1 }, 'key-overridden'],
    ['value: !hunter2', '', 'tag-ignored'],
    ['value: 9007199254740993', 9007199254740992, 'number-rounded'],
    ['metadata: {labels: {version: 1}}', undefined, 'metadata-invalid'],
  ])('warns of %s', (text, value, code) => {
    expect(valueIn(text)).toEqual(value);
    expect(findings(`${head}${text}`)).toEqual([[code, 'warning', 3]]);
  });

  it.each([
    'password: "hunter2',
    'password: "hunter2\\q"',
    'password: *hunter2',
    'password: @hunter2',
    'password: hunter2: x',
    'password: |hunter2',
    'password: !!int hunter2',
    'password: {{ hunter2 }}',
    'password: &hunter2 [*hunter2]',
    '\tpassword: hunter2',
  ])('places the error in %j without quoting it', (line) => {
    const result = parseManifests(`${head}stringData:\n${line.startsWith('\t') ? '' : '  '}${line}`);
    expect(result).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'syntax-invalid', position: { line: 4 } }],
    });
    expect(result.diagnostics[0].message).toMatch(/line 4, column \d+/);
    expect(json(result)).not.toContain('hunter2');
  });

  it('places an error in JSON Lines, and reports each bad document', () => {
    expect(findings(`${json(a)}\n{"kind": "Secret" "data": 1}\n${json(b)}`)).toEqual([
      ['syntax-invalid', 'error', 2],
    ]);
    expect(findings('just text\n---\nkind: Thing\n---\na: .inf')).toEqual([
      ['object-invalid', 'error', 1],
      ['object-invalid', 'error', 3],
      ['syntax-invalid', 'error', 5],
    ]);
  });

  it('refuses bytes that are not UTF-8', () => {
    expect(findings(Buffer.from(`${head}name: é`, 'latin1'))).toEqual([['encoding-invalid', 'error', 3]]);
  });

  const bomb = Array.from(
    { length: 12 },
    (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`,
  ).join('\n');
  it.each([
    ['maxAliasValues', `${head}a0: &a0 x\n${bomb}`, {}],
    ['maxAliasValues', `${head}a: &a ${'x'.repeat(100_000)}\nb: [${Array(100).fill('*a')}]`, {}],
    ['maxDepth', `${head}a: ${'['.repeat(100_000)}`, {}],
    ['maxDepth', `${head}a:\n${'- '.repeat(100_000)}`, {}],
    ['maxDepth', '{"a":'.repeat(100_000), {}],
    ['maxFileValues', yaml, { maxFileValues: 5 }],
    ['maxFileValues', '[{},{},{},{}]', { maxFileValues: 5 }],
    ['maxInputBytes', 'é'.repeat(6), { maxInputBytes: 10 }],
    ['maxObjects', yaml, { maxObjects: 1 }],
    ['maxYamlTokens', yaml, { maxYamlTokens: 10 }],
  ])('names the limit %s', (name, text, limits) => {
    const { ok, diagnostics } = parseManifests(text, { limits });
    expect([ok, diagnostics.map(({ code }) => code)]).toEqual([false, ['limit-exceeded']]);
    expect(diagnostics[0].message).toContain(name);
  });
});

describe('locateManifests', () => {
  it('finds a field, or the nearest parent of an absent one', () => {
    const [, manifest] = unwrap(locateManifests(`${head}---\n${head}spec:\n  rules:\n  - a: 1\n  - b: 2\n`));
    expect(manifest.locate()).toEqual({ line: 4, column: 1 });
    expect(manifest.locate(['spec', 'rules', 1, 'b'])).toEqual({ line: 9, column: 5 });
    expect(manifest.locate(['spec', 'hosts', 0])).toEqual({ line: 6, column: 1 });
  });

  it('finds a field of a JSON list item', () => {
    const [, manifest] = unwrap(locateManifests(json({ kind: 'List', items: [a, b] }, null, 2)));
    expect(manifest.locate(['metadata', 'name'])).toEqual({ line: 15, column: 9 });
  });
});

it('gives the readable objects of a faulty file with skipInvalid, and still reports the others', () => {
  const huge = '{"apiVersion":"v1","kind":"Thing","size":1e999}';
  const text = `${huge}\n${json(a)}\n---\n${head}\tbad: 1\n---\nkind: Thing\n---\n${json(b)}\n`;
  const result = parseManifests(text, { skipInvalid: true });
  expect(result.value).toEqual([a, b]);
  expect(result.diagnostics.map(({ code }) => code)).toEqual([
    'number-rounded',
    'syntax-invalid',
    'object-invalid',
  ]);
  expect(parseManifests(text)).toEqual({ ok: false, diagnostics: result.diagnostics });
});

it('decodes any text file as it decodes manifests', () => {
  expect(unwrap(decodeFile(Buffer.from('\ufeff{"é":\r\n1}', 'utf16le')))).toBe('{"é":\n1}');
});

it.each([
  ['code fence', `\`\`\`yaml\n${head}\`\`\`\n`],
  ['code fence', `\`\`\`json\n${json(a, null, 2)}\n\`\`\`\n`],
  ['start with a slash', `// exported\n${json(a, null, 2)}`],
  ['no-break space', 'apiVersion:\u00a0v1\nkind: Thing\n'],
])('names what copying left behind: %s', (cause, text) => {
  expect(parseManifests(text).diagnostics[0].message).toContain(cause);
});

it.each([
  ['without "---"', 4, `${head}metadata: {name: a}\n${head}metadata: {name: b}\n`],
  ['Helm template', 4, `${head}metadata:\n  name: {{ .Release.Name }}\n`],
  ['Helm template', 1, `{{- if .Values.on }}\n${head}{{- end }}\n`],
  ['quote that opens here', 3, `${head}a: "open\nb: 1\nc: 2\n`],
  ['quote that opens here', 4, `${head}a:\n  b: 'open\n    c: 'x'\n`],
])('names the usual mistake %s, at line %i', (cause, line, text) => {
  expect(parseManifests(text)).toMatchObject({
    ok: false,
    diagnostics: [{ message: expect.stringContaining(cause), position: { line } }],
  });
});

it.each([
  ['apiVersion: v2\nname: chart\n', true],
  ['kind: Deployment\nreplicas: 1\n', true],
  ['{ // tsconfig\n "a": 1, }}', true],
  ['- {op: add, path: /spec}\n', true],
  ['kind: APIRule\nmetadata: {name: a}\n', false],
  [`${head}a: [`, false],
  [`${head}---\nreplicas: 1\n`, false],
])('with skipForeign, passes over %j: %s', (text, isSkipped) => {
  expect(parseManifests(text, { skipForeign: true }).ok).toBe(isSkipped);
});

it('keeps an empty typed list when asked to', () => {
  const list = { apiVersion: 'v1', kind: 'PodList', items: [] };
  expect(unwrap(parseManifests(json(list), { keepEmptyLists: true }))).toEqual([list]);
});

it('gives directives to the document that follows them', () => {
  expect(unwrap(parseManifests(`%YAML 1.1\n---\n${json(a)}\n...\n%YAML 1.1\n---\n${json(b)}`))).toEqual([
    a,
    b,
  ]);
});

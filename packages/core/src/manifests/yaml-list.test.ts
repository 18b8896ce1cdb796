import { expect, it } from 'vitest';
import { unwrap } from '../index.js';
import { locateManifests, parseManifests } from './index.js';

const COUNT = 3000;
const limits = { maxYamlTokens: 50_000 };
const objects = Array.from({ length: COUNT }, (_, index) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: `pod-${index}` },
  spec: [index, 'a\n- b\n'],
}));

function listOf(indent, before = 'apiVersion: v1\n', after = 'kind: List\n') {
  const lines = objects.flatMap(({ metadata }, index) => [
    '- apiVersion: v1',
    '  kind: Pod',
    `  metadata: { name: ${metadata.name} }`,
    '  spec:',
    `  - ${index}`,
    '  - |',
    '    a',
    '    - b',
    '# between',
  ]);
  return `${before}items:\n${lines.map((line) => `${indent}${line}\n`).join('')}${after}`;
}

it.each(['', '  '])('reads a list of more tokens than one document may have (indent %j)', (indent) => {
  const [first] = objects;
  const text = `${JSON.stringify(first)}\n---\n${listOf(indent)}---\n${listOf(indent)}`;
  const located = unwrap(locateManifests(text, { limits }));
  expect(located.map(({ object }) => object)).toEqual([first, ...objects, ...objects]);
  for (const index of [0, 1, 1500, COUNT - 2, COUNT - 1]) {
    expect(located[1 + index].locate(['spec', 0])).toEqual({
      line: 9 + 9 * index,
      column: indent.length + 5,
    });
  }
});

it('places a finding in an item that was read ahead', () => {
  const { diagnostics } = parseManifests(listOf('').replace('name: pod-7 ', 'name: a, name: b'), { limits });
  expect(diagnostics).toMatchObject([
    { code: 'key-overridden', path: ['items', 7, 'metadata', 'name'], position: { line: 68 } },
  ]);
  const broken = parseManifests(listOf('').replace('name: pod-7 ', 'name: "\\q"'), { limits });
  expect(broken).toMatchObject({
    ok: false,
    diagnostics: [{ code: 'syntax-invalid', position: { line: 68 } }],
  });
});

it('lets a later items key replace what was read ahead', () => {
  expect(unwrap(parseManifests(listOf('', 'kind: List\n', 'items: []\n'), { limits }))).toEqual([]);
});

it('follows an anchor from before the list', () => {
  const text = listOf('', 'apiVersion: &version v1\n').replace('- apiVersion: v1', '- apiVersion: *version');
  expect(unwrap(parseManifests(text, { limits }))).toEqual(objects);
});

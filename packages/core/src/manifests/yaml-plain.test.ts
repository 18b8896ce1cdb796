import fc from 'fast-check';
import { expect, it } from 'vitest';
import { awkwardLayout } from '../../test/awkward-manifest.js';
import { DEFAULT_MANIFEST_LIMITS, Source } from './document.js';
import { readPlainYaml } from './yaml-plain.js';
import { parseTree } from './yaml-tree.js';
import { YamlValueReader } from './yaml-value.js';

it('gives what the yaml library gives, wherever both read a text', () => {
  let compared = 0;
  for (const yaml of fc.sample(awkwardLayout, Number(process.env.FUZZ_RUNS ?? 100) * 50)) {
    const plain = readPlainYaml(yaml, 100);
    const [source, span] = [new Source(yaml, DEFAULT_MANIFEST_LIMITS), { start: 0, end: yaml.length }];
    const tree = plain && parseTree(source, span);
    // The yaml library drops blank lines of a block scalar that hold spaces. kubectl and js-yaml keep them.
    if (!tree || /\n +(\n|$)/.test(yaml)) continue;
    compared++;
    expect([new YamlValueReader(source).readTree(tree, span), source.diagnostics.items], yaml).toEqual([
      plain.value,
      [],
    ]);
  }
  expect(compared).toBeGreaterThan(500);
});

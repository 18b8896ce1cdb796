import { getHeapStatistics } from 'node:v8';
import { parseManifests } from '@pureplane/core/manifests';
import { expect, it } from 'vitest';
import { fill, MiB, outcomeOf, times } from '../support/hostile.js';

const HEAD = 'apiVersion: v1\nkind: Thing\n';
const doubling = (line) =>
  times(60, (index) => `a${index + 1}: &a${index + 1} ${line(`*a${index}`)}`).join('\n');

it('runs with the heap capped', () => {
  // The cap is on the old generation, and the young one comes on top.
  expect(getHeapStatistics().heap_size_limit).toBeLessThan(512 * MiB);
});

it.each([
  ['a file past the size', 'maxInputBytes', () => fill('x', 33 * MiB)],
  ['nested brackets', 'maxDepth', () => `${HEAD}a: ${fill('[')}`],
  ['nested entries', 'maxDepth', () => `${HEAD}a:\n${fill('- ')}`],
  ['nested JSON', 'maxDepth', () => `{"a":${fill('[')}`],
  [
    'an alias bomb',
    'maxAliasValues',
    () => `${HEAD}a0: &a0 [x]\n${doubling((alias) => `[${alias}, ${alias}]`)}`,
  ],
  ['a merge bomb', 'ok', () => `${HEAD}a0: &a0 {x: 1}\n${doubling((alias) => `{<<: [${alias}, ${alias}]}`)}`],
  ['a huge plain scalar', 'ok', () => `${HEAD}a: ${fill('x')}`],
  ['a huge quoted scalar', 'maxYamlTokens', () => `${HEAD}a: "${fill('x')}"`],
  ['many large quoted scalars', 'ok', () => fill(`${HEAD}a: "${fill('x', MiB)}"\n---\n`, 12 * MiB)],
  ['unknown escapes', 'maxYamlTokens', () => `${HEAD}a: "${fill('\\q', 3 * MiB)}"`],
  ['a block of short lines', 'maxYamlTokens', () => `${HEAD}a: |\n${fill(' x\n')}`],
  ['a long list', 'maxYamlTokens', () => `${HEAD}a:\n${fill('- x\n')}`],
  ['long lists of maps', 'ok', () => `${HEAD}a:\n${'- {}\n'.repeat(80_000)}---\n`.repeat(20)],
  ['the same with an anchor', 'ok', () => `${HEAD}a: &a\n${'- {}\n'.repeat(60_000)}---\n`.repeat(20)],
  ['stray brackets', 'maxYamlTokens', () => fill(']\n')],
  ['blank lines from Windows', 'maxYamlTokens', () => fill('\r\n')],
  ['empty documents', 'maxFileValues', () => fill('---\n')],
  ['empty JSON objects in a list', 'maxFileValues', () => `{"a":[${fill('{},')}0]}`],
  ['empty JSON Lines', 'maxObjects', () => fill('{}\n')],
  ['rounded numbers', 'ok', () => `{"apiVersion":"v1","kind":"Thing","a":[${fill('1e20,', 4 * MiB)}0]}`],
])('%s: %s', (_, outcome, text) => {
  const result = parseManifests(text());
  // The note that a flood of findings was cut short is not the outcome.
  const diagnostics = result.diagnostics.map((found) => ({
    ...found,
    message: found.message.replace('maxDiagnostics', ''),
  }));
  expect(outcomeOf({ ...result, diagnostics })).toBe(outcome);
  expect(result.diagnostics.length).toBeLessThanOrEqual(1001);
});

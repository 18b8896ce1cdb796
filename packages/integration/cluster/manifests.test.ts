import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { unwrap } from '@pureplane/core';
import { parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readPlainYaml } from '../../core/src/manifests/yaml-plain.js';
import { awkwardLayout, awkwardManifest } from '../../core/test/awkward-manifest.js';
import { requireProgram } from '../support/programs.js';

/** What kubectl reads from a file. An empty local patch is the way to have it print without a server. */
function readWithKubectl(input) {
  const args = [
    'patch',
    '--local',
    '-f',
    '-',
    '--type',
    'merge',
    '-p',
    '{}',
    '-o',
    'json',
    '--kubeconfig',
    devNull,
  ];
  return unwrap(parseManifests(execFileSync(requireProgram('kubectl'), args, { input, maxBuffer: 2 ** 28 })));
}

it('kubectl reads back unchanged what we write', () => {
  const objects = JSON.parse(JSON.stringify(fc.sample(awkwardManifest, 1000)));
  expect(readWithKubectl(unwrap(stringifyManifests(objects)))).toEqual(objects);
});

it('kubectl gives unquoted scalars the types that we do', () => {
  const scalar = fc.string({ unit: fc.constantFrom(...'00178.._-+eExXob:yn'), minLength: 1, maxLength: 5 });
  const lines = fc.sample(scalar, 20_000).filter((text) => text !== '-' && !text.endsWith(':'));
  const text = `apiVersion: a/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n${lines.map((line) => `- ${line}\n`).join('')}`;
  const [ours, theirs] = [unwrap(parseManifests(text)), readWithKubectl(text)].map(([{ spec }]) => spec);
  expect(lines.filter((_, index) => ours[index] !== theirs[index])).toEqual([]);
});

it('kubectl reads plain layouts as we do', () => {
  const layouts = fc.sample(awkwardLayout, 20_000).filter((text) => readPlainYaml(text, 100));
  const text = layouts
    .map((layout) => `apiVersion: a/v1\nkind: Thing\nmetadata: {name: a}\n${layout}`)
    .join('---\n');
  const [ours, theirs] = [unwrap(parseManifests(text)), readWithKubectl(text)];
  expect(layouts.length).toBeGreaterThan(2000);
  expect(layouts.filter((_, index) => !isDeepStrictEqual(ours[index], theirs[index]))).toEqual([]);
});

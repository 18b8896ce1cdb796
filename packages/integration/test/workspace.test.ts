import { expect, it } from 'vitest';
import { CHECKOUT, ENTRY_POINTS, LIBRARIES, PUBLISHED, readManifest } from '../support/workspace.js';

const root = readManifest(CHECKOUT);

it("the root package has every package's entry points", () => {
  const expected = ENTRY_POINTS.map((entry) => [
    `./${entry}`,
    { types: `./dist/${entry}/index.d.ts`, default: `./dist/${entry}/index.js` },
  ]);
  expect(root.exports).toEqual({ ...Object.fromEntries(expected), './package.json': './package.json' });
});

it('the root package has the dependencies of all packages, and no others', () => {
  const all = LIBRARIES.flatMap(({ manifest }) => Object.entries(manifest.dependencies));
  const outside = all.filter(([name]) => !name.startsWith('@pureplane/'));
  expect(new Set(Object.entries(root.dependencies).map(String))).toEqual(new Set(outside.map(String)));
});

it('all packages have the version of the root', () => {
  expect(new Set(PUBLISHED.map(({ manifest }) => manifest.version))).toEqual(new Set([root.version]));
});

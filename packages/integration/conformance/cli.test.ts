import { readFileSync } from 'node:fs';
import { unwrap } from '@pureplane/core';
import { locateManifests, parseManifests } from '@pureplane/core/manifests';
import { describe, expect, it } from 'vitest';
import { cli, jsonLines } from '../../cli/test/cli.js';
import { dataPath, readDataManifests } from '../support/conformance-data.js';

const SETTLED = '--issuer https://issuer.example.com --authorizer oauth2-proxy --authorizer-checks-claims';

// A command line, what shows that it gave a result, and how many manifests of each file do. A v1beta1
// manifest fails under the JWT handler that it is not written for, and one of v1beta2 names no Service.
const RUNS = [
  ['convert --to v1beta1', ({ items }) => items[0].apiVersion.endsWith('/v1beta1'), [74, 9]],
  ['convert --to v1beta2', ({ items }) => items[0].apiVersion.endsWith('/v1beta2'), [74, 9]],
  ['convert --to v2', ({ items }) => items[0].apiVersion.endsWith('/v2'), [74, 9]],
  ['migrate', ({ comparisons }) => comparisons[0]?.exhaustive, [54, 8]],
  [`migrate ${SETTLED}`, ({ comparisons }) => comparisons[0]?.exhaustive, [74, 8]],
  ['validate', ({ results }) => results[0].valid, [50, 8]],
  ['validate --jwt-handler istio', ({ results }) => results[0].valid, [66, 8]],
  ['translate --assume-services --domain example.com', ({ items }) => items.length > 0, [50, 8]],
  [
    'translate --assume-services --domain example.com --jwt-handler istio',
    ({ items }) => items.length > 0,
    [66, 8],
  ],
];

describe.each([
  ['v1beta1', 0],
  ['v1beta2', 1],
])('the corpus of %s', (version, column) => {
  const file = `apirule/corpus/${version}.yaml`;

  it.each(RUNS)('gives each manifest a result or a reason in: %s', async (args, hasResult, counts) => {
    let results = 0;
    for (const manifest of readDataManifests(file)) {
      const { code, stdout, stderr } = await cli(`${args} --json`, JSON.stringify(manifest, undefined, 2));
      const errors = jsonLines(stderr).filter(({ severity }) => severity === 'error');
      const isDone = Boolean(hasResult(JSON.parse(stdout)));
      expect([code, errors.length > 0], stderr).toEqual(isDone ? [0, false] : [1, true]);
      for (const error of errors) {
        expect(error).toMatchObject({
          object: { name: manifest.metadata.name },
          position: { line: expect.any(Number) },
          hint: expect.any(String),
        });
      }
      if (isDone) results++;
    }
    expect(results).toBe(counts[column]);
  });

  it('migrates the file as a whole: nothing is lost, and each failure is told within its manifest', async () => {
    const given = unwrap(locateManifests(readFileSync(dataPath(file))));
    const { stdout, stderr } = await cli(['migrate', '--quiet', dataPath(file)]);
    const written = unwrap(parseManifests(stdout));
    const starts = given.map(({ locate }) => locate().line);
    const blamed = [...stderr.matchAll(/:(\d+):\d+: error/g)].map(([, line]) =>
      starts.findLastIndex((start) => start <= Number(line)),
    );
    expect(written).toEqual(
      given.map(({ object }, index) =>
        blamed.includes(index)
          ? object
          : expect.objectContaining({ apiVersion: 'gateway.kyma-project.io/v2' }),
      ),
    );
  });
});

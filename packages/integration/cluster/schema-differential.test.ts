import { API_RULE_VERSIONS, buildApiRuleCrd, parseApiRule } from '@pureplane/apirule-convert';
import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { validSpecs } from '../../apirule-convert/test/arbitraries.js';
import { mutated } from '../support/bad-input.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { installCrds, mapConcurrently } from '../support/cluster-objects.js';
import { readDataManifests } from '../support/conformance-data.js';
import { HAS_DATA } from '../support/data-folder.js';

const CASES = fc.readConfigureGlobal().numRuns * 4;
const SOURCES = {
  ...(HAS_DATA && {
    upstream: ['crd-current.yaml', 'crd-v1beta2-era.yaml'].flatMap(
      (file) => readDataManifests(`apirule/${file}`)[0].spec.versions,
    ),
  }),
  generated: unwrap(buildApiRuleCrd({ served: API_RULE_VERSIONS })).spec.versions,
};

/** Each schema is the only version of a group of its own, so that no conversion comes into the verdict. */
const groupOf = (source, version) => `${version}.${source}.example.com`;
const crdOf = (source, version) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `apirules.${groupOf(source, version)}` },
  spec: {
    group: groupOf(source, version),
    scope: 'Namespaced',
    names: { kind: 'APIRule', plural: 'apirules' },
    versions: [{ ...SOURCES[source].find(({ name }) => name === version), storage: true }],
  },
});

const words = (...units) =>
  fc.array(fc.constantFrom(...units), { maxLength: 6 }).map((parts) => parts.join(''));
const anyName = words(
  'a',
  'a',
  'b1',
  '.',
  '.',
  '-',
  '_',
  '*',
  '/',
  'A',
  'com',
  'x'.repeat(31),
  'y'.repeat(63),
  'é',
  '\n',
);
const anyNumber = fc.constantFrom(-1, 0, 1, 1.5, 3900, 3901, 65_535, 65_536, 2 ** 31, 2 ** 32, '1');
/** Values on either side of the schemas' patterns, bounds and CEL rules, which blind edits seldom reach. */
const NEAR_MISSES = {
  host: anyName,
  hosts: fc.array(anyName, { maxLength: 2 }),
  gateway: anyName,
  externalGateway: anyName,
  path: words('/', '/', 'a', '*', '{*}', '{**}', '{', '.', '%2F', '%', ' ', '(', ':', '~', 'é'),
  methods: fc.array(fc.constantFrom('GET', 'get', 'TRACE', '*', ''), { maxLength: 2 }),
  noAuth: fc.boolean(),
  port: anyNumber,
  timeout: anyNumber,
  maxAge: fc.oneof(anyNumber, words('1', '0.5', 's', 'ms', 'h', 'd', ' ', '-')),
};

const nearMisses = fc.record(
  Object.fromEntries(
    Object.entries(NEAR_MISSES).map(([key, value]) => [key, fc.option(value, { freq: 2, nil: undefined })]),
  ),
);
const anyMetadata = fc.record(
  {
    name: fc.constant('shop'),
    labels: fc.constant({ 'example.com/team': 'a' }),
    annotations: fc.constant({ note: 'a' }),
    finalizers: fc.constant(['example.com/keep']),
  },
  { requiredKeys: ['name'] },
);

/** A third are valid, a third have near misses, and a third have blind edits. */
function anyContent(version) {
  const valid = fc.record({ metadata: anyMetadata, spec: validSpecs[version] });
  const missed = fc.tuple(
    valid,
    nearMisses,
    fc.subarray(Object.keys(NEAR_MISSES), { minLength: 1, maxLength: 4 }),
  );
  return fc.oneof(
    valid,
    missed.map(([content, values, keys]) =>
      JSON.parse(
        JSON.stringify(content, (key, value) => (keys.includes(key) ? (values[key] ?? value) : value)),
      ),
    ),
    valid.chain((content) => mutated([content])),
  );
}

/** Half a surrogate pair cannot reach a Go program as it is. */
const onTheWire = (value) => JSON.parse(JSON.stringify(value).replaceAll('\\ud800', '\\ufffd'));

let cluster: Cluster;
const pathOf = (source, version) =>
  `/apis/${groupOf(source, version)}/${version}/namespaces/default/apirules`;

beforeAll(async () => {
  cluster = await startCluster();
  const crds = Object.keys(SOURCES).flatMap((source) =>
    API_RULE_VERSIONS.map((version) => crdOf(source, version)),
  );
  await installCrds(cluster.client, crds);
});
afterAll(() => cluster?.stop());

async function serverVerdict(source, version, content) {
  const body = { ...content, apiVersion: `${groupOf(source, version)}/${version}`, kind: 'APIRule' };
  const answer = await cluster.client.send('POST', pathOf(source, version), {
    query: { dryRun: 'All' },
    body,
  });
  const { spec, details } = JSON.parse(answer.body);
  if (answer.code === 201) return { accepted: true, spec };
  // What cannot be decoded is refused before any field is checked.
  if (answer.code === 400) return { accepted: false, fields: expect.any(Array) };
  expect(answer.code, answer.body).toBe(422);
  const fields = details.causes.map(({ field }) => field).filter((field) => field !== '<nil>');
  return { accepted: false, fields: [...new Set(fields)].sort() };
}

/** The server writes a map's key as it does a field, whatever the key holds. */
const serverPath = (path) =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .slice(1);

function ourVerdict(version, content) {
  const result = parseApiRule({
    ...content,
    apiVersion: `gateway.kyma-project.io/${version}`,
    kind: 'APIRule',
  });
  if (result.ok) return { accepted: true, spec: result.value.spec };
  const errors = result.diagnostics.filter(({ severity }) => severity === 'error');
  return { accepted: false, fields: [...new Set(errors.map(({ path }) => serverPath(path)))].sort() };
}

describe.each(Object.keys(SOURCES))('under the %s schemas', (source) => {
  it.each(API_RULE_VERSIONS)(
    'parseApiRule gives the verdict of a dry run on random %s APIRules',
    async (version) => {
      const contents = fc.sample(anyContent(version), CASES).map(onTheWire);
      const verdicts = await mapConcurrently(contents, async (content) => {
        const [ours, theirs] = [ourVerdict(version, content), await serverVerdict(source, version, content)];
        expect.soft(ours, JSON.stringify(content)).toEqual(theirs);
        return theirs;
      });
      const accepted = verdicts.filter((verdict) => verdict.accepted).length;
      expect(Math.min(accepted, CASES - accepted)).toBeGreaterThan(CASES / 5);
    },
  );
});

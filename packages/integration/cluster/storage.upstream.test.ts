import { setTimeout as delay } from 'node:timers/promises';
import { migrateApiRule, originalVersionOf, planStorageMigration } from '@pureplane/apirule-convert';
import { refOf, unwrap } from '@pureplane/core';
import { expect, it, onTestFinished } from 'vitest';
import { applyPlan } from '../../examples/src/kubernetes/apply.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import { collectionPath } from '../../examples/src/kubernetes/paths.js';
import { startCluster } from '../support/cluster.js';
import { apply, create, mapConcurrently, merge, read } from '../support/cluster-objects.js';
import { readDataManifests } from '../support/conformance-data.js';
import { eventually } from '../support/process.js';
import { CRD, register, runWebhook } from '../support/webhook.js';

const GROUP = 'gateway.kyma-project.io';
const MIGRATION = { issuer: 'https://issuer.example.com', authorizer: 'proxy', authorizerChecksClaims: true };

/** The two changes of spelling that conversion makes to the corpus, as upstream's does. */
const spelledAsGo = (spec) =>
  JSON.parse(JSON.stringify(spec), (key, value) => {
    if (key === 'mutators' && value.length === 0) return undefined;
    return key === 'maxAge' && value === '300s' ? '5m0s' : value;
  });

/** The `apiVersion` of each APIRule as etcd holds it, which the API server never shows. */
async function storedVersions({ etcdUrl }) {
  const prefix = `/registry/${GROUP}/apirules`;
  const body = JSON.stringify({ key: btoa(`${prefix}/`), range_end: btoa(`${prefix}0`) });
  const { kvs } = await (await fetch(`${etcdUrl}/v3/kv/range`, { method: 'POST', body })).json();
  return kvs.map(({ value }) => JSON.parse(Buffer.from(value, 'base64')).apiVersion.split('/')[1]);
}

it('switches the stored version and drops v1beta1, with nothing lost', async () => {
  const corpus = ['v1beta1', 'v2alpha1', 'v2']
    .flatMap((version) => readDataManifests(`apirule/corpus/${version}.yaml`))
    .map(({ apiVersion, kind, spec }, index) => ({
      apiVersion,
      kind,
      metadata: { name: `rule-${index}`, namespace: 'default', labels: { index: String(index) } },
      spec,
    }));
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  const webhook = await runWebhook(client);
  onTestFinished(() => webhook.stop());
  await register(client, webhook.url, { storage: 'v1beta1', validating: false });

  await mapConcurrently(corpus, async (body) => {
    // Not strictly: some of upstream's manifests have unknown fields.
    await client.call('POST', collectionPath(refOf(body)), { body });
    const status = body.apiVersion.endsWith('v1beta1')
      ? { APIRuleStatus: { code: 'OK' } }
      : { state: 'Ready' };
    await merge(client, refOf(body), { status }, 'status');
  });
  expect(await storedVersions(cluster)).toEqual(corpus.map(() => 'v1beta1'));

  /** What an owner would miss: each APIRule in the version in which it was written. */
  const snapshot = (manifests) =>
    mapConcurrently(manifests, async (manifest) => {
      const apiRule = await read(client, refOf(manifest));
      const { uid, labels, generation } = apiRule.metadata;
      return {
        uid,
        labels,
        generation,
        spec: spelledAsGo(apiRule.spec),
        status: apiRule.status,
        origin: originalVersionOf(apiRule),
      };
    });
  const plan = async (options) => {
    const apiRules = await listObjects(client, [{ group: GROUP, kind: 'APIRule' }]);
    return planStorageMigration([await read(client, CRD), ...apiRules], { to: 'v2', ...options });
  };
  const run = async (options) => {
    const steps = [];
    while (!['done', 'blocked'].includes(steps.at(-1))) {
      const planned = unwrap(await plan(options));
      steps.push(planned.step);
      await applyPlan(client, planned);
      await delay(1000 * (planned.requeueAfterSeconds ?? 0));
    }
    return steps;
  };

  const before = await snapshot(corpus);
  expect(await run({ allowUnmigrated: true })).toEqual(['switch', 'rewrite', 'done']);
  expect(await storedVersions(cluster)).toEqual(corpus.map(() => 'v2'));
  expect(await snapshot(corpus)).toEqual(before);

  const legacy = corpus.filter(({ apiVersion }) => apiVersion.endsWith('v1beta1'));
  const blockers = (await plan({ remove: ['v1beta1'] })).diagnostics.filter(
    ({ code }) => code === 'migration-required',
  );
  expect(blockers.map(({ object }) => object.name).sort()).toEqual(
    legacy.map(({ metadata }) => metadata.name).sort(),
  );
  expect(await run({ remove: ['v1beta1'] })).toEqual(['blocked']);

  const migrated = legacy.map((manifest) => unwrap(migrateApiRule(manifest, MIGRATION)));
  await mapConcurrently(migrated, (manifest) => apply(client, manifest));
  const final = [...migrated, ...corpus.slice(legacy.length)];
  const expected = await snapshot(final);
  expect(expected.slice(0, legacy.length).map(({ spec }) => spec)).toEqual(
    migrated.map(({ spec }) => spelledAsGo(spec)),
  );
  expect(await run({ remove: ['v1beta1'] })).toEqual(['rewrite', 'done']);

  // A restart leaves the server nothing but what etcd holds.
  await cluster.restart();
  const { spec, status } = await read(client, CRD);
  expect([spec.versions.map(({ name }) => name), status.storedVersions]).toEqual([
    ['v2alpha1', 'v2'],
    ['v2'],
  ]);
  await eventually(() => read(client, refOf(final[0])));
  expect(await snapshot(final)).toEqual(expected);
  await expect(create(client, legacy[0])).rejects.toMatchObject({ code: 404 });
});

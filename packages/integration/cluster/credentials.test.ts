import { refOf, unwrap } from '@pureplane/core';
import { buildMigrationReport, planCredentialsMigration } from '@pureplane/credentials-migrate';
import { makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import { objectPath } from '../../examples/src/kubernetes/paths.js';
import { createCredentialsReconciler, credentialsInputs } from '../../examples/src/operator/credentials.js';
import { runOperator } from '../../examples/src/operator/operator.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { create, namespaceNamed } from '../support/cluster-objects.js';
import { makeContext, settle, startExample } from '../support/examples.js';
import { installKorifiCrds, restore } from '../support/korifi.js';
import { eventually } from '../support/process.js';
import { startTripwire } from '../support/tripwire.js';

const PASSWORD = 'p"ä<ss>\n12345678901234567890';
const INSTANCES = [
  { name: 'db', apps: ['web', 'worker'], credentials: { user: 'app', password: PASSWORD } },
  {
    name: 'queue',
    apps: ['mailer'],
    bindingName: 'jobs',
    credentials: { type: 'amqp', provider: 'acme', port: '5672' },
  },
  { name: 'unbound', apps: [], credentials: JSON.parse('{"__proto__":"legal","empty":""}') },
];
const SPACES = ['space-1', 'space-2'];

const decode = (base64) => Buffer.from(base64, 'base64').toString();
const keyOf = ({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`;
const versionsOf = (objects) =>
  Object.fromEntries(objects.map((object) => [keyOf(object), object.metadata.resourceVersion]));

describe.each(['after', 'head'])('under the CRDs of Korifi’s revision "%s"', (revision) => {
  let cluster: Cluster;
  let client: Client;
  let stopTripwire: () => void;
  let onWrite = () => {};

  const everything = async () =>
    (await listObjects(client, credentialsInputs({}))).filter(({ metadata }) =>
      SPACES.includes(metadata.namespace),
    );
  const find = (objects, key) => objects.find((object) => keyOf(object) === key);
  const actionsLeft = async (phase) =>
    unwrap(planCredentialsMigration(await everything(), { now: new Date(), phase })).actions;
  const stages = async () =>
    unwrap(buildMigrationReport(await everything())).instances.map(({ stage }) => stage);
  const all = (stage) => SPACES.flatMap(() => INSTANCES.map(() => stage));

  /** Kills the operator during its nth write, for each n in turn, and then has a new one finish. */
  async function runWithKills(phase, kills) {
    for (const nth of kills) {
      const operator = startExample('operator', [
        '--kubeconfig',
        cluster.kubeconfig(),
        '--credentials',
        phase,
      ]);
      onTestFinished(() => operator.stop());
      let writes = 0;
      onWrite = () => ++writes === nth && operator.stop('SIGKILL');
      await eventually(() => expect(operator.isRunning(), operator.output()).toBe(false));
      expect([await operator.exited, writes], operator.output()).toEqual([null, nth]);
      expect(await actionsLeft(phase)).not.toEqual([]);
      await expectAppsHaveTheirCredentials();
    }
    onWrite = () => {};
    const context = makeContext(client);
    const running = runOperator(context, { credentials: { phase } });
    try {
      await eventually(async () => expect(await actionsLeft(phase), context.logged.join('\n')).toEqual([]));
    } finally {
      context.abort();
      await running;
    }
    expect(context.logged.join('\n')).not.toMatch(/^(Failed|error)|12345678901234567890/m);
    await expectAppsHaveTheirCredentials();
  }

  async function expectAppsHaveTheirCredentials() {
    const objects = await everything();
    for (const space of SPACES) {
      for (const { apps, credentials } of INSTANCES) {
        for (const app of apps) {
          const { data } = find(objects, `Secret ${space}/${app}-vcap-services`);
          const entries = Object.values(JSON.parse(decode(data.VCAP_SERVICES))).flat();
          expect(entries).toMatchObject([{ credentials }]);
        }
      }
    }
  }

  beforeAll(async () => {
    cluster = await startCluster();
    ({ client } = cluster);
    await installKorifiCrds(client, 'before');
    for (const space of SPACES) await create(client, namespaceNamed(space));
    await Promise.all(
      SPACES.flatMap((namespace) =>
        INSTANCES.map((instance) => restore(client, makeLegacyInstance({ ...instance, namespace }))),
      ),
    );
    await installKorifiCrds(client, revision);
    // The new schema is in force once it hides the instances' old status.
    await eventually(async () =>
      expect(find(await everything(), 'CFServiceInstance space-1/db').status.binding).toBeUndefined(),
    );
    stopTripwire = await startTripwire(client, () => onWrite());
  });
  afterAll(() => {
    stopTripwire?.();
    return cluster?.stop();
  });

  it('copies, killed twice on the way, and touches no legacy Secret and no ServiceBinding', async () => {
    const isPinned = ({ kind, type }) => kind === 'ServiceBinding' || type?.startsWith('servicebinding.io/');
    const pinned = versionsOf((await everything()).filter(isPinned));
    expect(Object.keys(pinned)).toHaveLength(12);

    await runWithKills('copy', [1, 5]);
    const objects = await everything();
    expect(versionsOf(objects)).toMatchObject(pinned);
    expect(await stages()).toEqual(all('copied'));
    for (const space of SPACES) {
      for (const { name, credentials } of INSTANCES) {
        const copy = find(objects, `Secret ${space}/${name}-migrated`);
        expect(JSON.parse(decode(copy.data.credentials))).toEqual({ type: 'user-provided', ...credentials });
        expect(find(objects, `CFServiceInstance ${space}/${name}`).status).toMatchObject({
          credentials: { name: copy.metadata.name },
          credentialsObservedVersion: copy.metadata.resourceVersion,
        });
      }
    }
  });

  it('switches, killed on the way, and gives each binding its files', async () => {
    await runWithKills('switch', [4]);
    const objects = await everything();
    expect(unwrap(buildMigrationReport(objects)).canRetire).toBe(true);
    const { status } = find(objects, 'CFServiceBinding space-2/web-db');
    const { name } = status.mountSecretRef ?? status.binding;
    expect(name).not.toBe('db');
    expect(decode(find(objects, `Secret space-2/${name}`).data.password)).toBe(PASSWORD);
  });

  it('cleans up each legacy Secret once no Pod mounts it', async () => {
    const pod = await create(client, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'web-0', namespace: 'space-1' },
      spec: {
        containers: [{ name: 'web', image: 'example/web' }],
        volumes: [{ name: 'db', secret: { secretName: 'db' } }],
      },
    });
    const context = makeContext(client);
    const cleanUp = async () => {
      await settle(context, createCredentialsReconciler(context, { phase: 'cleanup' }));
      const isLegacy = ({ kind, metadata }) =>
        kind === 'Secret' && INSTANCES.some(({ name }) => name === metadata.name);
      return (await everything()).filter(isLegacy).map(keyOf);
    };
    expect(await cleanUp()).toEqual(['Secret space-1/db']);
    await client.call('DELETE', objectPath(refOf(pod)));
    expect(await cleanUp()).toEqual([]);
    await expectAppsHaveTheirCredentials();
  });
});

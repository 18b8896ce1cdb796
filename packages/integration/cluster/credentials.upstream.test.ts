import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { refOf, unwrap } from '@pureplane/core';
import { buildMigrationReport, planCredentialsMigration } from '@pureplane/credentials-migrate';
import { makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import { buildBindingObject, buildInstanceObjects, parseServices } from '@pureplane/vcap-services-builder';
import { makeBinding, makeVcapServices } from '@pureplane/vcap-services-builder/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { cli, folderWith } from '../../cli/test/cli.js';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { listObjects } from '../../examples/src/kubernetes/list.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { createCredentialsReconciler, credentialsInputs } from '../../examples/src/operator/credentials.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { create, mapConcurrently, namespaceNamed } from '../support/cluster-objects.js';
import { makeContext, runPass, settle, startExample } from '../support/examples.js';
import { installKorifiCrds, restore } from '../support/korifi.js';
import { eventually } from '../support/process.js';
import { requireProgram } from '../support/programs.js';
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

const decode = (base64) => Buffer.from(base64, 'base64').toString();
const keyOf = ({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`;
const versionsOf = (objects) =>
  Object.fromEntries(objects.map((object) => [keyOf(object), object.metadata.resourceVersion]));

/** Each release has its own two spaces, which are made under 0.11 and migrated when its CRDs have been installed. */
const RELEASES = ['0.12', '0.13', '0.14', '0.15', '0.18'];
const spacesOf = (release) => ['a', 'b'].map((letter) => `v${release.slice(2)}-${letter}`);
const now = new Date();

let cluster: Cluster;
let client: Client;
let stopTripwire: () => void;
let onWrite = () => {};

let spaces: string[];

const everything = async () => [
  ...(await listObjects(client, [{ group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' }])),
  ...(await listObjects(client, credentialsInputs({}))).filter(({ metadata }) =>
    spaces.includes(metadata.namespace),
  ),
];
const find = (objects, key) => objects.find((object) => keyOf(object) === key);
const plan = async (phase) => planCredentialsMigration(await everything(), { now, phase });
const report = async () => unwrap(buildMigrationReport(await everything()));

/** Runs a phase in each space, as the operator does. */
async function run(phase) {
  const outcomes = await mapConcurrently(spaces, async (namespace) => {
    const context = makeContext(client);
    const outcome = await settle(context, createCredentialsReconciler(context, { phase, namespace }));
    expect(context.logged.join('\n')).not.toContain('12345678901234567890');
    return outcome;
  });
  await expectAppsHaveTheirCredentials();
  return outcomes.flatMap(({ errors }) => errors);
}

async function killDuringWrite(phase, nth) {
  const operator = startExample('operator', [
    '--kubeconfig',
    cluster.kubeconfig(),
    '--credentials',
    phase,
    '--namespace',
    spaces[0],
  ]);
  onTestFinished(() => operator.stop());
  let writes = 0;
  onWrite = () => ++writes === nth && operator.stop('SIGKILL');
  await eventually(() => expect(operator.isRunning(), operator.output()).toBe(false));
  expect([await operator.exited, writes], operator.output()).toEqual([null, nth]);
  onWrite = () => {};
  expect(unwrap(await plan(phase)).actions).not.toEqual([]);
  await expectAppsHaveTheirCredentials();
}

async function expectAppsHaveTheirCredentials() {
  const objects = await everything();
  for (const space of spaces) {
    for (const { apps, credentials } of INSTANCES) {
      for (const app of apps) expect(credentialsOf(objects, space, app)).toMatchObject([credentials]);
    }
  }
}

function credentialsOf(objects, space, app) {
  const { data } = find(objects, `Secret ${space}/${app}-vcap-services`);
  return Object.values(JSON.parse(decode(data.VCAP_SERVICES)))
    .flat()
    .map(({ credentials }) => credentials);
}

/** Rotates through the command, and runs its script with kubectl. */
async function rotate(name, patch) {
  const cwd = folderWith({ 'patch.json': JSON.stringify(patch) });
  const { code, stdout, stderr } = await cli(
    `rotate ${name} --patch patch.json --script -n ${spaces[0]}`,
    JSON.stringify(await everything()),
    { cwd },
  );
  expect(code, stderr).toBe(0);
  const env = {
    PATH: `${dirname(requireProgram('kubectl'))}:${process.env.PATH}`,
    HOME: cwd,
    KUBECONFIG: cluster.kubeconfig(),
  };
  await promisify(execFile)('sh', ['-c', stdout], { env });
  return stderr;
}

beforeAll(async () => {
  cluster = await startCluster();
  ({ client } = cluster);
  await installKorifiCrds(client, '0.11');
  await mapConcurrently(['0.11', ...RELEASES].flatMap(spacesOf), async (namespace) => {
    await create(client, namespaceNamed(namespace));
    await Promise.all(
      INSTANCES.map((instance) => restore(client, makeLegacyInstance({ ...instance, namespace }))),
    );
  });
  stopTripwire = await startTripwire(client, () => onWrite());
});
afterAll(() => {
  stopTripwire?.();
  return cluster?.stop();
});

it('on 0.11 refuses every phase, and rotates in place', async () => {
  spaces = spacesOf('0.11');
  const before = versionsOf(await everything());
  for (const phase of ['copy', 'switch', 'cleanup'])
    expect(new Set(await run(phase))).toEqual(new Set(['crd-outdated']));
  expect([versionsOf(await everything()), (await report()).canRetire]).toEqual([before, false]);
  expect(await rotate('db', { token: 't' })).toContain('No app restarts');
  expect(credentialsOf(await everything(), spaces[0], 'web')).toMatchObject([
    { token: 't', password: PASSWORD },
  ]);
});

describe.each(RELEASES)('upgraded in place to %s', (release) => {
  const isKilled = release === '0.14';

  beforeAll(async () => {
    spaces = spacesOf(release);
    await installKorifiCrds(client, release);
    // The new schema is in force once a dry run keeps what only it has.
    const request = {
      name: 'probe',
      spaceGuid: spaces[0],
      tags: [],
      credentialsJson: '{}',
      metadata: { labels: {}, annotations: {} },
    };
    const options = { guid: 'probe', namespace: spaces[0], korifi: release };
    const probes = [
      unwrap(buildInstanceObjects(request, options)).instance,
      unwrap(buildBindingObject({ ...request, type: 'app', appGuid: 'a', instanceGuid: 'i' }, options)),
    ];
    await eventually(async () => {
      const query = { dryRun: 'All', fieldValidation: 'Strict' };
      for (const body of probes) await client.call('POST', collectionPath(refOf(body)), { query, body });
      const objects = await everything();
      expect(find(objects, `CFServiceInstance ${spaces[0]}/db`).status.binding).toBeUndefined();
      expect('binding' in find(objects, `CFServiceBinding ${spaces[0]}/web-db`).status).toBe(
        release < '0.15',
      );
    });
  });

  it('copies, and touches no legacy Secret and no ServiceBinding', async () => {
    const isPinned = ({ kind, type }) => kind === 'ServiceBinding' || type?.startsWith('servicebinding.io/');
    const before = await everything();
    const context = makeContext(client);
    await runPass(createCredentialsReconciler(context, { namespace: spaces[0], dryRun: true }));
    expect([context.logged.length, versionsOf(await everything())]).toEqual([1, versionsOf(before)]);

    const pinned = versionsOf(before.filter(isPinned));
    expect(Object.keys(pinned)).toHaveLength(12);
    for (const nth of isKilled ? [1, 5] : []) await killDuringWrite('copy', nth);
    expect(await run('copy')).toEqual([]);
    const objects = await everything();
    expect(versionsOf(objects)).toMatchObject(pinned);
    expect((await report()).instances).toMatchObject(
      new Array(6).fill({ stage: 'copied', stranded: release >= '0.14' }),
    );
    for (const space of spaces) {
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

  it('switches, and gives each binding its files', async () => {
    if (isKilled) await killDuringWrite('switch', 4);
    expect(await run('switch')).toEqual([]);
    expect((await report()).canRetire).toBe(true);
    const objects = await everything();
    const { spec, status } = find(objects, `CFServiceBinding ${spaces[1]}/web-db`);
    expect([spec.type, status.mountSecretRef ?? status.binding]).toEqual([
      release >= '0.14' ? 'app' : undefined,
      { name: 'web-db' },
    ]);
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
    expect(decode(find(objects, `Secret ${spaces[1]}/web-db`).data.password)).toBe(PASSWORD);
  });

  it('rotates', async () => {
    expect(await rotate('queue', { tls: { key: 'k' } })).toMatch(
      /No app restarts.*"mailer" .* keeps the old/s,
    );
    const objects = await everything();
    expect(credentialsOf(objects, spaces[0], 'mailer')).toMatchObject([{ tls: { key: 'k' } }]);
    expect(decode(find(objects, `Secret ${spaces[0]}/mailer-queue`).data.tls)).toBe('{"key":"k"}');
  });

  it('cleans up each legacy Secret once no Pod mounts it', async () => {
    const pod = await create(client, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'web-0', namespace: spaces[0] },
      spec: {
        containers: [{ name: 'web', image: 'example/web' }],
        volumes: [{ name: 'db', secret: { secretName: 'db' } }],
      },
    });
    const cleanUp = async () => {
      await run('cleanup');
      const isLegacy = ({ kind, metadata }) =>
        kind === 'Secret' && INSTANCES.some(({ name }) => name === metadata.name);
      return (await everything()).filter(isLegacy).map(keyOf);
    };
    expect(await cleanUp()).toEqual([`Secret ${spaces[0]}/db`]);
    await client.call('DELETE', objectPath(refOf(pod)));
    expect(await cleanUp()).toEqual([]);
  });
});

it('replaces a Secret through the script when the type changes', async () => {
  await rotate('queue', { type: 'rabbitmq' });
  expect(find(await everything(), `Secret ${spaces[0]}/mailer-queue`).type).toBe(
    'servicebinding.io/rabbitmq',
  );
});

it('takes the Secrets and ServiceBindings of the services command, and gives the services back', async () => {
  const credentials = { type: 'service_account', 'a b': { n: 1 }, name: '', password: PASSWORD };
  const variable = makeVcapServices(
    ['Orders DB', 'orders-db'].map((name) => makeBinding({ name, offering: 'postgres', credentials })),
  );
  const { stdout } = await cli(
    'services --to secrets --workload shop --binding-version v1beta1',
    `System-Provided:\nVCAP_SERVICES: ${variable}`,
  );
  await create(client, namespaceNamed('shop'));
  const applied = await cluster.kubectl(['apply', '-n', 'shop', '-f', folderWith({ 'all.yaml': stdout })]);
  expect(applied.output.match(/ created/g), applied.output).toHaveLength(4);
  const stored = await cluster.kubectl(['get', 'secrets', '-n', 'shop', '-o', 'yaml']);
  expect(unwrap(parseServices((await cli('services --to vcap', stored.output)).stdout)).reverse()).toEqual(
    unwrap(parseServices(variable)),
  );
});

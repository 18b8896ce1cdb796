import { join } from 'node:path';
import { makeAccessReview, makeBinding, makeRole, makeUser } from '@pureplane/authz-audit-chain/testing';
import { refOf } from '@pureplane/core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Client } from '../../examples/src/kubernetes/client.js';
import { objectPath } from '../../examples/src/kubernetes/paths.js';
import { type Cluster, startCluster, writeKubeconfig } from '../support/cluster.js';
import { create, namespaceNamed, read } from '../support/cluster-objects.js';
import { post } from '../support/examples.js';
import { eventually } from '../support/process.js';
import { type RunningWebhook, runWebhook, SECRET } from '../support/webhook.js';

let cluster: Cluster;
let webhook: RunningWebhook;
let ca: string;

/** The server's own RBAC is off, so whatever is allowed to a user was allowed by the webhook. */
const flags = (version) => ({
  'authorization-mode': 'Webhook',
  'authorization-webhook-config-file': join(cluster.folder, 'webhook.config'),
  'authorization-webhook-version': version,
  'authorization-webhook-cache-authorized-ttl': '0s',
  'authorization-webhook-cache-unauthorized-ttl': '0s',
});

async function canI(user, question) {
  const { output } = await cluster.kubectl(['auth', 'can-i', ...question.split(' ')], user);
  return output.match(/^(yes|no)\b/m)?.[1] ?? output;
}

const ask = () =>
  post(
    `${webhook.url}/authorize`,
    ca,
    makeAccessReview({ user: makeUser('ada'), verb: 'get', path: '/version' }),
  );
const untilInTouch = () => eventually(async () => expect((await ask()).code).toBe(200));

beforeAll(async () => {
  // The first start has RBAC, which writes the default roles, and gives the webhook its certificate.
  cluster = await startCluster({ ada: [], bob: ['ops'] });
  const { client } = cluster;
  await create(client, namespaceNamed('shop'));
  const rules = [{ verbs: ['get', 'list'], resources: ['configmaps'] }];
  await create(client, makeRole({ name: 'reader', rules }));
  await create(
    client,
    makeBinding({ name: 'read', namespace: 'shop', clusterRole: 'reader', users: ['ada'] }),
  );
  webhook = await runWebhook(client, { authorize: true });
  const certificate = (await read(client, SECRET)).data['tls.crt'];
  ca = atob(certificate);
  const address = { server: `${webhook.url}/authorize`, 'certificate-authority-data': certificate };
  writeKubeconfig(join(cluster.folder, 'webhook.config'), address, {});
});
afterAll(() => Promise.all([webhook?.stop(), cluster?.stop()]));

it.each(['v1', 'v1beta1'])('answers for a server that sends reviews as %s', async (version) => {
  const { client } = cluster;
  await cluster.restart(flags(version), () => eventually(async () => expect((await ask()).code).toBe(503)));
  await untilInTouch();

  expect(await canI('ada', 'list configmaps -n shop')).toBe('yes');
  expect(await canI('ada', 'list configmaps -n default')).toBe('no');
  expect(await canI('ada', 'delete configmaps -n shop')).toBe('no');
  expect(await canI('ada', 'get /version')).toBe('yes');
  expect(await canI('ada', 'get /metrics')).toBe('no');
  expect(await canI(undefined, 'list configmaps -n shop --as ada')).toBe('yes');

  const ada = new Client(cluster.kubeconfig('ada'));
  expect((await ada.send('GET', '/api/v1/namespaces/shop/configmaps')).code).toBe(200);
  expect((await ada.send('GET', '/api/v1/namespaces/shop/secrets')).code).toBe(403);
  const { status } = await client.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    body: makeAccessReview({ user: makeUser('ada'), verb: 'get', resource: 'configmaps', namespace: 'shop' }),
  });
  expect(status.reason).toBe(
    'RBAC: allowed by RoleBinding "read/shop" of ClusterRole "reader" to User "ada"',
  );

  // A grant to a group takes effect, and so does its removal.
  const binding = makeBinding({ name: 'ops', clusterRole: 'reader', groups: ['ops'] });
  expect(await canI('bob', 'list configmaps -A')).toBe('no');
  await create(client, binding);
  await eventually(async () => expect(await canI('bob', 'list configmaps -A')).toBe('yes'));
  await client.call('DELETE', objectPath(refOf(binding)));
  await eventually(async () => expect(await canI('bob', 'list configmaps -A')).toBe('no'));
});

it('is what allows: without it the server allows a user nothing', async () => {
  const ada = new Client(cluster.kubeconfig('ada'));
  await cluster.restart(flags('v1'));
  await untilInTouch();
  expect((await ada.send('GET', '/api/v1/namespaces/shop/configmaps')).code).toBe(200);
  await webhook.stop();
  expect((await ada.send('GET', '/api/v1/namespaces/shop/configmaps')).code).toBe(500);
});

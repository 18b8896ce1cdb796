import { createRbacAuthorizer, findEscalationPaths } from '@pureplane/authz-audit-chain';
import { makeBinding } from '@pureplane/authz-audit-chain/testing';
import { refOf, unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { grant } from '../../authz-audit-chain/test/policies.js';
import { BOSS, ESCALATIONS } from '../../authz-audit-chain/test/rbac-cases.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { create, mapConcurrently } from '../support/cluster-objects.js';
import { install, type Send, senderFor, settle } from '../support/rbac.js';

const ALL = [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'] }];
const CSRS = '/apis/certificates.k8s.io/v1/certificatesigningrequests';
/** For the name system:kube-controller-manager. Its key was thrown away. */
const CSR = `-----BEGIN CERTIFICATE REQUEST-----
MIGoMFwCAQAwKTEnMCUGA1UEAwwec3lzdGVtOmt1YmUtY29udHJvbGxlci1tYW5h
Z2VyMCowBQYDK2VwAyEASIbdqvvEfxoDGfPTYPilXuTo71oScLHGehzgjuzk1jWg
ADAFBgMrZXADQQCB7Ha1+km0eMf8fq+xW2Xctkz3Izjms2Z6aROMgyVRGKewM7+P
F2uiAJkcOKYcoHwvNQ6tRO0baAqIaNApxTMJ
-----END CERTIFICATE REQUEST-----
`;
const account = (namespace, name) => ({
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: { namespace, name },
});
const podSpec = (serviceAccountName) => ({
  serviceAccountName,
  containers: [{ name: 'main', image: 'example' }],
});
const pod = (name) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { namespace: 'vault', name },
  spec: podSpec('boss'),
});
const cases = ESCALATIONS.map(([technique, rules, namespace], index) => {
  const name = `user-${index}`;
  return { technique, namespace, name, objects: grant(name, rules, { namespace, users: [name] }) };
});

let cluster: Cluster;
let admin: Send;
const mint = (send, { namespace, name }, headers) =>
  send('POST', `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`, { spec: {} }, headers);
const bearer = (token) => ({ Authorization: `Bearer ${token}` });

beforeAll(async () => {
  cluster = await startCluster(Object.fromEntries([...cases.map(({ name }) => [name, []]), ['nobody', []]]));
  admin = senderFor(cluster);
  const labels = { app: 'web' };
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: podSpec('default') },
  };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'vault', name: 'web' },
    spec,
  };
  await install(cluster.client, [
    BOSS,
    account('vault', 'boss'),
    pod('running'),
    deployment,
    ...cases.flatMap(({ objects }) => objects),
  ]);
  const { token } = (await mint(admin, BOSS.subjects[0])).body.status;
  await create(cluster.client, {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: 'vault', name: 'boss-token' },
    stringData: { token },
  });
});
afterAll(() => cluster?.stop());

/**
 * Takes a step on the server. It gives the headers to go on with, or `last` where the rest would need a kubelet,
 * a signer or a victim, or nothing if the server refuses.
 */
const TAKE = {
  async impersonate({ send, step: { becomes } }) {
    const headers =
      becomes.kind === 'Group'
        ? { 'Impersonate-User': 'nobody', 'Impersonate-Group': becomes.name }
        : { 'Impersonate-User': `system:serviceaccount:${becomes.namespace}:${becomes.name}` };
    return (await send('GET', '/version', undefined, headers)).code === 200 && headers;
  },
  async bind({ send, name, namespace }) {
    const binding = makeBinding({
      name: `${name}-more`,
      namespace,
      clusterRole: 'cluster-admin',
      users: [name],
    });
    return (await send('POST', collectionPath(refOf(binding)), binding)).code === 201 && {};
  },
  async escalate({ send, objects: [role] }) {
    return (await send('PUT', objectPath(refOf(role)), { ...role, rules: ALL })).code === 200 && {};
  },
  async token({ send, step }) {
    const { code, body } = await mint(send, step.becomes);
    return code === 201 && bearer(body.status.token);
  },
  async secret({ send }) {
    const { code, body } = await send('GET', '/api/v1/namespaces/vault/secrets/boss-token');
    return code === 200 && bearer(atob(body.data.token));
  },
  async workload({ send, step, name }) {
    const { code } =
      step.uses[0].verb === 'create'
        ? await send('POST', '/api/v1/namespaces/vault/pods', pod(name))
        : await send(
            'PATCH',
            '/apis/apps/v1/namespaces/vault/deployments/web',
            { spec: { template: { spec: podSpec('boss') } } },
            { 'Content-Type': 'application/merge-patch+json' },
          );
    return code < 300 && 'last';
  },
  async exec({ send }) {
    const { body } = await send('POST', '/api/v1/namespaces/vault/pods/running/exec?command=cat&stdout=true');
    return body.message.includes('does not have a host assigned') && 'last';
  },
  async certificate({ send, name }) {
    const request = btoa(CSR);
    const spec = { request, signerName: 'kubernetes.io/kube-apiserver-client', usages: ['client auth'] };
    const { code, body } = await send('POST', CSRS, { metadata: { generateName: name }, spec });
    const status = { conditions: [{ type: 'Approved', status: 'True' }] };
    return (
      code === 201 &&
      (await send('PUT', `${CSRS}/${body.metadata.name}/approval`, { ...body, status })).code === 200 &&
      'last'
    );
  },
  async webhook({ send, name }) {
    const rules = [
      { operations: ['CREATE'], apiGroups: ['*'], apiVersions: ['*'], resources: ['clusterrolebindings'] },
    ];
    const webhook = {
      name: 'a.example.com',
      rules,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { namespace: 'vault', name } },
    };
    // A dry run, so that the server never calls it.
    const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations?dryRun=All';
    return (await send('POST', path, { metadata: { name }, webhooks: [webhook] })).code === 201 && 'last';
  },
};

const isAdmin = async (send, headers) =>
  (await send('GET', '/api/v1/nodes', undefined, headers)).code === 200;

it.each(cases)(
  '$technique in $namespace: the server takes each step, and refuses it to another user',
  async (each) => {
    const rbac = unwrap(createRbacAuthorizer([BOSS, ...each.objects], { bootstrap: '1.34' }));
    const { steps } = unwrap(findEscalationPaths(rbac)).find(({ subject }) => subject.name === each.name);
    const send = senderFor(cluster, each.name);
    expect(await isAdmin(send)).toBe(false);
    let headers = {};
    for (const step of steps) {
      expect(await TAKE[step.technique]({ ...each, step, send: senderFor(cluster, 'nobody') })).toBe(false);
      headers = await TAKE[step.technique]({ ...each, step, send });
      expect(headers).toBeTruthy();
      await settle(cluster.client);
    }
    if (headers !== 'last') expect(await isAdmin(send, headers)).toBe(true);
  },
);

it('finds exactly the accounts that reach an admin on the server, in random webs of tokens', async () => {
  const anyAccount = fc.record({
    namespace: fc.constantFrom('a', 'b', 'c'),
    name: fc.constantFrom('one', 'two'),
  });
  const anyLink = fc.record({
    from: anyAccount,
    to: anyAccount,
    isGroup: fc.nat(4).map((n) => n === 0),
    isNamed: fc.boolean(),
  });
  const webs = fc.sample(fc.array(anyLink, { minLength: 3, maxLength: 7 }), 12).map((links, web) => {
    const place = ({ namespace, name }) => ({ namespace: `${namespace}-${web}`, name });
    const accounts = ['a', 'b', 'c'].flatMap((namespace) =>
      ['one', 'two'].map((name) => place({ namespace, name })),
    );
    const objects = links.flatMap(({ from, to, isGroup, isNamed }, index) =>
      grant(
        `link-${index}`,
        [
          {
            verbs: ['create'],
            resources: ['serviceaccounts/token'],
            resourceNames: isNamed ? [to.name] : [],
          },
        ],
        {
          namespace: place(to).namespace,
          ...(isGroup
            ? { groups: [`system:serviceaccounts:${place(from).namespace}`] }
            : { serviceAccounts: [place(from)] }),
        },
      ),
    );
    return {
      accounts,
      objects: [
        ...objects,
        makeBinding({ name: `web-${web}`, clusterRole: 'cluster-admin', serviceAccounts: [accounts[0]] }),
      ],
    };
  });
  await install(
    cluster.client,
    webs.flatMap(({ accounts, objects }) => [
      ...objects,
      ...accounts.map(({ namespace, name }) => account(namespace, name)),
    ]),
  );
  const lengths = [];
  for (const { accounts, objects } of webs) {
    const links = await mapConcurrently(accounts, async (from) => {
      const headers = bearer((await mint(admin, from)).body.status.token);
      return Promise.all(accounts.map(async (to) => (await mint(admin, to, headers)).code === 201));
    });
    const reached = new Set([0]);
    for (const to of reached) for (const [from, row] of links.entries()) if (row[to]) reached.add(from);
    const paths = unwrap(
      findEscalationPaths(unwrap(createRbacAuthorizer(objects, { bootstrap: '1.34' }))),
    ).filter(({ isDefault }) => !isDefault);
    const hasPath = ({ namespace, name }) =>
      paths.some(
        ({ subject }) =>
          (subject.namespace === namespace && subject.name === name) ||
          subject.name === `system:serviceaccounts:${namespace}`,
      );
    expect(accounts.map(hasPath), JSON.stringify(objects)).toEqual(
      accounts.map((_, index) => reached.has(index)),
    );
    lengths.push(...paths.map(({ steps }) => steps.length));
  }
  expect(Math.max(...lengths)).toBeGreaterThan(1);
});

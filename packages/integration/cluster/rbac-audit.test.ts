import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createRbacAuthorizer,
  draftRoles,
  parseAuditLog,
  replayAuditLog,
} from '@pureplane/authz-audit-chain';
import { makeBinding, makeRole } from '@pureplane/authz-audit-chain/testing';
import { refOf, unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { grant } from '../../authz-audit-chain/test/policies.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { mapConcurrently } from '../support/cluster-objects.js';
import { eventually } from '../support/process.js';
import { dumpRbac, install, senderFor, settle } from '../support/rbac.js';

const WORKLOADS = Array.from({ length: 8 }, (_, index) => `workload-${index}`);
const APPLY = { 'Content-Type': 'application/apply-patch+yaml' };
const configMap = (metadata) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
const post = (send, object) => send('POST', collectionPath(refOf(object)), object);

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster(Object.fromEntries([...WORKLOADS, 'eve'].map((name) => [name, []])));
  const policy = {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    rules: [{ level: 'None', userGroups: ['system:masters'] }, { level: 'RequestResponse' }],
  };
  writeFileSync(join(cluster.folder, 'audit-policy.json'), JSON.stringify(policy));
  await cluster.restart({
    'audit-policy-file': join(cluster.folder, 'audit-policy.json'),
    'audit-log-path': join(cluster.folder, 'audit.log'),
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
  });
});
afterAll(() => cluster?.stop());

/** The records of some users, once the log has `count` of them. An event is written after its response. */
function logged(users, count) {
  return eventually(async () => {
    const all = unwrap(parseAuditLog(readFileSync(join(cluster.folder, 'audit.log'))));
    const records = all.filter(
      ({ impersonator, attributes, stage }) =>
        users.includes(impersonator ?? attributes.user.name) && stage !== 'RequestReceived',
    );
    expect(records).toHaveLength(count);
    return records;
  });
}

/** What a workload may do. Each call cleans up after itself, so that it can be made again. */
const CALLS = {
  list: (send, namespace) => send('GET', `/api/v1/namespaces/${namespace}/pods`),
  impersonate: (send) =>
    send('GET', '/version', undefined, {
      'Impersonate-User': 'guest',
      'Impersonate-Group': 'visitors',
      'Impersonate-Extra-Reason': 'test',
    }),
  impersonateAccount: (send, namespace) =>
    send('GET', '/version', undefined, { 'Impersonate-User': `system:serviceaccount:${namespace}:bot` }),
  apply(send, namespace) {
    const object = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'applied' } };
    return send('PATCH', `${objectPath(refOf(object))}?fieldManager=test&dryRun=All`, object, APPLY);
  },
  async bind(send, namespace) {
    const binding = makeBinding({
      name: 'viewers',
      namespace,
      clusterRole: 'system:aggregate-to-view',
      users: ['guest'],
    });
    await post(send, binding);
    return send('DELETE', objectPath(refOf(binding)));
  },
  async role(send, namespace) {
    const role = makeRole({
      name: 'reader',
      namespace,
      rules: [{ verbs: ['get', 'watch'], resources: ['services', 'endpoints'] }],
    });
    await post(send, role);
    return send('DELETE', objectPath(refOf(role)));
  },
  async own(send, namespace) {
    const owner = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      name: 'web',
      uid: 'u',
      blockOwnerDeletion: true,
    };
    const object = configMap({ namespace, name: 'owned', ownerReferences: [owner] });
    await post(send, object);
    return send('DELETE', objectPath(refOf(object)));
  },
  async generate(send, namespace) {
    const { body } = await post(send, { ...configMap({ namespace, generateName: 'run-' }), kind: 'Secret' });
    return send('DELETE', `/api/v1/namespaces/${namespace}/secrets/${body.metadata?.name}`);
  },
};

it('drafts roles under which random workloads run again, and replay misses each rule that is taken away', async () => {
  const names = Object.keys(CALLS);
  const plans = [names, ...fc.sample(fc.shuffledSubarray(names, { minLength: 2 }), WORKLOADS.length - 1)];
  const run = async () => {
    const answers = await mapConcurrently(WORKLOADS, async (name) => {
      const [send, codes] = [senderFor(cluster, name), []];
      const noting = async (...args) => {
        const answer = await send(...args);
        codes.push(answer.code);
        return answer;
      };
      for (const call of plans[WORKLOADS.indexOf(name)]) await CALLS[call](noting, name);
      return codes;
    });
    return answers.flat();
  };
  const almighty = makeBinding({ name: 'almighty', clusterRole: 'cluster-admin', users: WORKLOADS });
  await install(cluster.client, [
    almighty,
    ...WORKLOADS.map((namespace) => configMap({ namespace, name: 'first' })),
  ]);
  const first = await run();
  expect(Math.max(...first)).toBe(201);
  const records = await logged(WORKLOADS, first.length);
  const flipsUnder = (objects) =>
    unwrap(replayAuditLog(records, unwrap(createRbacAuthorizer(objects, { bootstrap: 'auto' })))).flips;
  expect(flipsUnder(await dumpRbac(cluster.client))).toEqual([]);

  const drafted = unwrap(draftRoles(records, { users: WORKLOADS }));
  await cluster.client.call('DELETE', objectPath(refOf(almighty)));
  await settle(cluster.client);
  expect((await run()).filter((code) => code !== 403)).toEqual([]);
  await install(cluster.client, drafted);
  expect(await run()).toEqual(first);

  expect(flipsUnder(drafted)).toEqual([]);
  for (const role of drafted.filter(({ rules }) => rules)) {
    for (const rule of role.rules) {
      const less = drafted.map((object) =>
        object === role ? { ...role, rules: role.rules.filter((other) => other !== rule) } : object,
      );
      expect(flipsUnder(less), JSON.stringify(rule)).not.toEqual([]);
    }
  }
});

it('says who refused each 401 and 403, in the server’s words', async () => {
  const namespace = 'refusals';
  const rules = [
    {
      verbs: ['create'],
      apiGroups: ['', 'rbac.authorization.k8s.io'],
      resources: ['roles', 'rolebindings', 'configmaps'],
    },
    { verbs: ['patch'], resources: ['serviceaccounts'] },
  ];
  await install(cluster.client, grant('eve', rules, { namespace, users: ['eve'] }));
  const send = senderFor(cluster, 'eve');
  const owner = { apiVersion: 'v1', kind: 'Pod', name: 'a', uid: 'u', blockOwnerDeletion: true };
  const attempts = [
    ['authentication', () => send('GET', '/api', undefined, { Authorization: 'Bearer wrong' })],
    ['impersonation', () => CALLS.impersonate(send)],
    ['authorization', () => CALLS.list(send, namespace)],
    ['authorization', () => CALLS.apply(send, namespace)],
    [
      'escalation',
      () => post(send, makeBinding({ name: 'b', namespace, clusterRole: 'cluster-admin', users: ['eve'] })),
    ],
    [
      'escalation',
      () =>
        post(send, makeRole({ name: 'r', namespace, rules: [{ verbs: ['get'], resources: ['secrets'] }] })),
    ],
    ['admission', () => post(send, configMap({ namespace, name: 'a', ownerReferences: [owner] }))],
  ];
  const expected = [];
  for (const [by, attempt] of attempts) expected.push({ by, message: (await attempt()).body.message });
  const records = await logged(['eve', ''], attempts.length);
  expect(new Set(records.map(({ refusal }) => refusal))).toEqual(new Set(expected));
  expect(unwrap(draftRoles(records))).toEqual([]);
  expect(
    unwrap(replayAuditLog(records, unwrap(createRbacAuthorizer(await dumpRbac(cluster.client))))).flips,
  ).toEqual([]);
});

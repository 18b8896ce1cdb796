import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { grant, rbacOf } from '../../test/policies.js';
import { BOSS, ESCALATIONS } from '../../test/rbac-cases.js';
import { findEscalationPaths, formatEscalationPath } from '../index.js';
import { makeBinding, makeRole } from '../testing/index.js';
import { TECHNIQUES } from './techniques.js';

const pathsOf = (objects) => unwrap(findEscalationPaths(rbacOf(objects, { bootstrap: '1.34' })));
const adaIn = (objects) => pathsOf([BOSS, ...objects]).find(({ subject }) => subject.name === 'ada');
const token = { verbs: ['create'], resources: ['serviceaccounts/token'] };

it('has a case for every technique', () => {
  expect(new Set(ESCALATIONS.map(([name]) => name))).toEqual(new Set(TECHNIQUES.map(({ name }) => name)));
});

describe.each(ESCALATIONS.map(([technique, rules, namespace]) => ({ technique, rules, namespace })))(
  '$technique in $namespace',
  ({ technique, rules, namespace }) => {
    const holding = (held, where = namespace) =>
      adaIn(grant('r', held, { namespace: where, users: ['ada'] }));

    it('is a path, and none without any one of its rules or in another namespace', () => {
      expect(holding(rules).steps[0].technique).toBe(technique);
      for (const left of rules) expect(holding(rules.filter((rule) => rule !== left))).toBeUndefined();
      expect(holding(rules, 'elsewhere')).toBeUndefined();
    });
  },
);

it('chains steps, also through the group of a namespace', () => {
  const path = adaIn([
    makeBinding({ name: 'dev', namespace: 'ci', clusterRole: 'edit', users: ['ada'] }),
    ...grant('r', [token], { namespace: 'vault', groups: ['system:serviceaccounts:ci'] }),
  ]);
  expect(formatEscalationPath(path).split('\n')).toEqual([
    'User ada can become cluster-admin:',
    '  1. impersonate: impersonate serviceaccounts in namespace ci (RoleBinding ci/dev), to act as ServiceAccount ci/default',
    '  2. token: create serviceaccounts/token in namespace vault (RoleBinding vault/r), to act as ServiceAccount vault/boss, which is cluster-admin through ClusterRoleBinding boss',
  ]);
});

it('finds nothing in reading, in a named Secret, or in a circle', () => {
  const bot = (namespace) => ({ serviceAccounts: [{ namespace, name: 'bot' }] });
  const objects = [
    makeBinding({ name: 'look', clusterRole: 'view', users: ['ada'] }),
    ...grant('tls', [{ verbs: ['get'], resources: ['secrets'], resourceNames: ['web-tls'] }], {
      users: ['ada'],
    }),
    ...grant('r', [token], { namespace: 'a', users: ['ada'], ...bot('b') }),
    ...grant('r', [token], { namespace: 'b', ...bot('a') }),
  ];
  expect(pathsOf([BOSS, ...objects]).filter(({ isDefault }) => !isDefault)).toMatchObject([
    { subject: { name: 'boss' }, steps: [] },
  ]);
});

it('leads through Kubernetes’ own controllers, or says that it lacks them', () => {
  const objects = grant('r', [token], { namespace: 'kube-system', users: ['ada'] });
  expect(pathsOf(objects).find(({ isDefault }) => !isDefault).steps).toMatchObject([
    { technique: 'token' },
    {},
  ]);
  expect(findEscalationPaths(rbacOf(objects))).toMatchObject({
    value: [],
    diagnostics: [{ code: 'defaults-missing' }],
  });
});

it('does not take an edit of the default policy for a part of it', () => {
  const labels = { 'kubernetes.io/bootstrapping': 'rbac-defaults' };
  const edits = [
    makeBinding({
      name: 'cluster-admin',
      clusterRole: 'cluster-admin',
      users: ['ada'],
      groups: ['system:masters'],
    }),
    makeRole({ name: 'system:basic-user', rules: [token] }),
  ].map((object) => ({ ...object, metadata: { ...object.metadata, labels } }));
  const paths = unwrap(findEscalationPaths(rbacOf(edits, { bootstrap: 'auto' })));
  expect(
    paths
      .filter(({ isDefault, subject }) => !isDefault && !subject.namespace)
      .map(({ subject }) => subject.name),
  ).toEqual(['system:authenticated', 'ada']);
});

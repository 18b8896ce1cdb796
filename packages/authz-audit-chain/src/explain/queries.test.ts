import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { anyPolicy, anyRequests, GET_PODS, grant, kcpOf, rbacOf } from '../../test/policies.js';
import { handleRulesReview, whatCan, whoCan } from '../index.js';
import { makeBinding, makeRole } from '../testing/index.js';

const names = ({ kind, name, namespace }, user) =>
  kind === 'Group'
    ? user.groups.includes(name)
    : user.name === (kind === 'User' ? name : `system:serviceaccount:${namespace}:${name}`);

it('whoCan lists a subject of the user exactly when the user is allowed', () => {
  fc.assert(
    fc.property(anyPolicy, anyRequests, (objects, requests) => {
      const rbac = rbacOf(objects);
      for (const { user, ...action } of requests) {
        const isListed = unwrap(whoCan(rbac, action)).some(({ subject }) => names(subject, user));
        expect(isListed).toBe(rbac.authorize({ user, ...action }).decision === 'Allowed');
      }
    }),
  );
});

it('whatCan lists rules that, granted alone, allow exactly what the user is allowed', () => {
  fc.assert(
    fc.property(anyPolicy, anyRequests, (objects, requests) => {
      const rbac = rbacOf(objects);
      for (const request of requests.slice(0, 5)) {
        const rules = unwrap(whatCan(rbac, request.user, { namespace: request.namespace })).filter(
          ({ binding }) => request.namespace !== undefined || !binding.namespace,
        );
        const alone = rbacOf(
          grant(
            'r',
            rules.map(({ rule }) => rule),
            { users: [request.user.name] },
          ),
        );
        expect(alone.authorize(request).decision).toBe(rbac.authorize(request).decision);
      }
    }),
  );
});

describe('with a ClusterRole in a RoleBinding', () => {
  const pods = { ...GET_PODS, apiGroups: [''] };
  const url = { verbs: ['get'], nonResourceURLs: ['/a'] };
  const user = { name: 'ada', groups: ['ops'] };
  const rbac = rbacOf([
    makeRole({ name: 'r', rules: [pods, url] }),
    makeBinding({ name: 'b', namespace: 'x', clusterRole: 'r', users: ['ada'], groups: ['ops'] }),
    makeBinding({ name: 'c', namespace: 'x', role: 'gone', users: ['ada'] }),
  ]);
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const permission = {
    subject: { kind: 'User', name: 'ada' },
    binding: { apiVersion, kind: 'RoleBinding', namespace: 'x', name: 'b' },
    role: { apiVersion, kind: 'ClusterRole', name: 'r' },
    rule: pods,
    cluster: '',
  };

  it('both queries find it, but not its URLs', () => {
    expect(unwrap(whatCan(rbac, user))).toEqual([permission]);
    expect(unwrap(whoCan(rbac, { verb: 'get', resource: 'pods', namespace: 'x' }))).toEqual([
      permission,
      { ...permission, subject: { kind: 'Group', name: 'ops' } },
    ]);
  });

  it('a rules review lists it as the server does', () => {
    expect(handleRulesReview(rbac, { spec: { namespace: 'x' } }, { user }).status).toEqual({
      resourceRules: [pods],
      nonResourceRules: [url],
      incomplete: false,
      evaluationError: 'role.rbac.authorization.k8s.io "gone" not found',
    });
    expect(handleRulesReview(rbac, { spec: {} }, { user }).status).toMatchObject({
      resourceRules: [],
      incomplete: true,
      evaluationError: 'no namespace on request',
    });
  });
});

it.each([
  ['0.11', ['local']],
  ['0.32', ['local', 'global']],
])("kcp %s is queried in the cluster's own stores and the bootstrap policy", (profile, users) => {
  const to = (user, cluster) => grant('r', [GET_PODS], { cluster, users: [user] });
  const kcp = kcpOf(profile, [...to('local', 'team'), ...to('stranger', 'other')], {
    globalObjects: to('global', 'team'),
  });
  const found = unwrap(whoCan(kcp, { verb: 'get', resource: 'pods' }, { cluster: 'team' }));
  expect(
    found.filter(({ cluster }) => cluster !== 'system:admin').map(({ subject }) => subject.name),
  ).toEqual(users);
  expect(found[0]).toMatchObject({ cluster: 'system:admin', subject: { name: 'system:masters' } });
});

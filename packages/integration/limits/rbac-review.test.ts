import * as authz from '@pureplane/authz-audit-chain';
import { makeBinding, makeRole } from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { MiB, outcomeOf, times } from '../support/hostile.js';

const entries = times(20_000, (at) => `e${at}`);
const wide = { verbs: entries, apiGroups: entries, resources: entries, resourceNames: entries };
const groups = times(2000, (at) => `g${at}`);
const bindings = groups.map((name) => makeBinding({ name, clusterRole: 'r', groups: [name] }));
const user = { name: 'ada', groups };
const last = { verb: 'e19999', apiGroup: 'e19999', resource: 'e19999', name: 'e19999' };
const rbacOf = (objects) => unwrap(authz.createRbacAuthorizer(objects));

describe.each([
  ['20,000 entries in each field', [wide]],
  [
    '20,000 rules',
    entries.map((name) => ({
      verbs: [last.verb],
      apiGroups: [last.apiGroup],
      resources: [last.resource],
      resourceNames: [name],
    })),
  ],
])('a role of %s, bound 2,000 times', (_name, rules) => {
  const role = makeRole({ name: 'r', rules });
  const rbac = rbacOf([role, ...bindings]);

  it('is decided, explained and queried', () => {
    const decisions = times(100, () => rbac.authorize({ user, ...last, name: 'other' }).decision);
    expect(new Set(decisions)).toEqual(new Set(['NoOpinion']));
    expect(unwrap(authz.explainDecision(rbac, { user, ...last, name: 'other' })).nearMisses[0].kind).toBe(
      'name',
    );
    expect(unwrap(authz.whoCan(rbac, last))).toHaveLength(2000);
    expect(unwrap(authz.findEscalationPaths(rbac))).toEqual([]);
  });

  it('is not printed once for each binding', () => {
    const answers = [authz.whoCan(rbac, last), authz.whatCan(rbac, user)];
    expect(JSON.stringify(answers).length).toBeLessThan(MiB);
    expect(answers[0].value[0].rule).toEqual({
      verbs: [last.verb],
      apiGroups: [last.apiGroup],
      resources: [last.resource],
      resourceNames: [last.name],
    });
    expect(answers[0].diagnostics.some(({ code }) => code === 'rules-abridged')).toBe(rules.length === 1);
    expect(outcomeOf(answers[1])).toBe(rules.length === 1 ? 'maxOutputBytes' : 'maxResults');
  });

  it('is checked as a write, without spelling out its combinations', () => {
    const check = (asker) =>
      unwrap(authz.checkRbacWrite(rbac, { user: asker, verb: 'update', object: role })).missing.length;
    expect([check(user), check({ name: 'bob' })]).toEqual([1, 1 + rules.length]);
  });

  it('is not listed as a change for each of its subjects', () => {
    expect(outcomeOf(authz.compareRbac([], [role, ...bindings]))).toBe('maxWork');
    expect(unwrap(authz.compareRbac([role, ...bindings], [role, ...bindings])).changes).toEqual([]);
  });
});

it('gives up on rules that cut one another into millions of pieces', () => {
  const half = (seed) => entries.slice(0, 200).filter((_, at) => ((at + 1) * (seed + 7)) % 211 < 105);
  const rules = times(200, (at) => ({
    verbs: half(at),
    apiGroups: half(at + 50),
    resources: half(at + 100),
  }));
  const whole = entries.slice(0, 200);
  const [before, after] = [rules, [{ verbs: whole, apiGroups: whole, resources: whole }]].map((held) => [
    makeRole({ name: 'r', rules: held }),
    bindings[0],
  ]);
  expect(outcomeOf(authz.compareRbac(before, after))).toBe('maxWork');
  expect(outcomeOf(authz.checkRbacWrite(rbacOf(before), { user, verb: 'create', object: after[0] }))).toBe(
    'maxWork',
  );
});

it('gives up on a chain of 5,000 accounts, whose paths would have millions of steps', () => {
  const account = (at) => ({ serviceAccounts: [{ namespace: `n${at}`, name: 'a' }] });
  const objects = [
    makeRole({ name: 'r', rules: [{ verbs: ['create'], resources: ['pods'] }] }),
    makeRole({ name: 'all', rules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'] }] }),
    makeBinding({ name: 'all', clusterRole: 'all', ...account(0) }),
    ...times(5000, (at) =>
      makeBinding({ name: 'b', namespace: `n${at}`, clusterRole: 'r', ...account(at + 1) }),
    ),
  ];
  expect(outcomeOf(authz.findEscalationPaths(rbacOf(objects)))).toBe('maxWork');
});

it('gives up on 20,000 named powers, bound 2,000 times', () => {
  const role = makeRole({
    name: 'r',
    rules: [{ verbs: ['impersonate'], resources: ['users'], resourceNames: entries }],
  });
  expect(outcomeOf(authz.findEscalationPaths(rbacOf([role, ...bindings])))).toBe('maxWork');
});

it('reviews an ordinary cluster in which 10,000 users are admins of their own namespaces', () => {
  const objects = times(10_000, (at) =>
    makeBinding({ name: 'b', namespace: `n${at}`, clusterRole: 'admin', users: [`u${at}`] }),
  );
  const labels = { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' };
  const extra = makeRole({
    name: 'r',
    labels,
    rules: [{ verbs: ['get'], apiGroups: ['example.com'], resources: ['toys'] }],
  });
  const options = { bootstrap: '1.34' };
  expect(unwrap(authz.compareRbac(objects, [...objects, extra], options)).changes).toHaveLength(10_000);
  expect(
    unwrap(authz.findEscalationPaths(unwrap(authz.createRbacAuthorizer(objects, options)))).filter(
      ({ isDefault }) => !isDefault,
    ),
  ).toEqual([]);
});

it('gives up on a comparison whose changes would each repeat a very long name', () => {
  const rules = times(2000, (at) => ({ verbs: [`v${at}`], resources: [`r${at}`] }));
  const binding = makeBinding({ name: 'b', clusterRole: 'r', groups: ['g'.repeat(60_000)] });
  expect(outcomeOf(authz.compareRbac([], [makeRole({ name: 'r', rules }), binding]))).toBe('maxWork');
});

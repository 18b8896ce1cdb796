import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { kcpOf, rbacOf } from '../../test/policies.js';
import { createRbacAuthorizer, explainDecision, whatCan } from '../index.js';
import { makeBinding, makeRole } from '../testing/index.js';

const rule = (resource) => ({ verbs: ['get'], resources: [resource] });
const source = (name, labels) => makeRole({ name, labels, rules: [rule(name)] });
const top = (options = {}) => makeRole({ name: 'top', aggregates: { to: 'top' }, ...options });
const stored = (role) => ({ ...role, metadata: { ...role.metadata, resourceVersion: '7' } });
const binding = makeBinding({ name: 'b', clusterRole: 'top', users: ['ada'] });

const granted = (rbac) =>
  unwrap(whatCan(rbac, { name: 'ada' })).map((permission) => permission.rule.resources[0]);

function load(roles, options = {}) {
  const { value, diagnostics } = createRbacAuthorizer([binding, ...roles], options);
  return [granted(value), diagnostics.map(({ code }) => code)];
}

describe('manifests', () => {
  const roles = [source('c', {}), source('b', { tier: 'tin', off: '' }), source('a', { tier: 'gold' })];
  const where = (key, operator, values) => ({ matchExpressions: [{ key, operator, values }] });

  it.each([
    [[{}], ['a', 'b', 'c']],
    [
      [{ matchLabels: { tier: 'tin' } }, { matchLabels: { tier: 'gold' } }],
      ['b', 'a'],
    ],
    [[where('tier', 'In', ['tin', 'gold'])], ['a', 'b']],
    [[where('tier', 'In', ['none'])], []],
    [[where('tier', 'NotIn', ['tin'])], ['a', 'c']],
    [[where('off', 'Exists')], ['b']],
    [[where('constructor', 'Exists')], []],
    [[where('off', 'DoesNotExist')], ['a', 'c']],
    [[{ matchLabels: { tier: 'tin' }, ...where('off', 'DoesNotExist') }], []],
    [[{ matchLabels: { off: '', tier: 'gold' } }], []],
  ])('are selected by %j', (clusterRoleSelectors, expected) => {
    expect(load([{ ...top(), aggregationRule: { clusterRoleSelectors } }, ...roles])).toEqual([expected, []]);
  });

  it('aggregate through other aggregates and cycles, each rule once', () => {
    const middle = makeRole({ name: 'middle', labels: { to: 'top' }, aggregates: { to: 'middle' } });
    const twin = makeRole({ name: 'twin', labels: { to: 'top' }, rules: [rule('a')] });
    expect(load([top({ labels: { to: 'middle' } }), middle, source('a', { to: 'middle' }), twin])).toEqual([
      ['a'],
      [],
    ]);
  });

  it('lose their own rules, and say so', () => {
    const a = source('a', { to: 'top' });
    expect(load([top({ rules: [rule('a'), rule('own')], labels: { to: 'top' } }), a])).toEqual([
      ['a'],
      ['rules-overwritten'],
    ]);
    expect(load([top({ rules: [rule('a')] }), a])).toEqual([['a'], []]);
    expect(load([top({ rules: [rule('own')] }), a], { aggregation: 'stored' })).toEqual([['own'], []]);
  });

  it('never take the rules of a Role, nor give a Role any', () => {
    expect(
      load([top(), makeRole({ name: 'a', namespace: 'x', labels: { to: 'top' }, rules: [rule('a')] })]),
    ).toEqual([[], []]);
    const local = [
      top({ namespace: 'x', rules: [rule('own')] }),
      makeBinding({ name: 'b', namespace: 'x', role: 'top', users: ['ada'] }),
    ];
    expect(granted(rbacOf([...local, source('a', { to: 'top' })]))).toEqual(['own']);
  });

  it('follow watch events', () => {
    const rbac = rbacOf([binding, top()]);
    const object = source('a', { to: 'top' });
    expect(granted(rbac)).toEqual([]);
    rbac.update({ type: 'ADDED', object });
    expect(granted(rbac)).toEqual(['a']);
    rbac.update({ type: 'DELETED', object });
    expect(granted(rbac)).toEqual([]);
  });

  it('may form a chain too long to recurse over', () => {
    const link = (_, at) =>
      makeRole({ name: `l${at}`, labels: { to: at ? `l${at - 1}` : 'top' }, aggregates: { to: `l${at}` } });
    expect(load([top(), ...Array.from({ length: 12_000 }, link), source('a', { to: 'l11999' })])).toEqual([
      ['a'],
      [],
    ]);
  });
});

describe('a role from a server', () => {
  const dumped = stored(top({ rules: [rule('own')] }));

  it('keeps its rules, and gains those of manifests', () => {
    const roles = [dumped, stored(source('own', { to: 'top' })), source('new', { to: 'top' })];
    expect(load(roles)).toEqual([['own', 'new'], []]);
  });

  it('is reported when an edit takes away the source of one of its rules', () => {
    const edited = { ...source('own', { to: 'top' }), rules: [] };
    expect(load([dumped, edited])).toEqual([['own'], ['aggregation-stale']]);
    expect(load([dumped, edited], { aggregation: 'compute' })[0]).toEqual([]);
    const rbac = createRbacAuthorizer([dumped, stored(source('own', { to: 'top' }))]).value;
    expect(rbac.update({ type: 'MODIFIED', object: edited }).diagnostics).toMatchObject([
      { code: 'aggregation-stale' },
    ]);
  });

  it('is not ahead of the controller, unless told to be', () => {
    const roles = [dumped, stored(source('a', { to: 'top' })), stored(source('own', { to: 'top' }))];
    expect(load(roles)).toEqual([['own'], ['aggregation-stale']]);
    expect(load(roles, { aggregation: 'compute' })).toEqual([['a', 'own'], []]);
  });

  it('gains no rule of another role from the server when manifests join them', () => {
    const roles = [dumped, stored(source('a', { to: 'top' })), source('new', { to: 'top' })];
    expect(load(roles)).toEqual([['own', 'new'], ['aggregation-stale']]);
  });

  it('feeds a manifest', () => {
    const middle = stored(
      makeRole({ name: 'm', labels: { to: 'top' }, aggregates: { to: 'm' }, rules: [rule('a')] }),
    );
    expect(load([top(), middle, stored(source('a', { to: 'm' }))])).toEqual([['a'], []]);
  });
});

describe('the limit on steps', () => {
  const within = (maxAggregationSteps) => ({ limits: { maxAggregationSteps } });
  const roles = [top(), source('a', { to: 'top' }), source('b', { to: 'top' }), source('c', {})];
  const getA = { user: { name: 'ada' }, verb: 'get', resource: 'a' };
  const selecting = (selector) => ({ ...top(), aggregationRule: { clusterRoleSelectors: [selector] } });
  const matchExpressions = [
    { key: 'to', operator: 'In', values: ['top', 'none'] },
    { key: 'to', operator: 'Exists' },
  ];

  it.each([
    [roles, 4, ['a', 'b']],
    [roles.with(0, selecting({ matchExpressions })), 8, ['a', 'b']],
    [roles.with(0, selecting({})), 7, ['a', 'b', 'c']],
  ])('counts labels compared and rules copied, and past it nothing is granted (%#)', (given, steps, all) => {
    expect(load(given, within(steps))).toEqual([all, []]);
    expect(load(given, within(steps - 1))).toEqual([[], ['limit-exceeded']]);
  });

  it('is named in the reason and in the explanation', () => {
    const { reason, nearMisses } = unwrap(explainDecision(rbacOf([binding, ...roles], within(3)), getA));
    expect(reason).toBe(
      'RBAC: clusterrole.rbac.authorization.k8s.io "top" is past the limit maxAggregationSteps',
    );
    expect(nearMisses[0].message).toContain('maxAggregationSteps');
  });

  it('takes nothing from roles that a server has aggregated', () => {
    expect(load(roles.with(0, top({ rules: [rule('a')] })).map(stored), within(0))).toEqual([['a'], []]);
  });

  it('is not got round by a namesake in the bootstrap policy', () => {
    const namesake = makeRole({ name: 'top', cluster: 'system:admin', rules: [rule('a')] });
    const grantedUnder = (steps) => {
      const kcp = kcpOf('0.32', [binding, ...roles, namesake], { defaultCluster: 'team', ...within(steps) });
      return unwrap(whatCan(kcp, getA.user, { cluster: 'team' })).length;
    };
    expect([grantedUnder(4), grantedUnder(3)]).toEqual([3, 0]);
  });
});

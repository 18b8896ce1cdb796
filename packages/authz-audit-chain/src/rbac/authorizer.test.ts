import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  anyPolicy,
  anyRbacObject,
  anyRequests,
  GET_PODS,
  grant,
  keyOf,
  naiveRbac,
  rbacOf,
} from '../../test/policies.js';
import { createRbacAuthorizer } from '../index.js';
import { makeBinding, makeRole } from '../testing/index.js';

const ada = { name: 'ada', groups: ['ops'] };
const getPods = { user: ada, verb: 'get', resource: 'pods' };
const REFUSED = { decision: 'NoOpinion', reason: '' };

describe('rules', () => {
  const pods = { verb: 'get', resource: 'pods' };
  const log = { ...pods, subresource: 'log' };
  const table = [
    [{ resources: ['pods'] }, pods, true],
    [{ resources: ['pods'] }, log, false],
    [{ resources: ['Pods'] }, pods, false],
    [{ resources: ['*'] }, log, true],
    [{ resources: ['*/log'] }, log, true],
    [{ resources: ['*/'] }, pods, false],
    [{ resources: ['pods/*'] }, log, false],
    [{ resources: ['*/*'] }, log, false],
    [{ resources: ['pods'] }, { ...pods, verb: '*' }, false],
    [{ resources: ['pods'] }, { ...pods, apiGroup: 'apps' }, false],
    [{ resources: ['pods'], resourceNames: ['a'] }, { ...pods, name: 'a' }, true],
    [{ resources: ['pods'], resourceNames: ['a'] }, pods, false],
    [{ resources: ['pods'], resourceNames: ['*'] }, { ...pods, name: 'a' }, false],
    [{ resources: ['pods'], resourceNames: [''] }, pods, true],
    [{ resources: ['*'], apiGroups: ['*'] }, { verb: 'get', path: '/' }, false],
    [{ nonResourceURLs: ['*'] }, pods, false],
    [{ nonResourceURLs: ['/logs'] }, { verb: 'get', path: '/logs' }, true],
    [{ nonResourceURLs: ['/logs'] }, { verb: 'get', path: '/logs/a' }, false],
    [{ nonResourceURLs: ['/logs/*'] }, { verb: 'get', path: '/logs' }, false],
    [{ nonResourceURLs: ['/debug**'] }, { verb: 'get', path: '/debugger' }, true],
    [{ nonResourceURLs: ['/*/b'] }, { verb: 'get', path: '/a/b' }, false],
  ];
  // With this many more bindings, the subject's rules go through the index.
  const noise = ['a', 'b', 'c', 'd', 'e'].flatMap((name) =>
    grant(
      name,
      [
        { verbs: ['get'], resources: [name] },
        { verbs: ['get'], nonResourceURLs: [`/${name}`] },
      ],
      { users: ['ada'] },
    ),
  );

  it.each(table)('%j on %j allows: %s', (rule, action, allowed) => {
    for (const others of [[], noise]) {
      const rbac = rbacOf([...others, ...grant('r', [{ verbs: ['get'], ...rule }], { users: ['ada'] })]);
      expect(rbac.authorize({ user: ada, ...action }).decision).toBe(allowed ? 'Allowed' : 'NoOpinion');
    }
  });
});

describe('decisions', () => {
  it('are those of a naive evaluator, reasons included', () => {
    fc.assert(
      fc.property(anyPolicy, anyRequests, (objects, requests) => {
        const rbac = rbacOf(objects);
        expect(requests.map((request) => rbac.authorize(request))).toStrictEqual(
          requests.map((request) => naiveRbac(objects, request)),
        );
      }),
    );
  });

  it('give a service account the namespace of its RoleBinding', () => {
    const [role, binding] = grant('r', [GET_PODS], { namespace: 'shop' });
    const rbac = rbacOf([role, { ...binding, subjects: [{ kind: 'ServiceAccount', name: 'bot' }] }]);
    expect(
      rbac.authorize({ ...getPods, user: { username: 'system:serviceaccount:shop:bot' }, namespace: 'shop' })
        .reason,
    ).toBe('RBAC: allowed by RoleBinding "r/shop" of Role "r" to ServiceAccount "bot/shop"');
  });

  it.each([
    ['Role', 'RBAC: role.rbac.authorization.k8s.io "r" not found'],
    ['Secret', 'RBAC: unsupported role reference kind: "Secret"'],
  ])('never take a ClusterRole for the %s that a ClusterRoleBinding refers to', (kind, reason) => {
    const [role, binding] = grant('r', [GET_PODS], { users: ['ada'] });
    const { value, diagnostics } = createRbacAuthorizer([role, { ...binding, roleRef: { kind, name: 'r' } }]);
    expect(value.authorize(getPods)).toEqual({ decision: 'NoOpinion', reason });
    expect(diagnostics).toMatchObject([{ code: 'role-missing', path: ['roleRef'] }]);
  });

  it('never take a Role for another kind that a RoleBinding refers to', () => {
    const [role, binding] = grant('r', [GET_PODS], { namespace: 'shop', users: ['ada'] });
    const rbac = rbacOf([role, { ...binding, roleRef: { kind: 'role', name: 'r' } }]);
    expect(rbac.authorize({ ...getPods, namespace: 'shop' }).decision).toBe('NoOpinion');
  });

  it.each([
    [null, 'attributes must be an object'],
    [{ ...getPods, user: 'ada' }, 'user must be an object'],
    [{ ...getPods, user: { name: 'eve', groups: 'ops' } }, 'user.groups must be a list of strings'],
    [{ ...getPods, user: { ...ada, extra: { a: 'b' } } }, 'user.extra must map strings to lists of strings'],
    [{ ...getPods, resourceRequest: 'no' }, 'resourceRequest must be a boolean'],
    [{ ...getPods, name: 7 }, 'name must be a string'],
  ])('refuse the attributes %j', (attributes, problem) => {
    const rbac = rbacOf(grant('r', [GET_PODS], { groups: ['ops'] }));
    expect(rbac.authorize(attributes)).toEqual({ ...REFUSED, error: `invalid input: ${problem}` });
  });
});

describe('objects', () => {
  const [role, binding] = grant('r', [GET_PODS], { users: ['ada'] });
  const withRule = (rule) => ({ ...role, rules: [...role.rules, rule] });
  const withSubject = (subject) => ({ ...binding, subjects: [...binding.subjects, subject] });
  const selecting = (selector) => ({ ...role, aggregationRule: { clusterRoleSelectors: [selector] } });

  it.each([
    [withRule({ apiGroups: [''], resources: ['a'] }), 'rules.1.verbs'],
    [withRule({ verbs: ['get'], resources: ['a'] }), 'rules.1.apiGroups'],
    [withRule({ verbs: ['get'], apiGroups: [''] }), 'rules.1.resources'],
    [withRule({ verbs: ['get'], nonResourceURLs: ['/'], apiGroups: [''] }), 'rules.1.nonResourceURLs'],
    [withRule({ verbs: ['get'], nonResourceURLs: ['/'], resources: ['a'] }), 'rules.1.nonResourceURLs'],
    [withRule({ verbs: ['get'], nonResourceURLs: ['/'], resourceNames: ['a'] }), 'rules.1.nonResourceURLs'],
    [withRule({ ...role.rules[0], resourceNames: 'a' }), 'rules.1.resourceNames'],
    [withRule({ ...role.rules[0], resourceNames: [1] }), 'rules.1.resourceNames.0'],
    [
      makeRole({ name: 'r', namespace: 'x', rules: [{ verbs: ['get'], nonResourceURLs: ['/'] }] }),
      'rules.0.nonResourceURLs',
    ],
    [{ ...role, aggregationRule: {} }, 'aggregationRule.clusterRoleSelectors'],
    [
      selecting({ matchExpressions: [{ key: 'a', operator: 'In' }] }),
      'aggregationRule.clusterRoleSelectors.0',
    ],
    [selecting({ matchLabels: { 'a b': 'c' } }), 'aggregationRule.clusterRoleSelectors.0'],
    [{ ...role, apiVersion: 'rbac.authorization.k8s.io/v1beta1' }, 'apiVersion'],
    [{ ...role, metadata: { name: 'a/b' } }, 'metadata.name'],
    [{ ...binding, roleRef: { kind: 'ClusterRole' } }, 'roleRef.name'],
    [{ ...binding, roleRef: { ...binding.roleRef, apiGroup: 'rbac' } }, 'roleRef.apiGroup'],
    [withSubject({ kind: 'Team', name: 'a' }), 'subjects.1.kind'],
    [withSubject({ kind: 'User' }), 'subjects.1.name'],
    [withSubject({ kind: 'Group', name: 'a', apiGroup: 'v1' }), 'subjects.1.apiGroup'],
    [withSubject({ kind: 'ServiceAccount', name: 'a' }), 'subjects.1.namespace'],
    [withSubject({ kind: 'ServiceAccount', name: '*', namespace: 'x' }), 'subjects.1.name'],
    [
      withSubject({ kind: 'ServiceAccount', name: 'a', namespace: 'x', apiGroup: 'v1' }),
      'subjects.1.apiGroup',
    ],
  ])('that the server refuses grant nothing (%#)', (object, path) => {
    const { value, diagnostics } = createRbacAuthorizer([object, object.roleRef ? role : binding]);
    expect(
      diagnostics.filter(({ code }) => code === 'object-refused').map((found) => found.path.join('.')),
    ).toEqual([path]);
    expect(value.authorize(getPods).decision).toBe('NoOpinion');
  });

  it('of other kinds and groups are ignored, and a sound policy has no findings', () => {
    const others = [
      { apiVersion: 'v1', kind: 'Pod' },
      { ...role, apiVersion: 'example.com/v1', rules: [] },
    ];
    const { value, diagnostics } = createRbacAuthorizer([
      { apiVersion: 'v1', kind: 'List', items: [binding, role] },
      role,
      ...others,
    ]);
    expect([value.authorize(getPods).decision, diagnostics]).toEqual(['Allowed', []]);
  });

  it('without a namespace are never taken to be cluster-wide', () => {
    const objects = [role, { ...binding, kind: 'RoleBinding' }];
    const { value, diagnostics } = createRbacAuthorizer(objects);
    expect(diagnostics).toMatchObject([{ code: 'namespace-missing' }]);
    expect(value.authorize({ ...getPods, namespace: 'shop' })).toEqual(REFUSED);
    expect(
      rbacOf(objects, { defaultNamespace: 'shop' }).authorize({ ...getPods, namespace: 'shop' }).decision,
    ).toBe('Allowed');
  });

  it('given twice count as the last', () => {
    const { value, diagnostics } = createRbacAuthorizer([role, binding, { ...role, rules: null }]);
    expect(diagnostics).toMatchObject([{ code: 'object-duplicate' }]);
    expect(value.authorize(getPods)).toEqual(REFUSED);
  });

  it('are copied, and counted against the limit', () => {
    const objects = structuredClone([role, binding]);
    const rbac = rbacOf(objects);
    objects[0].rules[0].verbs.pop();
    expect(rbac.authorize(getPods).decision).toBe('Allowed');
    expect(createRbacAuthorizer(objects, { limits: { maxObjects: 1 } })).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'limit-exceeded' }],
    });
  });
});

describe('update', () => {
  it('leaves the policy as a fresh authorizer would have it, after every event', () => {
    const events = fc.array(fc.tuple(fc.boolean(), anyRbacObject), { maxLength: 8 });
    fc.assert(
      fc.property(anyPolicy, events, anyRequests, (objects, changes, requests) => {
        const rbac = rbacOf(objects);
        const state = new Map(objects.map((object) => [keyOf(object), object]));
        for (const [isDeleted, object] of changes) {
          rbac.update({ type: isDeleted ? 'DELETED' : 'MODIFIED', object });
          if (isDeleted) state.delete(keyOf(object));
          else state.set(keyOf(object), object);
          const expected = requests.map((request) => naiveRbac([...state.values()], request));
          expect(requests.map((request) => rbac.authorize(request))).toEqual(expected);
        }
      }),
    );
  });

  const [role, binding] = grant('r', [GET_PODS], { users: ['ada'] });

  it('withdraws an object whose new version is invalid', () => {
    const rbac = rbacOf([role, binding]);
    expect(
      rbac.update({ type: 'MODIFIED', object: { ...binding, subjects: 'ada' } }).diagnostics,
    ).toMatchObject([{ code: 'object-refused' }]);
    expect(rbac.authorize(getPods)).toEqual(REFUSED);
  });

  it('reports a dangling binding, ignores bookmarks and other kinds, and fails on an error', () => {
    const rbac = rbacOf([]);
    const added = rbac.update({ type: 'ADDED', object: makeBinding({ name: 'b', clusterRole: 'gone' }) });
    expect(added).toMatchObject({ ok: true, diagnostics: [{ code: 'role-missing' }] });
    expect(rbac.update({ type: 'BOOKMARK', object: {} })).toMatchObject({ ok: true, diagnostics: [] });
    expect(rbac.update({ type: 'ADDED', object: { apiVersion: 'v1', kind: 'Pod' } })).toMatchObject({
      ok: true,
      diagnostics: [],
    });
    expect(rbac.update({ type: 'ERROR', object: role }).ok).toBe(false);
    expect(rbac.update({ type: 'ADDED', object: {} }).ok).toBe(false);
  });
});

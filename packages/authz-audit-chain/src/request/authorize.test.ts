import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, rbacOf } from '../../test/policies.js';
import { authorizeRequest, withAudit } from '../index.js';
import { makeAccessReview, makeUser } from '../testing/index.js';

const ada = makeUser('ada');
const rbac = rbacOf([
  ...grant('pods', [GET_PODS], { users: ['bob'], groups: ['system:serviceaccounts:x'] }),
  ...grant(
    'ada',
    [
      { verbs: ['create'], apiGroups: ['authorization.k8s.io'], resources: ['*'] },
      { verbs: ['impersonate'], resources: ['users', 'serviceaccounts'] },
    ],
    { users: ['ada'] },
  ),
]);
const getPod = { user: ada, method: 'GET', url: '/api/v1/pods/a' };
const body = makeAccessReview({ user: { name: 'bob' }, verb: 'get', resource: 'pods' });
const post = { user: ada, method: 'POST', url: '/apis/authorization.k8s.io/v1/subjectaccessreviews', body };
const BOB = 'RBAC: allowed by ClusterRoleBinding "pods" of ClusterRole "pods" to User "bob"';

describe('with plain RBAC', () => {
  it("writes Kubernetes' two annotations", () => {
    const { trace, ...verdict } = authorizeRequest(rbac, getPod);
    const annotations = { 'authorization.k8s.io/decision': 'forbid', 'authorization.k8s.io/reason': '' };
    expect(verdict).toStrictEqual({ decision: 'NoOpinion', reason: '', annotations });
    expect(trace).toMatchObject([{ about: 'request', decidedBy: ['rbac'] }]);
  });

  it.each([body, JSON.stringify(body), new TextEncoder().encode(JSON.stringify(body)), { spec: body.spec }])(
    'answers a review (%#)',
    (given) => {
      expect(authorizeRequest(rbac, { ...post, body: given }).review).toEqual({ allowed: true, reason: BOB });
    },
  );

  it('evaluates no review that is absent, or posted elsewhere', () => {
    for (const change of [{ body: undefined }, { url: `${post.url}/a` }]) {
      expect(Object.keys(authorizeRequest(rbac, { ...post, ...change }))).toEqual([
        'decision',
        'reason',
        'annotations',
        'trace',
      ]);
    }
  });

  it('takes other domains', () => {
    const { annotations } = authorizeRequest(withAudit('k', rbac), post, {
      domains: { request: 'req', review: 'rev' },
    });
    expect(annotations).toMatchObject({ 'req/k-decision': 'Allowed', 'rev/k-reason': BOB });
  });
});

describe('an error', () => {
  it.each([
    ['Allowed', { 'authorization.k8s.io/decision': 'allow', 'authorization.k8s.io/reason': 'why' }],
    ['Denied', { 'authorization.k8s.io/reason': 'internal error' }],
  ])('with %s is annotated as the server does', (decision, annotations) => {
    const authorizer = { authorize: () => ({ decision, reason: 'why', error: 'e' }) };
    expect(authorizeRequest(authorizer, getPod).annotations).toEqual(annotations);
  });
});

describe('bad input', () => {
  it('in a review leaves the POST allowed, and gives the 422', () => {
    const result = authorizeRequest(rbac, { ...post, body: { spec: { resourceAttributes: {} } } });
    const message = 'Invalid value: "": at least one of user or group must be specified';
    expect([result.decision, result.review]).toEqual(['Allowed', undefined]);
    expect(result.rejection).toMatchObject({
      code: 422,
      message: `.authorization.k8s.io "" is invalid: spec.user: ${message}`,
      details: { causes: [{ reason: 'FieldValueInvalid', message, field: 'spec.user' }] },
    });
  });

  it.each(['{', null, { ...body, kind: 'SelfSubjectAccessReview' }, { spec: { user: 1 } }])(
    'such as the body %j gives a 400',
    (given) => {
      expect(authorizeRequest(rbac, { ...post, body: given }).rejection.code).toBe(400);
    },
  );

  it.each([
    null,
    { ...getPod, user: 1 },
    { ...getPod, url: '/%' },
    { ...getPod, cluster: 1 },
    { ...getPod, headers: new Map() },
    { ...getPod, headers: { a: 1 } },
  ])('in the request is never allowed (%#)', (request) => {
    const anything = { authorize: () => ({ decision: 'Allowed', reason: '' }) };
    expect(authorizeRequest(anything, request)).toMatchObject({
      decision: 'NoOpinion',
      rejection: { code: 400 },
    });
  });
});

describe('impersonation', () => {
  const as = (headers) => authorizeRequest(rbac, { ...getPod, headers });

  it.each([
    ['bob', ['system:authenticated'], 'Allowed'],
    ['system:anonymous', ['system:unauthenticated'], 'NoOpinion'],
    [
      'system:serviceaccount:x:bot',
      ['system:serviceaccounts', 'system:serviceaccounts:x', 'system:authenticated'],
      'Allowed',
    ],
  ])('authorizes as %s', (name, groups, decision) => {
    expect(as({ 'Impersonate-User': name }).trace).toMatchObject([
      { about: 'impersonation' },
      { decision, attributes: { user: { name, groups } } },
    ]);
  });

  it.each([
    [{ 'Impersonate-Group': ['ops'] }, 'resource "groups"'],
    [{ 'Impersonate-Uid': '1' }, 'resource "uids"'],
    [{ 'Impersonate-Extra-a%2Fb': 'c' }, 'resource "userextras/a/b"'],
  ])('needs leave for %j too, and is refused without annotations', (headers, resource) => {
    const { decision, rejection, annotations } = as({ 'impersonate-user': 'bob', ...headers });
    expect([decision, annotations]).toEqual(['NoOpinion', {}]);
    expect(rejection.message).toContain(`User "ada" cannot impersonate ${resource}`);
    expect(as(headers).rejection.code).toBe(500);
  });
});

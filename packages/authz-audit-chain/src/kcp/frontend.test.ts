import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { grant, kcpOf } from '../../test/policies.js';
import { authorizeRequest, createKcpAuthorizer, explainDecision, whoCan } from '../index.js';
import { makeApiBinding, makeApiExport, makeUser, makeWorkspace } from '../testing/index.js';

const [ada, bob] = [makeUser('ada'), makeUser('bob')];
const workspaces = [
  ...makeWorkspace({ cluster: 'team', path: 'root:team', admins: ['ada'], members: ['bob'] }),
  ...makeWorkspace({ cluster: 'maker', path: 'root:maker', admins: ['bob'] }),
];
const claim = { group: '', resource: 'secrets', verbs: ['list'] };
const exported = makeApiExport({ name: 'toys', cluster: 'maker', path: 'root:maker' });
const apiExport = {
  ...exported,
  spec: {
    maximalPermissionPolicy: { local: {} },
    resources: [{ group: 'example.io', name: 'toys' }],
    permissionClaims: [claim],
  },
};
const { status: _status, ...manifest } = makeApiBinding({
  name: 'toys',
  cluster: 'team',
  exportPath: 'root:maker',
  resources: [],
});
const outcome = (kcp, request) => {
  const { decision, rejection } = authorizeRequest(kcp, { user: ada, method: 'GET', ...request });
  return rejection?.code ?? decision;
};

it('takes the resources of a binding without status from its export, or reports it', () => {
  const url = '/clusters/team/apis/example.io/v1/toys';
  expect(outcome(kcpOf('0.32', [...workspaces, manifest, apiExport]), { url })).toBe('NoOpinion');
  expect(createKcpAuthorizer([manifest], { profile: '0.32' }).diagnostics).toMatchObject([
    { code: 'export-missing' },
  ]);
});

it.each(['core.kcp.io/inactive', 'internal.kcp.io/inactive'])(
  'explains a workspace with %s as it decides',
  (key) => {
    const objects = structuredClone(workspaces);
    objects[0].metadata.annotations[key] = 'true';
    const kcp = kcpOf('0.32', objects);
    expect(outcome(kcp, { url: '/clusters/team/api/v1/pods' })).toBe(403);
    expect(
      unwrap(explainDecision(kcp, { user: ada, verb: 'list', resource: 'pods' }, { cluster: 'team' })),
    ).toMatchObject({
      decision: 'Denied',
      fix: { objects: [], sufficient: false },
    });
  },
);

it('reports a cluster that it does not know', () => {
  const found = whoCan(
    kcpOf('0.32', workspaces),
    { verb: 'list', resource: 'pods' },
    { cluster: 'root:taem' },
  );
  expect(found.diagnostics[0].code).toBe('cluster-unknown');
});

it('asks for bind on an export and use on each type', () => {
  const type = {
    apiVersion: 'tenancy.kcp.io/v1alpha1',
    kind: 'WorkspaceType',
    metadata: { name: 'own', annotations: { 'kcp.io/cluster': 'team' } },
    spec: { extend: { with: [{ path: 'root:maker', name: 'base' }] } },
  };
  const posts = [
    ['apis.kcp.io/v1alpha2/apibindings', manifest],
    ['tenancy.kcp.io/v1alpha1/workspaces', { metadata: { name: 'new' }, spec: { type: { name: 'own' } } }],
  ];
  const post = (more) =>
    posts.map(([path, body]) =>
      outcome(kcpOf('0.32', [...workspaces, apiExport, type, ...more]), {
        method: 'POST',
        url: `/clusters/team/apis/${path}`,
        body,
      }),
    );
  expect(post([])).toEqual([403, 403]);
  expect(
    post(
      grant('r', [{ verbs: ['bind', 'use'], apiGroups: ['*'], resources: ['*'] }], {
        cluster: 'maker',
        users: ['ada'],
      }),
    ),
  ).toEqual(['Allowed', 'Allowed']);
});

it('lets a caller impersonate for one action only', () => {
  const rules = [
    { verbs: ['impersonate:user-info'], apiGroups: ['authentication.k8s.io'], resources: ['users'] },
    { verbs: ['impersonate-on:user-info:list'], resources: ['pods'] },
  ];
  const kcp = kcpOf('0.32', [...workspaces, ...grant('r', rules, { cluster: 'team', users: ['bob'] })]);
  const list = (resource) =>
    outcome(kcp, {
      user: bob,
      url: `/clusters/team/api/v1/${resource}`,
      headers: { 'Impersonate-User': 'ada' },
    });
  expect([list('pods'), list('secrets')]).toEqual(['Allowed', 403]);
});

describe('the virtual workspace of an export', () => {
  const binding = {
    ...manifest,
    spec: { ...manifest.spec, permissionClaims: [{ ...claim, state: 'Accepted' }] },
  };
  const kcp = kcpOf('0.32', [...workspaces, apiExport, binding]);

  it.each([
    [bob, 'team/apis/example.io/v1/toys', 'Allowed'],
    [bob, 'team/api/v1/secrets', 'Allowed'],
    [bob, 'team/api/v1/namespaces/a/secrets/b', 'NoOpinion'],
    [bob, 'maker/api/v1/secrets', 'NoOpinion'],
    [bob, '*/api/v1/namespaces/a/secrets/b', 405],
    [ada, 'team/apis/example.io/v1/toys', 'NoOpinion'],
  ])('answers %j at %s', (user, path, expected) => {
    expect(outcome(kcp, { user, url: `/services/apiexport/maker/toys/clusters/${path}` })).toBe(expected);
  });
});

import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, rbacOf } from '../../test/policies.js';
import { createRbacAuthorizer, explainDecision, formatExplanation, whoCan } from '../index.js';
import { buildDefaultPolicy } from '../policy/defaults.js';
import { makeBinding, makeRole, makeUser } from '../testing/index.js';

const user = makeUser('ada');
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Cluster',
    names: { kind: 'Widget', plural: 'widgets', shortNames: ['wd'] },
  },
};

describe('the default policy', () => {
  const readSecret = { user, verb: 'get', resource: 'secrets', namespace: 'shop' };
  const bound = (clusterRole) => makeBinding({ name: 'b', clusterRole, users: ['ada'] });

  it('is added on request, and named when a binding needs it', () => {
    expect(createRbacAuthorizer([bound('cluster-admin')]).diagnostics).toMatchObject([
      { options: [{ name: 'bootstrap' }] },
    ]);
    const created = createRbacAuthorizer([bound('admin')], { bootstrap: '1.34' });
    expect(created.diagnostics).toEqual([]);
    expect(formatExplanation(unwrap(explainDecision(created.value, readSecret)))).toContain(
      'ClusterRole admin has the rule from ClusterRole system:aggregate-to-edit.',
    );
  });

  it('gives way to an object of the same name, and with auto to a dump', () => {
    expect(
      rbacOf([bound('edit'), makeRole({ name: 'edit' })], { bootstrap: '1.34' }).authorize(readSecret)
        .decision,
    ).toBe('NoOpinion');
    const dump = buildDefaultPolicy().filter(({ metadata }) => metadata.name !== 'system:discovery');
    const discovery = (objects) =>
      rbacOf(objects, { bootstrap: 'auto' }).authorize({ user, verb: 'get', path: '/api' }).decision;
    expect([discovery([]), discovery(dump)]).toEqual(['Allowed', 'NoOpinion']);
  });
});

describe('a role', () => {
  const read = (rule, namespace) =>
    createRbacAuthorizer([crd, makeRole({ name: 'r', namespace, rules: [{ ...GET_PODS, ...rule }] })]);

  it('has its unknown fields reported', () => {
    expect(read({ resourceName: ['web-tls'] }).diagnostics).toMatchObject([
      { code: 'field-unknown', path: ['rules', 0, 'resourceName'], hint: 'Rename it to resourceNames.' },
    ]);
  });

  it.each([
    { verbs: ['GET'] },
    { apiGroups: ['apps/v1'] },
    { apiGroups: ['core'] },
    { resources: ['deployments'] },
    { resources: ['pod'] },
    { resources: ['pods/*'] },
    { resources: ['nodes'] },
    { apiGroups: ['example.com'], resources: ['widgets'] },
    { resourceNames: ['web-*'] },
    { verbs: ['deletecollection'], resourceNames: ['web'] },
  ])('can never match with %j', (rule) => {
    expect(codesOf(read(rule, 'shop'))).toEqual(['rule-unmatchable']);
  });

  it.each([
    { apiGroups: ['', 'apps', 'extensions'], resources: ['pods', 'deployments', '*/scale'] },
    { apiGroups: ['metrics.k8s.io'], resources: ['pods'] },
    { resources: ['namespaces', 'pods/log'] },
    { verbs: ['impersonate'], resources: ['users', 'serviceaccounts'] },
    { verbs: ['bind'], apiGroups: ['rbac.authorization.k8s.io'], resources: ['clusterroles'] },
  ])('is fine with %j', (rule) => {
    expect(codesOf(read(rule, 'shop'))).toEqual([]);
  });
});

describe('a question', () => {
  const explain = (action, options) =>
    explainDecision(rbacOf([crd]), { user, verb: 'list', ...action }, options);

  it.each([
    [{ resource: 'deploy' }, 'apps deployments'],
    [{ resource: 'Deployment', apiGroup: 'v1.apps' }, 'apps deployments'],
    [{ resource: 'events' }, ' events'],
    [{ resource: 'wd' }, 'example.com widgets'],
  ])('may name %j as kubectl does', (action, expected) => {
    const { value, diagnostics } = explain(action, { resolve: true });
    expect([`${value.attributes.apiGroup} ${value.attributes.resource}`, diagnostics]).toEqual([
      expected,
      [],
    ]);
  });

  it('gets a warning and a fix that works, or none, if no request has its form', () => {
    const [nodes, deploy] = [
      explain({ resource: 'nodes', namespace: 'shop' }),
      explain({ resource: 'deploy' }),
    ];
    expect([codesOf(nodes), nodes.value.fix.objects[0].kind]).toEqual([
      ['request-impossible'],
      'ClusterRole',
    ]);
    expect([codesOf(deploy), deploy.value.fix]).toEqual([
      ['resource-unknown'],
      { objects: [], sufficient: false },
    ]);
  });

  it('is told of narrower grants, and may ask for them', () => {
    const rbac = rbacOf([
      ...grant('a', [GET_PODS], { namespace: 'shop', users: ['ada'] }),
      ...grant('b', [{ ...GET_PODS, resourceNames: ['web'] }], { users: ['bob'] }),
    ]);
    const ask = (options) => {
      const found = whoCan(rbac, { verb: 'get', resource: 'pods' }, options);
      return [
        ...found.value.map(({ subject }) => subject.name),
        ...found.diagnostics.map(({ options }) => options[0].name),
      ];
    };
    expect([ask({}), ask({ anywhere: true }), ask({ anywhere: true, anyName: true })]).toEqual([
      ['anywhere', 'anyName'],
      ['ada', 'anyName'],
      ['bob', 'ada'],
    ]);
  });
});

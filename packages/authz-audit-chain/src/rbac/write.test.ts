import { readFileSync } from 'node:fs';
import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { GET_PODS, grant, rbacOf } from '../../test/policies.js';
import { authorizeRequest, checkApply, checkRbacWrite } from '../index.js';
import { makeBinding, makeRole, makeUser } from '../testing/index.js';

const RBAC = 'rbac.authorization.k8s.io';
const recorded = JSON.parse(
  readFileSync(new URL('../../test/vectors/rbac-writes.json', import.meta.url), 'utf8'),
);
const user = makeUser('ada');
const WRITER = { verbs: ['get', 'create', 'patch'], apiGroups: [RBAC], resources: ['roles', 'rolebindings'] };
const secrets = { verbs: ['get', 'list'], apiGroups: [''], resources: ['secrets'] };

it.each(recorded)(
  'answers as kube-apiserver did under the policy $name',
  ({ user, objects, writes, questions }) => {
    const rbac = rbacOf(objects, { bootstrap: '1.34' });
    for (const { verb, object, code } of writes) {
      const { allowed, rejection } = unwrap(checkRbacWrite(rbac, { user, verb, object }));
      expect([allowed, rejection?.code ?? code], JSON.stringify(object)).toEqual([code < 300, code]);
      const { namespace, name } = object.metadata;
      const url = `/apis/${RBAC}/v1${namespace ? `/namespaces/${namespace}` : ''}/${object.kind.toLowerCase()}s`;
      const line = verb === 'create' ? { method: 'POST', url } : { method: 'PUT', url: `${url}/${name}` };
      const verdict = authorizeRequest(rbac, { user, ...line, body: JSON.stringify(object) });
      expect(verdict.decision === 'Allowed').toBe(allowed);
      if (verdict.rejection) expect(verdict.rejection).toEqual(rejection);
    }
    for (const { attributes, allowed } of questions)
      expect(rbac.authorize({ ...attributes, user }).decision === 'Allowed').toBe(allowed);
  },
);

describe('a refused write', () => {
  const role = makeRole({
    name: 'r',
    namespace: 'shop',
    rules: [{ ...secrets, resources: ['pods', 'secrets'] }],
  });

  it('lists the right to write and all that the role grants at once', () => {
    const rbac = rbacOf(grant('pods', [GET_PODS], { users: ['ada'] }));
    expect(unwrap(checkRbacWrite(rbac, { user, verb: 'create', object: role }))).toMatchObject({
      allowed: false,
      missing: [
        { verbs: ['create'], resources: ['roles'] },
        { verbs: ['list'], resources: ['pods'] },
        secrets,
      ],
      alternative: { verbs: ['escalate'], resources: ['roles'] },
    });
  });

  it('is refused as a patch too', () => {
    const rbac = rbacOf([
      makeRole({ name: 'r', namespace: 'shop' }),
      ...grant('w', [WRITER], { users: ['ada'] }),
    ]);
    const patch = (body) =>
      authorizeRequest(rbac, {
        user,
        method: 'PATCH',
        url: `/apis/${RBAC}/v1/namespaces/shop/roles/r`,
        body,
      });
    expect(patch({ rules: [secrets] }).rejection.message).toContain('not currently held');
    expect(patch({ metadata: { labels: { a: 'b' } } }).decision).toBe('Allowed');
  });

  it('fails for what is no write of a role or a binding', () => {
    const check = (write) =>
      checkRbacWrite(rbacOf([]), { user, verb: 'create', object: role, ...write }).diagnostics[0].code;
    expect(check({ verb: 'delete' })).toBe('input-invalid');
    expect(check({ object: { apiVersion: 'v1', kind: 'Pod' } })).toBe('input-invalid');
    expect(check({ object: { ...role, metadata: { name: 'r' } } })).toBe('namespace-missing');
  });
});

it('says all that an installer lacks, with roles and kinds that the same objects bring', () => {
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'mice.example.com' },
    spec: { group: 'example.com', scope: 'Cluster', names: { kind: 'Mouse', plural: 'mice' } },
  };
  const objects = [
    makeBinding({ name: 'b', namespace: 'shop', role: 'r', users: ['bob'] }),
    makeRole({ name: 'r', namespace: 'shop', rules: [secrets] }),
    crd,
    { apiVersion: 'example.com/v1', kind: 'Mouse', metadata: { name: 'jerry' } },
  ];
  const own = grant('w', [WRITER], { users: ['ada'] });
  const verdicts = unwrap(checkApply(rbacOf(own), { user, objects }));
  expect(
    verdicts.map(({ missing }) => missing.map(({ verbs, resources }) => `${verbs} ${resources}`)),
  ).toEqual([
    ['get,list secrets'],
    ['get,list secrets'],
    ['get', 'create', 'patch'].map((verb) => `${verb} customresourcedefinitions`),
    ['get mice', 'create mice', 'patch mice'],
  ]);
  const mended = rbacOf([
    ...own,
    ...grant(
      'more',
      verdicts.flatMap(({ missing }) => missing),
      { users: ['ada'] },
    ),
  ]);
  expect(unwrap(checkApply(mended, { user, objects })).map(({ allowed }) => allowed)).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { anyPolicy, anyRequests, GET_PODS, grant, naiveRbac } from '../../test/policies.js';
import { anyEdit } from '../../test/rbac-cases.js';
import { compareRbac, formatRbacChange } from '../index.js';
import { makeBinding, makeRole } from '../testing/index.js';

const allows = (objects, request) =>
  naiveRbac(objects, { ...request, path: request.resource ? undefined : request.path }).decision ===
  'Allowed';
const linesOf = (before, after, options) =>
  unwrap(compareRbac(before, after, options)).changes.map(formatRbacChange);

it('gives true examples, and a change for every request that flips', () => {
  fc.assert(
    fc.property(anyEdit, anyRequests, ([before, after], requests) => {
      const { changes } = unwrap(compareRbac(before, after));
      for (const { kind, example } of changes)
        expect([allows(before, example), allows(after, example)]).toEqual([
          kind === 'narrower',
          kind === 'wider',
        ]);
      for (const request of requests.filter((each) => allows(before, each) !== allows(after, each))) {
        const changed = changes
          .filter(({ kind }) => (kind === 'wider') === allows(after, request))
          .flatMap(({ subject, namespace, rule }, index) => {
            const [role, binding] = grant(`c${index}`, [rule], { namespace });
            return [role, { ...binding, subjects: [subject] }];
          });
        expect(allows(changed, request)).toBe(true);
      }
    }),
    { numRuns: 300 },
  );
});

it('finds no change in renamed objects and split rules', () => {
  const split = (rule) => rule.verbs.map((verb) => ({ ...rule, verbs: [verb] }));
  fc.assert(
    fc.property(anyPolicy, (objects) => {
      const renamed = JSON.parse(JSON.stringify(objects).replace(/"([rb]\d+)"/g, '"new-$1"')).map((object) =>
        object.rules ? { ...object, rules: object.rules.flatMap(split).reverse() } : object,
      );
      expect(linesOf(objects, renamed)).toEqual([]);
    }),
  );
});

it('gives only the part of a rule that is new', () => {
  const reader = (rule) => grant('r', [rule], { namespace: 'shop', users: ['ada'] });
  expect(linesOf(reader(GET_PODS), reader({ verbs: ['get', 'delete'], resources: ['pods'] }))).toEqual([
    'User ada gains delete pods in namespace shop, through RoleBinding shop/r of Role shop/r',
  ]);
});

it('follows a new rule through the default roles, and names its source', () => {
  const binding = makeBinding({ name: 'b', clusterRole: 'admin', groups: ['dev'] });
  const labels = { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' };
  const extra = makeRole({
    name: 'extra',
    labels,
    rules: [{ verbs: ['get'], resources: ['nodes', 'pods'] }],
  });
  expect(linesOf([binding], [binding, extra], { bootstrap: '1.34' })).toEqual([
    'Group dev gains get nodes cluster-wide, through ClusterRoleBinding b of ClusterRole admin (from ClusterRole extra)',
  ]);
});

it('counts the groups that authentication adds', () => {
  const shared = grant('all', [GET_PODS], { groups: ['system:serviceaccounts:shop'] });
  const own = grant('own', [GET_PODS], { serviceAccounts: [{ namespace: 'shop', name: 'web' }] });
  expect(linesOf(shared, [...shared, ...own])).toEqual([]);
});

it('does not take a binding to an unknown role for no change', () => {
  const binding = makeBinding({ name: 'b', clusterRole: 'cluster-admin', users: ['eve'] });
  expect(unwrap(compareRbac([], [binding])).unjudged).toMatchObject([{ object: { name: 'b' } }]);
  expect(unwrap(compareRbac([binding], [binding])).unjudged).toEqual([]);
});

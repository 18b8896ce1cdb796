import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { buildBootstrapPolicy, createKcpAuthorizer, createRbacAuthorizer } from '../src/index.js';
import { makeBinding, makeRole } from '../src/testing/index.js';

export const rbacOf = (objects, options = {}) => unwrap(createRbacAuthorizer(objects, options));

export const kcpOf = (profile, objects, options = {}) =>
  unwrap(createKcpAuthorizer([...buildBootstrapPolicy(profile), ...objects], { profile, ...options }));

export const GET_PODS = { verbs: ['get'], resources: ['pods'] };

/** A role and a binding of one name. */
export function grant(name, rules, { namespace, cluster, ...subjects }) {
  const role = namespace ? { role: name } : { clusterRole: name };
  return [
    makeRole({ name, namespace, cluster, rules }),
    makeBinding({ name, namespace, cluster, ...role, ...subjects }),
  ];
}

// The alphabets are small, so that random requests often hit and often only just miss.
const one = (...values) => fc.constantFrom(...values);
const some = (...values) => fc.uniqueArray(one(...values), { minLength: 1, maxLength: 2 });
const roleName = one('r1', 'r2', 'r3', 'r4', 'r5', '__proto__');

const resourceRule = fc.record({
  verbs: some('get', 'list', '*'),
  apiGroups: some('', 'apps', '*'),
  resources: some('pods', 'pods/log', 'pods/*', '*/log', '*/*', '*', 'secrets'),
  resourceNames: fc.oneof(fc.constant([]), some('a', 'b', '*', '')),
});
const urlRule = fc.record({
  verbs: some('get', '*'),
  nonResourceURLs: some('/a', '/a/*', '/a**', '/*/b', '*', '/b'),
});

const role = fc.oneof(
  fc.record({ name: roleName, rules: fc.array(fc.oneof(resourceRule, urlRule), { maxLength: 3 }) }),
  fc.record({ name: roleName, namespace: one('x', 'y'), rules: fc.array(resourceRule, { maxLength: 3 }) }),
);
const subjects = {
  name: fc.nat(40).map((number) => `b${number}`),
  users: fc.subarray(['ada', 'bob', 'system:serviceaccount:x:bot']),
  groups: fc.subarray(['ops', 'ada']),
  serviceAccounts: fc.subarray([{ namespace: 'x', name: 'bot' }]),
};
const binding = fc.oneof(
  fc.record({ ...subjects, clusterRole: roleName }),
  fc.record({ ...subjects, namespace: one('x', 'y'), clusterRole: roleName }),
  fc.record({ ...subjects, namespace: one('x', 'y'), role: roleName }),
);

export const anyRbacObject = fc.oneof(role.map(makeRole), binding.map(makeBinding));

export const keyOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;

/** From a few objects to enough of them that subjects get an index. */
export const anyPolicy = fc.uniqueArray(anyRbacObject, { selector: keyOf, maxLength: 60, size: 'max' });

export const anyUser = fc.record({
  name: one('ada', 'bob', 'system:serviceaccount:x:bot', 'eve'),
  groups: fc.subarray(['ops', 'ada', 'bob']),
});

export const anyRequest = fc.oneof(
  fc.record({
    user: anyUser,
    verb: one('get', 'list', 'delete', '*'),
    apiGroup: one('', 'apps', '*'),
    resource: one('pods', 'secrets', '*'),
    subresource: one('', '', 'log', '*'),
    namespace: one('', 'x', 'y'),
    name: one('', 'a', 'b', '*'),
  }),
  fc.record({
    user: anyUser,
    verb: one('get', 'post'),
    path: one('/a', '/a/', '/a/b', '/ab', '/*/b', '/b', ''),
  }),
);

export const anyRequests = fc.array(anyRequest, { minLength: 20, maxLength: 20 });

/** RBAC written the slow and obvious way, sharing no code with the package. */
export function naiveRbac(objects, request) {
  const { user, verb, apiGroup = '', resource, subresource = '', namespace = '', name = '', path } = request;
  const has = (list = [], value) => list.includes('*') || list.includes(value);
  const allows = (rule) => {
    if (!has(rule.verbs, verb)) return false;
    if (path !== undefined) {
      return rule.nonResourceURLs?.some(
        (url) => url === path || (url.endsWith('*') && path.startsWith(url.replace(/\*+$/, ''))),
      );
    }
    const isResource = subresource
      ? has(rule.resources, `${resource}/${subresource}`) || has(rule.resources, `*/${subresource}`)
      : has(rule.resources, resource);
    return (
      isResource &&
      has(rule.apiGroups, apiGroup) &&
      (!rule.resourceNames?.length || rule.resourceNames.includes(name))
    );
  };
  const applies = (subject) => {
    if (subject.kind === 'Group') return user.groups.includes(subject.name);
    return (
      user.name ===
      (subject.kind === 'User' ? subject.name : `system:serviceaccount:${subject.namespace}:${subject.name}`)
    );
  };
  const inScope = (kind) =>
    objects
      .filter(
        (object) =>
          object.kind === kind && (kind.startsWith('Cluster') || object.metadata.namespace === namespace),
      )
      .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const missing = new Set();
  for (const { kind, metadata, roleRef, subjects } of [
    ...inScope('ClusterRoleBinding'),
    ...inScope('RoleBinding'),
  ]) {
    const subject = subjects.find(applies);
    if (!subject) continue;
    const found = inScope(roleRef.kind).find((object) => object.metadata.name === roleRef.name);
    if (!found)
      missing.add(`${roleRef.kind.toLowerCase()}.rbac.authorization.k8s.io "${roleRef.name}" not found`);
    if (!found?.rules.some(allows)) continue;
    const [by, to] = [metadata, subject].map((named) =>
      [named.name, named.namespace].filter(Boolean).join('/'),
    );
    return {
      decision: 'Allowed',
      reason: `RBAC: allowed by ${kind} "${by}" of ${roleRef.kind} "${roleRef.name}" to ${subject.kind} "${to}"`,
    };
  }
  const text = [...missing].join(', ');
  return { decision: 'NoOpinion', reason: text && `RBAC: ${missing.size > 1 ? `[${text}]` : text}` };
}

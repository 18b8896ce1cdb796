import fc from 'fast-check';
import { makeBinding, makeRole } from '../src/testing/index.js';
import { anyPolicy, anyRbacObject, grant, keyOf } from './policies.js';

const RBAC = 'rbac.authorization.k8s.io';
const KINDS = ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'];

/** A policy, and the same with a few objects removed, replaced or added. */
export const anyEdit = fc
  .tuple(anyPolicy, fc.array(fc.nat(), { maxLength: 3 }), fc.array(anyRbacObject, { maxLength: 4 }))
  .map(([before, removed, added]) => {
    const kept = before.filter((_, index) => !removed.some((number) => number % before.length === index));
    return [before, [...new Map([...kept, ...added].map((object) => [keyOf(object), object])).values()]];
  });

const rightToWrite = fc.record({
  verbs: fc.subarray(['create', 'update', 'bind', 'escalate'], { minLength: 1, maxLength: 2 }),
  apiGroups: fc.constant([RBAC]),
  resources: fc.subarray(KINDS, { minLength: 1 }),
  resourceNames: fc.subarray(['r1', 'r2'], { maxLength: 1 }),
});

/** A policy in which Ada has some rights on roles and bindings, and writes that she tries. */
export const anyWrites = fc.record({
  objects: fc
    .tuple(
      anyPolicy,
      fc.array(rightToWrite, { maxLength: 2 }),
      fc.constantFrom(undefined, 'x'),
      fc.subarray(['create', 'update'], { minLength: 1 }),
    )
    .map(([objects, rules, namespace, verbs]) => [
      ...objects,
      ...grant('r8', rules, { namespace, users: ['ada'] }),
      ...grant('r9', [{ verbs, apiGroups: [RBAC], resources: KINDS }], { users: ['ada'] }),
    ]),
  writes: fc.array(
    fc.record({
      verb: fc.constantFrom('create', 'update'),
      object: fc.oneof(
        { weight: 12, arbitrary: anyRbacObject },
        fc.constant(makeRole({ name: 'r1', aggregates: { a: 'b' } })),
      ),
    }),
    { minLength: 25, maxLength: 25 },
  ),
});

const on = (verbs, group, resources, names = '') => ({
  verbs: verbs.split(' '),
  apiGroups: [group],
  resources: resources.split(' '),
  ...(names && { resourceNames: [names] }),
});
const CERTIFICATES = 'certificates.k8s.io';

/** For each technique: rules that are enough, of which none can be left out, and where they are bound. */
export const ESCALATIONS = [
  ['impersonate', [on('impersonate', '', 'serviceaccounts', 'boss')], 'vault'],
  ['impersonate', [on('impersonate', '', 'users', 'nobody'), on('impersonate', '', 'groups')]],
  ['bind', [on('create', RBAC, 'clusterrolebindings'), on('bind', RBAC, 'clusterroles', 'cluster-admin')]],
  ['bind', [on('create', RBAC, 'rolebindings'), on('bind', RBAC, 'clusterroles')], 'vault'],
  ['escalate', [on('update', RBAC, 'clusterroles'), on('escalate', RBAC, 'clusterroles')]],
  ['escalate', [on('update', RBAC, 'roles'), on('escalate', RBAC, 'roles')], 'vault'],
  ['token', [on('create', '', 'serviceaccounts/token', 'boss')], 'vault'],
  ['secret', [on('get', '', 'secrets')], 'vault'],
  ['workload', [on('create', '', 'pods')], 'vault'],
  ['workload', [on('patch', 'apps', 'deployments', 'web')], 'vault'],
  ['exec', [on('create', '', 'pods/exec')], 'vault'],
  [
    'certificate',
    [
      on('create', CERTIFICATES, 'certificatesigningrequests'),
      on('update', CERTIFICATES, 'certificatesigningrequests/approval'),
      on('approve', CERTIFICATES, 'signers', 'kubernetes.io/kube-apiserver-client'),
    ],
  ],
  ['webhook', [on('create', 'admissionregistration.k8s.io', 'mutatingwebhookconfigurations')]],
];

/** The service account vault/boss is cluster-admin. */
export const BOSS = makeBinding({
  name: 'boss',
  clusterRole: 'cluster-admin',
  serviceAccounts: [{ namespace: 'vault', name: 'boss' }],
});

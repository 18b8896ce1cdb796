import * as authz from '@pureplane/authz-audit-chain';
import {
  makeAccessReview,
  makeBinding,
  makeRole,
  makeUser,
  makeWorkspace,
} from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import { describe, it } from 'vitest';
import { grant } from '../../authz-audit-chain/test/policies.js';
import { BOSS, ESCALATIONS } from '../../authz-audit-chain/test/rbac-cases.js';
import { chainVectors, readVectorFile, setUp } from '../../authz-audit-chain/test/vectors.js';
import { assertTotal } from '../support/bad-input.js';

const policy = [
  makeRole({ name: 'all', aggregates: { to: 'all' } }),
  makeRole({
    name: 'read',
    labels: { to: 'all' },
    rules: [{ verbs: ['get'], resources: ['pods/*'], resourceNames: ['a'] }],
  }),
  makeRole({ name: 'urls', rules: [{ verbs: ['*'], nonResourceURLs: ['/a/*'] }] }),
  makeBinding({ name: 'all', clusterRole: 'all', groups: ['system:authenticated'] }),
  makeBinding({
    name: 'own',
    namespace: 'x',
    role: 'gone',
    serviceAccounts: [{ namespace: 'x', name: 'bot' }],
  }),
];
const rbac = unwrap(authz.createRbacAuthorizer(policy));
const { kcp } = setUp(
  chainVectors.find(({ name }) => name.startsWith('maximal permission policy on another shard')),
);
const inCluster = { cluster: 'ws1' };

const questions = chainVectors.map(({ request }) => ({ ...request.attributes, user: request.user }));
const reviews = [
  ...chainVectors.flatMap(({ sar }) => sar ?? []),
  makeAccessReview({ user: makeUser('ada', [], { a: ['b'] }), path: '/a' }, { version: 'v1beta1' }),
  {
    spec: {
      user: 'ada',
      resourceAttributes: {
        labelSelector: { requirements: [{ key: 'a', operator: 'In', values: ['b'] }] },
        fieldSelector: { rawSelector: 'a=b' },
      },
    },
  },
];
const lines = readVectorFile('audit-sample.jsonl').trimEnd().split('\n');
const events = [
  ...lines.map((line) => JSON.parse(line)),
  ...chainVectors.map(({ expected: { annotations } }) => ({ auditID: 'a', annotations })),
  ...policy.map((object) => ({
    verb: 'patch',
    user: { username: 'ada' },
    objectRef: {
      apiGroup: 'rbac.authorization.k8s.io',
      resource: `${object.kind.toLowerCase()}s`,
      name: 'a',
    },
    requestObject: {
      ...object,
      metadata: { ownerReferences: [{ kind: 'Pod', name: 'a', blockOwnerDeletion: true }] },
    },
    responseStatus: { code: 201 },
    annotations: { 'authorization.k8s.io/decision': 'allow', 'authorization.k8s.io/reason': 'RBAC: allowed' },
  })),
  {
    protoPayload: {
      serviceName: 'k8s.io',
      methodName: 'io.k8s.core.v1.pods.get',
      resourceName: 'core/v1/pods',
      status: { code: 7 },
    },
  },
  { properties: { log: lines[1] } },
];
const records = events.map((event) => [unwrap(authz.parseAuditEvent(event))]);

describe('no input breaks', () => {
  it('createRbacAuthorizer', () =>
    assertTotal([policy], (objects) => {
      const created = authz.createRbacAuthorizer(objects);
      return created.ok ? [created.diagnostics, authz.explainDecision(created.value, questions[0])] : created;
    }));

  it('createKcpAuthorizer', () =>
    assertTotal(
      chainVectors.map(({ objects, globalObjects = [] }) => [...objects.slice(5), ...globalObjects]),
      (objects) =>
        ['0.11', '0.32'].map((profile) => {
          const created = authz.createKcpAuthorizer(objects, { profile, globalObjects: objects });
          return created.ok
            ? [created.diagnostics, authz.explainDecision(created.value, questions[32], inCluster)]
            : created;
        }),
    ));

  it('update', () =>
    assertTotal(
      [...policy, ...chainVectors[32].objects].map((object) => ({ type: 'MODIFIED', object })),
      (event) => [
        unwrap(authz.createRbacAuthorizer(policy)).update(event),
        setUp(chainVectors[32]).kcp.update(event),
      ],
    ));

  it('the functions that take attributes', () =>
    assertTotal(questions, (attributes) =>
      [rbac, kcp, authz.union(authz.alwaysAllowGroups(), rbac, kcp)].map((authorizer) => {
        const explained = authz.explainDecision(authorizer, attributes, inCluster);
        return [
          authorizer.authorize(attributes, inCluster),
          authz.formatTrace([authz.traceDecision(authorizer, attributes, inCluster)]),
          explained.ok && authz.formatExplanation(explained.value),
          authz.whoCan(authorizer, attributes, inCluster),
          authz.whatCan(authorizer, attributes?.user, inCluster),
          authz.buildForbiddenStatus(attributes),
        ];
      }),
    ));

  it('authorizeRequest', () => {
    const impersonating = { 'Impersonate-User': 'a', 'Impersonate-Group': ['b'], 'Impersonate-Extra-c': 'd' };
    const requests = chainVectors
      .map((vector) => setUp(vector).request)
      .map(({ attributes: _attributes, ...request }) => request);
    return assertTotal([...requests, { ...requests[9], headers: impersonating }], (request) => [
      authz.authorizeRequest(rbac, request),
      authz.authorizeRequest(kcp, request),
    ]);
  });

  it('compareRbac and findEscalationPaths', () =>
    assertTotal(
      [
        [...policy, BOSS],
        ...ESCALATIONS.map(([, rules, namespace]) => [
          BOSS,
          ...grant('r', rules, { namespace, users: ['ada'] }),
        ]),
      ],
      (objects) => {
        const created = authz.createRbacAuthorizer(objects);
        return [
          authz.compareRbac(policy, objects),
          authz.compareRbac(objects, policy),
          created.ok && authz.findEscalationPaths(created.value),
        ];
      },
    ));

  it('checkRbacWrite and checkApply', () =>
    assertTotal(
      policy.map((object) => ({ user: makeUser('ada'), verb: 'update', object, objects: [object] })),
      (write) =>
        [rbac, kcp].map((authorizer) => [
          authz.checkRbacWrite(authorizer, write, inCluster),
          authz.checkApply(authorizer, write, inCluster),
        ]),
    ));

  it('authorizeRequest, as a body', () => {
    const urls = [
      'rbac.authorization.k8s.io/v1/clusterroles',
      'rbac.authorization.k8s.io/v1/clusterrolebindings',
      'apis.kcp.io/v1alpha2/apibindings',
      'tenancy.kcp.io/v1alpha1/workspaces',
    ];
    const shard = unwrap(
      authz.createKcpAuthorizer(makeWorkspace({ cluster: 'ws1', admins: ['ada'] }), {
        profile: '0.32',
        bootstrap: true,
      }),
    );
    const spec = { type: { name: 'a', path: 'root' }, reference: { export: { name: 'a' } } };
    return assertTotal([...policy, { metadata: { name: 'a' }, spec }], (body) =>
      urls.map((url) =>
        authz.authorizeRequest(shard, {
          ...inCluster,
          user: makeUser('ada'),
          method: 'POST',
          url: `/apis/${url}`,
          body,
        }),
      ),
    );
  });

  it('parseRequest', () =>
    assertTotal(
      JSON.parse(readVectorFile('request-info.json')).map(({ method, url }) => ({ method, url })),
      (request) => authz.parseRequest(request),
    ));

  it('the functions that take reviews', () =>
    assertTotal([...reviews, { spec: { namespace: 'x' } }], async (review) => [
      authz.parseAccessReview(review),
      authz.handleAccessReview(rbac, review),
      await authz.handleAccessReviewAsync(kcp, review, { ...inCluster, user: makeUser('ada') }),
      authz.handleRulesReview(rbac, review, { user: makeUser('ada') }),
    ]));

  it("a chain, as the answer of a user's step or webhook", () =>
    assertTotal(
      [
        { decision: 'Allowed', reason: 'a', error: 'b' },
        { delegate: 'a', attributes: questions[0] },
        { status: { allowed: true } },
      ],
      (answer) => {
        const authorizers = [
          ['a', { authorize: () => answer }],
          ['b', authz.createWebhookAuthorizer(() => answer)],
        ];
        return authz.traceDecisionAsync(
          authz.union(authz.createChain({ gates: [['g', () => answer]], authorizers }), authorizers[1][1]),
          questions[0],
        );
      },
    ));

  it('parseAuditEvent', () =>
    assertTotal(events, (event) => {
      const read = authz.parseAuditEvent(event);
      return read.ok ? [read, authz.formatAuditRecord(read.value)] : read;
    }));

  it('parseAuditLog', () =>
    assertTotal(
      [lines.slice(12, 15).join('\n'), JSON.stringify({ items: events.slice(0, 2) }, null, 1)],
      (text) => authz.parseAuditLog(text),
    ));

  it('replayAuditLog and draftRoles', () =>
    assertTotal(records, (given) => [
      authz.replayAuditLog(given, rbac, { unused: true }),
      authz.draftRoles(given),
      authz.explainAuditLog(given, { policy: rbac }),
    ]));
});

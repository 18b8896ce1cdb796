import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { grant, kcpOf, rbacOf } from '../../test/policies.js';
import {
  draftRoles,
  explainAuditLog,
  formatAuditRecord,
  parseAuditEvent,
  parseAuditLog,
  replayAuditLog,
} from '../index.js';
import { makeWorkspace } from '../testing/index.js';

const RBAC = 'rbac.authorization.k8s.io';
const decided = (decision, reason = 'RBAC: allowed', more = {}) => ({
  'authorization.k8s.io/decision': decision,
  'authorization.k8s.io/reason': reason,
  ...more,
});
const event = (more) => ({
  auditID: 'a',
  verb: 'list',
  user: { username: 'ada', groups: ['system:authenticated'] },
  objectRef: { resource: 'pods', namespace: 'shop' },
  annotations: decided('allow'),
  ...more,
});
const read = (more) => unwrap(parseAuditEvent(event(more)));
const rulesOf = (objects) =>
  objects.flatMap(({ rules = [] }) =>
    rules.map(({ verbs, resources, resourceNames = [] }) => `${verbs} ${resources} ${resourceNames}`.trim()),
  );
const binding = {
  verb: 'create',
  objectRef: { apiGroup: RBAC, resource: 'rolebindings', namespace: 'shop', name: 'b' },
};
const ESCALATION =
  'x "b" is forbidden: user "ada" (groups=[]) is attempting to grant RBAC permissions not currently held:\n{…}';

describe('a refusal', () => {
  it.each([
    ['authentication', 401, 'Unauthorized', {}],
    [
      'impersonation',
      403,
      'users "bob" is forbidden: User "ada" cannot impersonate resource "users" in API group ""',
      {},
    ],
    ['authorization', 403, 'pods is forbidden: User "ada" cannot list resource "pods"', decided('forbid')],
    [
      'authorization',
      403,
      'pods "a" is forbidden: User "ada" cannot create resource "pods" in API group ""',
      decided('allow'),
    ],
    ['escalation', 403, ESCALATION, decided('allow')],
    ['admission', 403, 'pods "a" is forbidden: exceeded quota', decided('allow')],
    [
      'admission',
      400,
      'admission webhook "a" denied the request: User "ada" cannot do that',
      decided('allow'),
    ],
  ])('is by %s for %i %s', (by, code, message, annotations) => {
    const record = read({ ...binding, annotations, responseStatus: { code, message } });
    expect([record.outcome, record.refusal]).toEqual(['refused', { by, message }]);
    expect(formatAuditRecord(record).split('\n')[0]).toMatch(/\? refused/);
  });

  it('is unknown for a review whose answer was not logged', () => {
    const record = read({
      verb: 'create',
      objectRef: { apiGroup: 'authorization.k8s.io', resource: 'subjectaccessreviews' },
    });
    expect(formatAuditRecord(record)).toContain('review: unknown');
    expect(unwrap(explainAuditLog([record]))).toEqual({ allowed: 0, refused: 0, unknown: 1, causes: [] });
  });
});

describe('an export', () => {
  const forbidden = event({
    annotations: decided('forbid', ''),
    responseStatus: { code: 403, message: 'no' },
    sourceIPs: ['10.0.0.1'],
    userAgent: 'kubectl',
  });
  const aks = { category: 'kube-audit', properties: { log: JSON.stringify(forbidden), stream: 'stdout' } };
  const eks = {
    events: [{ logStreamName: 'kube-apiserver-audit-1', message: JSON.stringify(forbidden) }],
    searchedLogStreams: [],
  };
  const gke = {
    insertId: 'a',
    labels: forbidden.annotations,
    protoPayload: {
      serviceName: 'k8s.io',
      methodName: 'io.k8s.core.v1.pods.list',
      resourceName: 'core/v1/namespaces/shop/pods',
      authenticationInfo: { principalEmail: 'ada' },
      requestMetadata: { callerIp: '10.0.0.1', callerSuppliedUserAgent: 'kubectl' },
      status: { code: 7, message: 'no' },
    },
  };

  it.each(
    [eks, aks, { records: [aks] }, gke, [gke]].flatMap((value) =>
      [0, 4].map((indent) => JSON.stringify(value, undefined, indent)),
    ),
  )('gives the event: %#', (text) => {
    const { attributes, refusal, sourceIPs, userAgent } = unwrap(parseAuditEvent(forbidden));
    const { apiVersion: _, ...action } = attributes;
    expect(parseAuditLog(text)).toMatchObject({
      value: [{ attributes: action, refusal, sourceIPs, userAgent }],
      diagnostics: [],
    });
  });
});

describe('a draft', () => {
  it('does not widen a node’s list, or grant a refused escalation', () => {
    const user = { username: 'system:node:a', groups: ['system:nodes'] };
    const node = read({
      user,
      requestURI: '/api/v1/pods?fieldSelector=spec.nodeName%3Da',
      annotations: decided('allow', ''),
    });
    const refused = read({
      ...binding,
      requestObject: { roleRef: { kind: 'ClusterRole', name: 'admin' } },
      responseStatus: { code: 403, message: ESCALATION },
    });
    expect([node.fieldSelector, node.trace[0].decidedBy]).toEqual(['spec.nodeName=a', ['authorizer']]);
    expect(draftRoles([node, refused], { includeRefused: true })).toMatchObject({
      value: [],
      diagnostics: [{}, {}],
    });
  });

  it('warns where a log without bodies cannot tell', () => {
    const { diagnostics } = draftRoles([read({ ...binding, responseStatus: { code: 201 } })]);
    expect(diagnostics.map(({ code }) => code)).toEqual(['log-inconclusive', 'log-inconclusive']);
  });

  it('does not call a grant unused because its request was logged without a reason', () => {
    const policy = rbacOf(
      grant('r', [{ verbs: ['list', 'watch'], resources: ['pods'] }], { users: ['ada'] }),
    );
    const records = [read({ annotations: decided('allow', '') })];
    expect(unwrap(replayAuditLog(records, policy, { unused: true })).unused).toMatchObject([
      { rule: { verbs: ['watch'] } },
    ]);
  });

  it('widens names on request, leaves out what a policy has, and takes records as they come', async () => {
    async function* records() {
      yield read({});
      yield read({ verb: 'get', objectRef: { resource: 'secrets', namespace: 'shop', name: 'a' } });
    }
    const policy = rbacOf(
      grant('r', [{ verbs: ['list', 'watch'], resources: ['pods'] }], { users: ['ada'] }),
    );
    expect(rulesOf(unwrap(await draftRoles(records(), { policy, widenNames: true })))).toEqual([
      'get secrets',
    ]);
    expect(unwrap(await replayAuditLog(records(), policy, { unused: true })).unused).toMatchObject([
      { rule: { verbs: ['watch'] } },
    ]);
  });

  describe('in kcp', () => {
    const user = {
      username: 'system:serviceaccount:a:bot',
      groups: ['system:authenticated'],
      extra: { 'authentication.kcp.io/cluster-name': ['maker'] },
    };
    const virtual = decided('allow', 'access granted', { 'kcp.io/cluster': 'team' });

    it('binds a foreign service account by its global name', () => {
      const annotations = { ...virtual, 'request.auth.kcp.io/05-local-decision': 'Allowed' };
      expect(unwrap(draftRoles([read({ user, annotations })]))[1].subjects).toMatchObject([
        { kind: 'User', name: 'system:kcp:serviceaccount:maker:a:bot' },
      ]);
    });

    it('grants nothing for a request through a virtual workspace, which also cannot flip', () => {
      const records = [read({ user, annotations: virtual })];
      expect(draftRoles(records)).toMatchObject({ value: [], diagnostics: [{ code: 'request-skipped' }] });
      expect(
        unwrap(replayAuditLog(records, kcpOf('0.32', makeWorkspace({ cluster: 'team' })))).flips,
      ).toEqual([]);
    });
  });
});

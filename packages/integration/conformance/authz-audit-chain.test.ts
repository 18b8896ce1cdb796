import {
  alwaysAllowGroups,
  authorizeRequest,
  buildBootstrapPolicy,
  buildForbiddenStatus,
  compareRbac,
  createKcpAuthorizer,
  createRbacAuthorizer,
  handleAccessReview,
  parseAuditLog,
  replayAuditLog,
  union,
} from '@pureplane/authz-audit-chain';
import { makeBinding } from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { readData } from '../support/conformance-data.js';

const dump = JSON.parse(readData('authz/rbac-policy.json'));
const verdicts = JSON.parse(readData('authz/rbac-verdicts.json'));
const manifests = dump.items.map((object) => (object.aggregationRule ? { ...object, rules: null } : object));

function replayed() {
  const rbac = unwrap(createRbacAuthorizer([]));
  for (const object of manifests.toReversed()) unwrap(rbac.update({ type: 'ADDED', object }));
  return rbac;
}

describe('the answers recorded from kube-apiserver', () => {
  it.each([
    ['a dump', () => unwrap(createRbacAuthorizer([dump]))],
    ['a dump taken as it stands', () => unwrap(createRbacAuthorizer([dump], { aggregation: 'stored' }))],
    ['manifests that are not aggregated', () => unwrap(createRbacAuthorizer(manifests))],
    ['watch events', replayed],
  ])('all come out from %s', (_source, create) => {
    const authorizer = union(alwaysAllowGroups(), create());
    expect(verdicts).toHaveLength(2000);
    for (const { spec, status, reasons } of verdicts) {
      const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec };
      const answer = handleAccessReview(authorizer, review).status;
      const reason = reasons?.includes(answer.reason) ? answer.reason : status.reason;
      expect(answer, JSON.stringify(spec)).toEqual({ ...status, reason });
    }
  });

  it('has nothing to report about the policy but its dangling bindings and false wildcards', () => {
    const codes = createRbacAuthorizer([dump]).diagnostics.map(({ code }) => code);
    expect(new Set(codes)).toEqual(new Set(['role-missing', 'rule-unmatchable']));
  });
});

describe('what kcp 0.32 was recorded to do', () => {
  const { options, objects, globalObjects, cases } = JSON.parse(readData('authz/recorded-kcp.json'));
  const isBootstrap = ({ metadata }) => metadata.annotations['kcp.io/cluster'] === 'system:admin';
  const ours = buildBootstrapPolicy('0.32');

  describe.each([
    ['its own bootstrap policy', objects],
    ['ours', [...ours, ...objects.filter((object) => !isBootstrap(object))]],
  ])('with %s', (_name, given) => {
    const kcp = unwrap(createKcpAuthorizer(given, { ...options, globalObjects }));

    it.each(cases)('$name', ({ request, expected, orderDependent }) => {
      const { decision, reason, rejection, review, annotations, trace } = authorizeRequest(kcp, request);
      const allowed = decision === 'Allowed';
      const refusal = allowed
        ? rejection
        : (rejection ?? buildForbiddenStatus(trace.at(-1).attributes, reason));
      const stable = (value) =>
        JSON.parse(JSON.stringify(value), (_key, text) =>
          orderDependent && typeof text === 'string' ? text.replace(/(?<=RBAC: allowed).*/, '') : text,
        );
      expect(
        stable({
          allowed,
          status: refusal?.code ?? expected.status,
          message: refusal?.message,
          review,
          annotations,
        }),
      ).toEqual(stable(expected));
    });
  });

  it('gives no flip when its events are replayed', () => {
    const kcp = unwrap(createKcpAuthorizer(objects, { ...options, globalObjects }));
    const asLogged = ({ name: username, ...rest }) => ({ username, ...rest });
    // The events are rebuilt from the recorded annotations, in the form that kcp writes.
    const events = cases.flatMap(({ request, expected }) => {
      const attributes = authorizeRequest(kcp, request).trace.find(
        ({ about }) => about === 'request',
      )?.attributes;
      if (attributes === undefined) return [];
      const { user, verb, resourceRequest, path: _, ...objectRef } = attributes;
      const scopes = user.extra['authentication.kcp.io/scopes'];
      const isScoped =
        request.headers?.['Impersonate-User'] && !request.user.groups.includes('system:masters');
      const impersonated = isScoped
        ? { ...user, extra: { ...user.extra, 'authentication.kcp.io/scopes': scopes.slice(0, -1) } }
        : user;
      return {
        verb,
        requestURI: request.url.replace(/^.*\/clusters\/[^/]+/, ''),
        user: asLogged(request.user),
        ...(request.headers?.['Impersonate-User'] && { impersonatedUser: asLogged(impersonated) }),
        ...(resourceRequest && { objectRef }),
        requestObject: request.body,
        responseObject: expected.review && { status: expected.review },
        responseStatus: { code: expected.status, message: expected.message },
        annotations: expected.annotations,
      };
    });
    const { replayed, flips } = unwrap(replayAuditLog(unwrap(parseAuditLog(JSON.stringify(events))), kcp));
    expect([flips, replayed > 150]).toEqual([[], true]);
  });

  it('has the same bootstrap policy', () => {
    const theirs = objects.filter(isBootstrap);
    const names = (list) =>
      list
        .map(({ kind, metadata, roleRef, subjects }) =>
          [kind, metadata.namespace, metadata.name, roleRef?.name, subjects?.map(({ name }) => name)].join(),
        )
        .sort();
    // Each role goes to a user of its own, so that the rules of unbound ones are compared too.
    const probes = theirs
      .filter(({ kind }) => kind.endsWith('Role'))
      .map(({ metadata: { name, namespace } }) =>
        makeBinding({
          name: `probe-${name}`,
          namespace,
          [namespace ? 'role' : 'clusterRole']: name,
          users: [name],
        }),
      );
    expect(names(ours)).toEqual(names(theirs));
    expect(unwrap(compareRbac([...theirs, ...probes], [...ours, ...probes]))).toEqual({
      changes: [],
      unjudged: [],
    });
  });
});

it('replaces the default policy of the dump by the table', () => {
  const own = manifests.filter(({ metadata }) => !metadata.labels?.['kubernetes.io/bootstrapping']);
  expect(own).toHaveLength(67);
  expect(unwrap(compareRbac([dump], own, { bootstrap: 'auto', aggregation: 'compute' })).changes).toEqual([]);
});

import {
  alwaysAllowGroups,
  buildBootstrapPolicy,
  createRbacAuthorizer,
  handleAccessReview,
  union,
} from '@pureplane/authz-audit-chain';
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

  it('has nothing to report about the policy but its dangling bindings', () => {
    const codes = createRbacAuthorizer([dump]).diagnostics.map(({ code }) => code);
    expect(new Set(codes)).toEqual(new Set(['role-missing']));
  });
});

describe("the bootstrap policy's share of Kubernetes' defaults", () => {
  const sorted = (rule) =>
    Object.fromEntries(Object.entries(rule).map(([key, list]) => [key, list.toSorted()]));
  const ours = buildBootstrapPolicy('0.32').filter(
    ({ metadata }) => !metadata.name.startsWith('system:kcp:'),
  );

  it.each(ours)('has $kind $metadata.name as the server does', ({ kind, metadata, rules, subjects }) => {
    const theirs = dump.items.find(
      (object) => object.kind === kind && object.metadata.name === metadata.name,
    );
    expect({ rules: rules?.map(sorted), subjects }).toEqual({
      rules: theirs.rules?.map(sorted),
      subjects: theirs.subjects,
    });
  });
});

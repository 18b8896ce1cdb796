import { createRbacAuthorizer, handleAccessReview } from '@pureplane/authz-audit-chain';
import { makeAccessReview } from '@pureplane/authz-audit-chain/testing';
import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { anyPolicy, anyRequest } from '../../authz-audit-chain/test/policies.js';
import { startCluster } from '../support/cluster.js';
import { mapConcurrently } from '../support/cluster-objects.js';
import { dumpRbac, install, setApart } from '../support/rbac.js';

const POLICIES = Math.ceil(fc.readConfigureGlobal().numRuns * 0.3);
const REVIEWS_EACH = 100;

/** The server lists missing roles in the order of a Go map. */
const withSortedReason = ({ reason = '', ...status }) => ({
  ...status,
  reason: reason.replace(/^RBAC: \[(.*)\]$/, (_, list) => list.split(', ').sort().join(', ')),
});

it('answers random reviews under random policies as the server’s RBAC does', async () => {
  const anyCase = fc.tuple(
    anyPolicy,
    fc.array(anyRequest, { minLength: REVIEWS_EACH, maxLength: REVIEWS_EACH }),
  );
  const cases = fc.sample(anyCase, POLICIES).map(setApart);
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  const ask = async (body) =>
    (await client.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body })).status;

  await install(
    client,
    cases.flatMap(([objects]) => objects),
  );
  const rbac = unwrap(createRbacAuthorizer(await dumpRbac(client)));
  const reviews = cases.flatMap(([objects, requests]) =>
    requests.map((request) => [objects, makeAccessReview(request)]),
  );
  const answers = await mapConcurrently(reviews, async ([objects, review]) => {
    const [ours, theirs] = [handleAccessReview(rbac, review).status, await ask(review)];
    const label = JSON.stringify(review.spec);
    expect(ours.allowed, label).toBe(theirs.allowed);
    // Of several bindings that allow, the server names any. Given only that one, we must say the same.
    const [, kind, name] = theirs.reason?.match(/^RBAC: allowed by (\w+) "([^"]+)"/) ?? [];
    const isKept = ({ kind: its, metadata }) =>
      !its.endsWith('Binding') ||
      (its === kind && [metadata.name, metadata.namespace].filter(Boolean).join('/') === name);
    const narrowed = kind
      ? handleAccessReview(unwrap(createRbacAuthorizer(objects.filter(isKept))), review).status
      : ours;
    expect(withSortedReason(narrowed), label).toEqual(withSortedReason(theirs));
    return theirs;
  });

  const allowed = answers.filter((status) => status.allowed).length;
  expect(Math.min(allowed, answers.length - allowed)).toBeGreaterThan(answers.length / 10);
});

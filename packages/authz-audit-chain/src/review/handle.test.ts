import { formatPath, unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { anyPolicy, anyRequest, GET_PODS, grant, kcpOf, rbacOf } from '../../test/policies.js';
import {
  createWebhookAuthorizer,
  handleAccessReview,
  handleAccessReviewAsync,
  parseAccessReview,
} from '../index.js';
import { makeAccessReview, makeWorkspace } from '../testing/index.js';

const rbac = rbacOf(grant('r', [GET_PODS], { groups: ['ops'] }));
const user = { name: 'ada', groups: ['ops'] };
const attributes = { user, verb: 'get', resource: 'pods', namespace: 'x' };
const review = makeAccessReview(attributes);
const ALLOWED = {
  allowed: true,
  reason: 'RBAC: allowed by ClusterRoleBinding "r" of ClusterRole "r" to Group "ops"',
};
const withSpec = (spec, base = review) => ({ ...base, spec: { ...base.spec, ...spec } });
const selecting = (selectors) =>
  withSpec({ resourceAttributes: { ...review.spec.resourceAttributes, ...selectors } });
const local = makeAccessReview(attributes, { kind: 'LocalSubjectAccessReview' });

describe('handleAccessReview', () => {
  it.each([
    {},
    { version: 'v1beta1' },
    { kind: 'SelfSubjectAccessReview' },
    { kind: 'LocalSubjectAccessReview' },
  ])('answers %j in kind', (options) => {
    const asked = {
      metadata: { creationTimestamp: null },
      ...makeAccessReview(attributes, options),
      status: { denied: true },
    };
    expect(handleAccessReview(rbac, asked, { user })).toStrictEqual({ ...asked, status: ALLOWED });
  });

  it('takes no subject from a Self review, and no `group` from v1', () => {
    const self = { ...review, kind: 'SelfSubjectAccessReview' };
    expect(handleAccessReview(rbac, self, { user: { name: 'eve' } }).status).toEqual({ allowed: false });
    expect(handleAccessReview(rbac, self).status).toEqual({
      allowed: false,
      evaluationError: expect.stringContaining('no user'),
    });
    expect(handleAccessReview(rbac, withSpec({ groups: null, group: ['ops'] })).status).toEqual({
      allowed: false,
    });
  });

  it("takes the cluster from kcp's extra, unless one is given", () => {
    const kcp = kcpOf('0.32', makeWorkspace({ cluster: 'team', admins: ['ada'] }));
    for (const domain of ['kcp.io', 'kubernetes.io']) {
      const asked = withSpec({ extra: { [`authorization.${domain}/cluster-name`]: ['team'] } });
      expect(handleAccessReview(kcp, asked).status.allowed).toBe(true);
      expect(handleAccessReview(kcp, asked, { cluster: 'other' }).status.allowed).toBe(false);
    }
  });

  it.each([
    [
      { fieldSelector: { rawSelector: 'a' }, labelSelector: { rawSelector: '(' } },
      'fieldSelector ignored due to parse error; spec.resourceAttributes.labelSelector ignored',
    ],
    [{ fieldSelector: { requirements: [{ key: 'a', operator: 'Exists' }] } }, 'fieldSelector ignored'],
    [
      {
        labelSelector: {
          requirements: [
            { key: 'a', operator: 'Exists' },
            { key: 'a', operator: 'Like' },
          ],
        },
      },
      'labelSelector partially ignored',
    ],
  ])('notes the selectors %j, and decides without them', (selectors, note) => {
    const evaluationError = `spec.resourceAttributes.${note} due to parse error`;
    expect(handleAccessReview(rbac, selecting(selectors)).status).toEqual({ ...ALLOWED, evaluationError });
  });
});

describe('an invalid review', () => {
  const at = 'spec.resourceAttributes';

  it.each([
    [
      withSpec({ resourceAttributes: null }),
      at,
      'exactly one of nonResourceAttributes or resourceAttributes must be specified',
    ],
    [
      withSpec({ nonResourceAttributes: {} }),
      'spec.nonResourceAttributes',
      'cannot be specified in combination with resourceAttributes',
    ],
    [withSpec({ user: '', groups: [] }), 'spec.user', 'at least one of user or group must be specified'],
    [{ ...review, metadata: { name: 'a' } }, 'metadata', 'must be empty'],
    [
      { ...local, metadata: { namespace: 'x', labels: { a: 'b' } } },
      'metadata',
      'must be empty except for namespace',
    ],
    [{ ...local, metadata: { namespace: 'y' } }, `${at}.namespace`, 'must match metadata.namespace'],
    [{ ...local, metadata: {} }, 'metadata.namespace', 'needs a namespace.'],
    [
      withSpec({ resourceAttributes: null, nonResourceAttributes: {} }, local),
      'spec.nonResourceAttributes',
      'disallowed on this kind of request',
    ],
    [
      selecting({ fieldSelector: {} }),
      `${at}.fieldSelector.requirements`,
      'requirements or rawSelector is required',
    ],
    [
      selecting({ labelSelector: { rawSelector: 'a', requirements: [{ key: 'a' }] } }),
      `${at}.labelSelector.rawSelector`,
      'may not specified at the same time as requirements',
    ],
    [
      selecting({ fieldSelector: { requirements: [{ key: 'a', operator: 'In' }] } }),
      `${at}.fieldSelector.requirements[0].values`,
      "is 'In' or 'NotIn'",
    ],
    [
      selecting({ labelSelector: { requirements: [{ key: 'a b' }] } }),
      `${at}.labelSelector.requirements[0].key`,
      'valid label key',
    ],
    [withSpec({ groups: 'ops' }), 'spec.groups', 'Expected a list.'],
    [{ ...review, kind: 'Pod' }, 'kind', 'access review.'],
    [{ ...review, apiVersion: 'v1' }, 'apiVersion', 'v1beta1.'],
    ['[', '', 'Expected a JSON object.'],
  ])('names the field, and is not allowed (%#)', (invalid, field, text) => {
    const [{ path, message }] = parseAccessReview(invalid).diagnostics;
    expect([formatPath(path), message.slice(-text.length)]).toEqual([field, text]);
    expect(handleAccessReview(rbac, invalid).status).toEqual({
      allowed: false,
      evaluationError: expect.stringContaining(text),
    });
  });

  it("includes a Local one whose namespace is not the URL's", () => {
    expect(unwrap(parseAccessReview({ ...local, metadata: {} }, { namespace: 'x' }))).toMatchObject(
      attributes,
    );
    expect(parseAccessReview(local, { namespace: 'y' }).diagnostics).toMatchObject([
      { code: 'review-malformed' },
    ]);
  });

  it('includes one past a limit', () => {
    expect(
      parseAccessReview(JSON.stringify(review), { limits: { maxInputBytes: 9 } }).diagnostics,
    ).toMatchObject([{ code: 'limit-exceeded' }]);
    expect(parseAccessReview(`{"spec":${'['.repeat(9999)}${']'.repeat(9999)}}`).diagnostics).toMatchObject([
      { code: 'limit-exceeded' },
    ]);
  });
});

describe('createWebhookAuthorizer', () => {
  it('decides as the authorizer behind the webhook does, in both versions', async () => {
    await fc.assert(
      fc.asyncProperty(
        anyPolicy,
        anyRequest,
        fc.constantFrom('v1', 'v1beta1'),
        async (objects, request, version) => {
          const remote = rbacOf(objects);
          const webhook = createWebhookAuthorizer(
            (sent) => handleAccessReviewAsync(remote, JSON.stringify(sent)),
            { version },
          );
          expect(await webhook.authorize(request)).toEqual(remote.authorize(request));
        },
      ),
    );
  });

  it.each([
    [
      { denied: true, reason: 'no', evaluationError: 'dropped' },
      { decision: 'Denied', reason: 'no' },
    ],
    [
      { allowed: true, denied: true },
      {
        decision: 'Denied',
        reason: '',
        error: 'webhook subject access review returned both allow and deny response',
      },
    ],
    [
      { allowed: 'true' },
      { decision: 'Denied', reason: '', error: 'the webhook did not answer with a review that has a status' },
    ],
  ])('reads the status %j', async (status, verdict) => {
    expect(await createWebhookAuthorizer(() => ({ status })).authorize(attributes)).toEqual(verdict);
  });

  it('follows its failure policy', async () => {
    const webhook = createWebhookAuthorizer(() => Promise.reject(new Error('down')), {
      failurePolicy: 'NoOpinion',
    });
    expect(await webhook.authorize(attributes)).toEqual({ decision: 'NoOpinion', reason: '', error: 'down' });
  });
});

import { indexObjects, rewordHint, unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import * as authz from '../src/index.js';
import { makeRole } from '../src/testing/index.js';
import { anyPolicy, anyRequests, rbacOf } from './policies.js';

it('answers the same from a list and from its index', () => {
  fc.assert(
    fc.property(anyPolicy, anyRequests, (objects, requests) => {
      const read = (given) => {
        const created = authz.createRbacAuthorizer(given);
        return [created.diagnostics, requests.map((request) => unwrap(created).authorize(request))];
      };
      expect(read(unwrap(indexObjects(objects)))).toEqual(read(objects));
    }),
    { numRuns: 30 },
  );
});

it.each([
  ['aggregation', () => authz.createRbacAuthorizer([], { aggregation: 'computed' })],
  ['aggregation', () => authz.createKcpAuthorizer([], { profile: '0.32', aggregation: 'x' })],
  ['profile', () => authz.createKcpAuthorizer([])],
  ['order', () => authz.createKcpAuthorizer([], { profile: '0.32', order: ['Node'] })],
  ['store', () => unwrap(authz.createKcpAuthorizer([], { profile: '0.32' })).update({}, { store: 'x' })],
  ['version', () => authz.createWebhookAuthorizer(() => ({}), { version: 'v2' })],
  ['failurePolicy', () => authz.createWebhookAuthorizer(() => ({}), { failurePolicy: 'Allowed' })],
  ['includeRefused', () => authz.draftRoles([], { includeRefused: 'false' })],
  ['deepReview', () => authz.traceDecision(rbacOf([]), {}, { deepReview: 'false' })],
  ['auditAllReviews', () => authz.authorizeRequest(rbacOf([]), {}, { auditAllReviews: 1 })],
])('throws for an unknown value of %s', (name, call) => {
  expect(call).toThrow(name);
});

it('gives the option that a hint names as data', () => {
  const [found] = authz.createRbacAuthorizer([{ ...makeRole({ name: 'r' }), kind: 'Role' }]).diagnostics;
  expect(rewordHint(found, ({ name }) => `--${name}`)).toBe(
    'Set metadata.namespace, or pass --defaultNamespace.',
  );
});

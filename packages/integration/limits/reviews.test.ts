import {
  handleConversionReview,
  handleMutatingReview,
  handleValidatingReview,
} from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { createRbacAuthorizer, handleAccessReview } from '@pureplane/authz-audit-chain';
import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';

const rbac = unwrap(createRbacAuthorizer([]));
const object = makeApiRule('v2');
const review = {
  request: { uid: '1', operation: 'CREATE', object, objects: [object], desiredAPIVersion: object.apiVersion },
};

describe.each([
  ['conversion', handleConversionReview],
  ['mutating', handleMutatingReview],
  ['validating', handleValidatingReview],
  ['access', (body) => handleAccessReview(rbac, body)],
])('the handler of %s reviews', (_, handle) => {
  it('gives one answer to bytes, text and the parsed review', () => {
    const text = JSON.stringify(review);
    expect([handle(text), handle(Buffer.from(text))]).toEqual([handle(review), handle(review)]);
  });

  it.each([
    ['maxValues', () => `[${'{},'.repeat(9_800_000)}{}]`],
    ['maxDepth', () => '['.repeat(28 << 20)],
    ['maxInputBytes', () => ' '.repeat(33 << 20)],
  ])('refuses a body that exceeds %s before it is parsed', (limit, make) => {
    expect(JSON.stringify(handle(Buffer.from(make())))).toContain(limit);
  });
});

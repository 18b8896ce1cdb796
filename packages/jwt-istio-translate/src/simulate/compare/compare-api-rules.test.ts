import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { listObjects, translateApiRule } from '../../index.js';
import { makeService } from '../../testing/index.js';
import { compareApiRules } from '../index.js';

const allowing = (...methods) => ({
  apiVersion: 'gateway.kyma-project.io/v2',
  kind: 'APIRule',
  metadata: { name: 'shop', namespace: 'demo' },
  spec: {
    hosts: ['shop.example.com'],
    gateway: 'kyma-system/kyma-gateway',
    service: { name: 'shop', port: 8080 },
    rules: [{ path: '/orders', methods, noAuth: true }],
  },
});
const objects = [makeService()];

it('finds what a change to an APIRule opens, in place of its deployed objects', () => {
  const [before, after] = [allowing('GET'), allowing('GET', 'POST')];
  const comparison = unwrap(compareApiRules(before, after, { objects }));
  expect(comparison.changes[0]).toMatchObject({
    kind: 'wider',
    request: { method: 'POST', path: '/orders' },
  });
  expect(comparison.groups[0].when).toBe('the request has no token');
  const deployed = listObjects(unwrap(translateApiRule(after, { objects })));
  expect(unwrap(compareApiRules(before, after, { objects: [...deployed, ...objects] }))).toEqual(comparison);
  expect(unwrap(compareApiRules(before, before, { objects })).changes).toEqual([]);
});

it('fails if either side cannot be translated', () => {
  expect(compareApiRules(allowing('get'), allowing('GET'), { objects }).ok).toBe(false);
  expect(compareApiRules(allowing('GET'), allowing('get'), { objects }).ok).toBe(false);
});

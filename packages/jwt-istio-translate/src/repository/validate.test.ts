import { convertApiRule } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { makeGateway, makeService } from '../testing/index.js';
import { validateApiRules } from './index.js';

const namespace = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'demo', labels: { 'istio-injection': 'enabled' } },
};
const deployment = (labels) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'shop', namespace: 'demo' },
  spec: { template: { metadata: { labels: { app: 'shop', ...labels } } } },
});
const verdictOn = (apiRule, more = []) => {
  const objects = [makeGateway(), makeService(), namespace, apiRule, ...more];
  return unwrap(validateApiRules([apiRule], { objects, complete: true }))[0];
};
const jwt = { authentications: [{ issuer: 'https://id.test', jwksUri: 'https://id.test/keys' }] };

it.each([
  [[], {}, [deployment({})]],
  [
    ['host-shared'],
    {},
    [makeApiRule('v2', { name: 'twin', spec: { service: { name: 'other', port: 80 } } })],
  ],
  [['host-not-served'], { hosts: ['shop.example.org'] }, []],
  [['service-port-missing'], { service: { name: 'shop', port: 80 } }, []],
  [['sidecar-not-injected'], {}, [deployment({ 'sidecar.istio.io/inject': 'false' })]],
  [['preflight-unrouted'], { corsPolicy: { allowOrigins: [{ exact: 'https://a.example' }] } }, []],
  [['neighbour-cut-off'], {}, [makeApiRule('v1beta1', { name: 'old', spec: { host: 'old.example.com' } })]],
  [
    ['upstream-root-opened'],
    {
      rules: [
        { path: '/', methods: ['GET'], jwt },
        { path: '/{**}', methods: ['GET'], noAuth: true },
      ],
    },
    [],
  ],
])('warns of %j in an APIRule that the controller accepts', (codes, spec, objects) => {
  const { valid, diagnostics } = verdictOn(makeApiRule('v2', { spec }), objects);
  expect([valid, diagnostics.map(({ code, severity }) => `${severity} ${code}`)]).toEqual([
    true,
    codes.map((code) => `warning ${code}`),
  ]);
});

it('takes the v2 view of an unmigrated APIRule for what it is', () => {
  const rules = [{ path: '/.*', methods: ['GET'], accessStrategies: [{ handler: 'noop' }] }];
  const view = unwrap(convertApiRule(makeApiRule('v1beta1', { spec: { rules } }), 'v2'));
  expect(verdictOn(view)).toMatchObject({
    valid: true,
    stillIn: 'v1beta1',
    diagnostics: [{ code: 'migration-required' }],
  });
});

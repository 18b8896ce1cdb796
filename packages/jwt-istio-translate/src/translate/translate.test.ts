import { convertApiRule } from '@pureplane/apirule-convert';
import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import {
  apiRule,
  basics,
  codesOf,
  deploy,
  extAuth,
  issuer,
  jwt,
  open,
  oryJwt,
  strategy,
} from '../../test/fixtures.js';
import { istioJwt, send, toggle, translate } from '../../test/translating.js';
import { makeGateway, makePod, makeService } from '../testing/index.js';

describe('the translator', () => {
  const stored = unwrap(convertApiRule(apiRule('v1beta2', [jwt('/a')]), 'v1beta1'));
  it.each([
    ['v1beta1 by default', apiRule('v1beta1', [oryJwt('/a')]), {}, 'Oathkeeper'],
    [
      'v1beta1 by the ConfigMap',
      apiRule('v1beta1', [istioJwt]),
      { objects: [...basics, toggle('istio')] },
      'Istio',
    ],
    [
      'v1beta1 by the option',
      apiRule('v1beta1', [oryJwt('/a')]),
      { objects: [toggle('istio')], jwtHandler: 'ory' },
      'Oathkeeper',
    ],
    [
      'v1beta2 whatever the toggle',
      apiRule('v1beta2', [jwt('/a')]),
      { objects: [...basics, toggle('ory')] },
      'Istio',
    ],
    ['v1beta2 stored as v1beta1', stored, { jwtHandler: 'ory' }, 'Istio'],
    ['v2 stored as v1beta1', unwrap(convertApiRule(apiRule('v2', [jwt('/a')]), 'v1beta1')), {}, 'Istio'],
    [
      'v1beta1 read as v2',
      unwrap(convertApiRule(apiRule('v1beta1', [oryJwt('/.*')]), 'v2')),
      {},
      'Oathkeeper',
    ],
  ])('for %s', (_, subject, options, enforcer) => {
    const { oathkeeperRules, requestAuthentications } = unwrap(translate(subject, options));
    expect([oathkeeperRules.length, requestAuthentications.length]).toEqual(
      enforcer === 'Istio' ? [0, 1] : [1, 0],
    );
  });

  it("resolves an external gateway, and a short host in that gateway's domain", () => {
    const subject = apiRule('v2', [open('/a')], {
      spec: { hosts: ['shop'], gateway: undefined, externalGateway: 'edge/main' },
    });
    const { spec } = unwrap(
      translate(subject, {
        objects: [makeService(), makeGateway({ namespace: 'edge', name: 'main-gw', domain: 'edge.example' })],
      }),
    ).virtualService;
    expect([spec.gateways, spec.hosts]).toEqual([['edge/main-gw'], ['shop.edge.example']]);
  });
});

const withRequest = (request) => apiRule('v2', [open('/a', 'GET', { request })]);

it.each([
  ['path-inexpressible', apiRule('v1beta2', [jwt('/items/[0-9]+')])],
  ['path-invalid', apiRule('v1beta1', [strategy('noop', '/a)|(.*')])],
  ['path-invalid', apiRule('v1beta1', [strategy('noop', '/a>b<')])],
  [
    'service-selector-missing',
    apiRule('v1beta2', [open('/a')]),
    { objects: [makeService({ selector: {} })] },
  ],
  ['service-not-found', apiRule('v2', [open('/a')]), { objects: [] }],
  [
    'host-domain-unknown',
    apiRule('v2', [open('/a')], { spec: { hosts: ['shop'] } }),
    { objects: [makeService()] },
  ],
  ['jwt-authentication-missing', apiRule('v2', [jwt('/a', 'GET', { authentications: [] })])],
  ['jwt-handler-mismatch', apiRule('v1beta1', [istioJwt])],
  ['jwt-handler-unsupported', apiRule('v2', [open('/a')]), { objects: [...basics, toggle('other')] }],
  ['cel-rule-failed', apiRule('v2', [{ path: '/a', methods: ['GET'] }])],
  ['name-too-long', apiRule('v2', [open('/a')], { name: 'x'.repeat(64) })],
  ['header-invalid', withRequest({ headers: { a: 'x\r\nb: y' } })],
  ['header-invalid', withRequest({ headers: { 'a b': 'x' } })],
  ['header-invalid', withRequest({ cookies: { a: 'x; admin=1' } })],
  ['caller-invalid', apiRule('v2', [jwt('/a')]), { inClusterCallers: ['cluster.local/ns/istio-system/*'] }],
  ['caller-invalid', apiRule('v2', [jwt('/a')]), { inClusterCallers: ['billing'] }],
  ['version-unsupported', apiRule('v2', [open('/a')]), { emulate: 'v1beta2-era' }],
])('refuses with %s (%#)', (code, subject, options = {}) => {
  const result = translate(subject, options);
  expect([result.ok, codesOf(result, 'error')]).toEqual([false, [code]]);
});

it.each([
  ['callers-cut-off', apiRule('v2', [open('/a')])],
  [
    'authorizers-conflicting',
    apiRule('v2', [extAuth('/a'), extAuth('/b', 'GET', { authorizers: ['other'] })]),
  ],
  [
    'issuer-ambiguous',
    apiRule('v2', [
      jwt('/a'),
      jwt('/b', 'GET', { authentications: [{ ...issuer.authentication, jwksUri: 'https://keys.example' }] }),
    ]),
  ],
  ['value-wildcard', apiRule('v2', [jwt('/a', 'GET', { authorizations: [{ requiredScopes: ['read*'] }] })])],
  ['rule-shadowed', apiRule('v1beta2', [open('/.*'), jwt('/admin')])],
  ['path-conflict', apiRule('v2', [open('/*'), jwt('/admin')])],
  [
    'mutator-ignored',
    apiRule('v1beta1', [strategy('allow', '/a', 'GET', undefined, { mutators: [{ handler: 'noop' }] })]),
  ],
])('warns with %s', (code, subject) => {
  const result = translate(subject);
  expect([result.ok, codesOf(result, 'warning')]).toEqual([true, expect.arrayContaining([code])]);
});

it("keeps a header's percent signs as text, unless variables are asked for", async () => {
  const subject = withRequest({ headers: { 'x-copy': '%REQ(x-secret)%' }, cookies: { b: '50%%', a: '1' } });
  const received = async (options) =>
    (await send(deploy(subject, options), 'GET /a', { headers: { 'x-secret': 's' } })).received.headers;
  expect(await received({})).toMatchObject({ 'x-copy': '%REQ(x-secret)%', cookie: 'a=1; b=50%%' });
  expect(await received({ envoyVariables: true })).toMatchObject({ 'x-copy': 's', cookie: 'a=1; b=50%' });
});

it('keeps the named in-cluster callers, and only those', async () => {
  const options = { inClusterCallers: ['cluster.local/ns/web/*'] };
  const subject = apiRule('v2', [jwt('/a')]);
  const from = async (namespace) =>
    (
      await send(deploy(subject, options), 'PUT /b', {
        host: 'shop.demo:8080',
        sourcePrincipal: `cluster.local/ns/${namespace}/sa/a`,
      })
    ).status;
  expect([
    await from('web'),
    await from('other'),
    (await send(deploy(subject, options), 'GET /a')).status,
  ]).toEqual([200, 403, 403]);
  expect(codesOf(translate(subject, options))).not.toContain('callers-cut-off');
});

describe('the sidecar check', () => {
  const namespace = (labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'demo', labels } });
  const deployment = ({ labels = {}, annotations = {}, spec = {} }) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'shop', namespace: 'demo' },
    spec: { template: { metadata: { labels: { app: 'shop', ...labels }, annotations }, spec } },
  });
  const [enabled, inject] = [namespace({ 'istio-injection': 'enabled' }), 'sidecar.istio.io/inject'];
  it.each([
    [[], [makePod()]],
    [[], [makePod({ sidecar: 'native' })]],
    [['sidecar-missing'], [makePod(), makePod({ name: 'shop-2', sidecar: 'none' })]],
    [['sidecar-unverified'], []],
    [[], [enabled]],
    [[], [namespace({ 'istio.io/rev': 'stable' }), deployment({})]],
    [[], [namespace({}), deployment({ labels: { [inject]: 'true' } })]],
    [['sidecar-not-injected'], [namespace({})]],
    [['sidecar-not-injected'], [enabled, deployment({ annotations: { [inject]: 'false' } })]],
    [['sidecar-not-injected'], [enabled, deployment({ spec: { hostNetwork: true } })]],
    [
      ['sidecar-not-injected'],
      [namespace({ 'istio-injection': 'disabled' }), deployment({ labels: { [inject]: 'true' } })],
    ],
  ])('gives %j (%#)', (codes, objects) => {
    expect(
      codesOf(
        translate(apiRule('v2', [jwt('/a')]), { objects: [...basics, ...objects], inClusterCallers: [] }),
      ),
    ).toEqual(codes);
  });
});

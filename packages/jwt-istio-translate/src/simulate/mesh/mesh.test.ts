import { describe, expect, it } from 'vitest';
import {
  apiRule,
  basics,
  deploy,
  extAuth,
  HOST,
  issuer,
  jwks,
  jwt,
  now,
  oryJwt,
  strategy,
} from '../../../test/fixtures.js';
import { headers, object, plain, policy, routes, scoped, send, toShop } from '../../../test/hand-written.js';
import { makeMesh, makePod } from '../../testing/index.js';
import { createMesh } from '../index.js';

it('answers with all that a test may ask about', async () => {
  const response = await makeMesh(apiRule('v2', [jwt('/a')]), { jwks }).send({
    method: 'GET',
    host: HOST,
    path: '/b/../%61?x=1',
    headers,
  });
  expect(response).toEqual({
    status: 200,
    decidedBy: 'workload',
    reason: 'AuthorizationPolicy demo/shop- allows the request.',
    object: {
      apiVersion: 'security.istio.io/v1beta1',
      kind: 'AuthorizationPolicy',
      namespace: 'demo',
      name: 'shop-',
    },
    service: 'demo/shop',
    port: 8080,
    body: '',
    headers: {},
    received: {
      method: 'GET',
      host: HOST,
      path: '/a?x=1',
      headers: { ...headers, 'x-forwarded-host': HOST },
    },
  });
});

describe('the gateway', () => {
  it.each([
    ['/a/%2e%2E/b', 'BASE', '/b'],
    ['/a\\b/.', 'BASE', '/a/b/'],
    ['/a/..%2F/%7e%20', 'BASE', '/a/..%2F/~%20'],
    ['//a///b', 'BASE', '//a///b'],
    ['//a///b', 'MERGE_SLASHES', '/a/b'],
    ['/a%2f%5Cb', 'DECODE_AND_MERGE_SLASHES', '/a/b'],
    ['/a/../%61', 'NONE', '/a/../%61'],
  ])('passes %s on under %s as %s', async (path, pathNormalization, expected) => {
    expect((await send(plain, { path }, { pathNormalization })).received.path).toBe(expected);
  });

  it.each([
    [400, { path: '/a%00' }],
    [400, { method: 'get' }],
    [400, { headers: { a: 'x\r\nb: y' } }],
    [400, { path: 7 }],
    [431, { path: `/${'a'.repeat(70_000)}` }],
    [404, { host: 'other.example.com' }],
  ])('answers %i (%#)', async (status, request) => {
    expect(await send(plain, request)).toMatchObject({ status, decidedBy: 'gateway' });
  });

  it('picks one virtual host, the most specific, that its Gateway serves', async () => {
    const answering = (status, host, match = []) =>
      routes([{ match, directResponse: { status } }], { hosts: [host] }, { name: `v${status}` });
    const objects = [
      ...basics,
      answering(201, '*.example.com'),
      answering(202, '*.b.example.com'),
      answering(203, 'a.b.example.com', [{ uri: { exact: '/x' } }]),
      answering(204, 'example.org'),
    ];
    const statuses = await Promise.all(
      ['x.y.example.com', 'X.b.example.com:443', 'a.b.example.com', 'example.org'].map(
        async (host) => (await send(objects, { host })).status,
      ),
    );
    expect(statuses).toEqual([201, 202, 404, 0]);
  });

  it("merges a host's VirtualServices, with catch-alls last", async () => {
    const specific = routes(
      [
        {
          match: [{ uri: { prefix: '/a' }, headers: { 'x-v': { exact: '2' } } }],
          directResponse: { status: 201 },
        },
      ],
      {},
      { name: 'later' },
    );
    expect([
      (await send([...plain, specific], { headers: { 'X-V': '2' } })).status,
      (await send([...plain, specific])).status,
    ]).toEqual([201, 200]);
  });

  it('matches in linear time where a backtracking engine would not end', async () => {
    const objects = [...basics, routes([{ ...toShop, match: [{ uri: { regex: '/(a+)+b' } }] }])];
    expect((await send(objects, { path: `/${'a'.repeat(10_000)}` })).status).toBe(404);
  });

  it('answers an allowed preflight, forwards another, and adds CORS headers to a refusal', async () => {
    const corsPolicy = {
      allowOrigins: [{ prefix: 'https://app' }],
      allowMethods: ['*'],
      allowHeaders: ['a', 'b'],
      allowCredentials: true,
      maxAge: 90,
    };
    const objects = deploy(apiRule('v2', [jwt('/a', 'GET OPTIONS')], { spec: { corsPolicy } }));
    const preflight = (origin) =>
      send(objects, {
        method: 'OPTIONS',
        headers: { ...headers, origin, 'access-control-request-method': 'PUT' },
      });
    const always = {
      'access-control-allow-origin': 'https://app.x',
      'access-control-allow-credentials': 'true',
    };
    expect((await preflight('https://app.x')).headers).toEqual({
      ...always,
      'access-control-allow-methods': 'PUT',
      'access-control-allow-headers': 'a,b',
      'access-control-max-age': '90',
    });
    expect(await preflight('https://other')).toMatchObject({ status: 403, headers: {} });
    expect(await send(objects, { headers: { origin: 'https://app.x' } })).toMatchObject({
      status: 403,
      headers: always,
    });
  });
});

it.each([
  ['ipBlocks', [...plain, policy({ rules: [{ from: [{ source: { ipBlocks: ['10.0.0.0/8'] } }] }] })]],
  [
    'connection.sni',
    [...plain, policy({ action: 'DENY', rules: [{ when: [{ key: 'connection.sni', values: ['a'] }] }] })],
  ],
  ['not RE2', [...basics, routes([{ ...toShop, match: [{ uri: { regex: '/(?!a)' } }] }])]],
  ['EnvoyFilter', [...plain, object('networking.istio.io/v1alpha3', 'EnvoyFilter', { configPatches: [{}] })]],
  ['which Pod', [...scoped, makePod(), makePod({ name: 'shop-2', sidecar: 'none' })]],
  ['the selector of Service demo/shop', scoped.slice(basics.length)],
  ['`authorizeExternally`', deploy(apiRule('v2', [extAuth('/a')]))],
  ['`introspect`', deploy(apiRule('v1beta1', [strategy('oauth2_introspection', '/a')])), { headers }],
  [
    'hydrator',
    deploy(apiRule('v1beta1', [oryJwt('/a', 'GET', {}, { mutators: [{ handler: 'hydrator' }] })])),
    { headers },
  ],
  ['two valid tokens', scoped, { headers, path: `/a?access_token=${await issuer.sign()}` }],
])('does not guess at %s', async (what, objects, request = {}) => {
  expect(await send(objects, request)).toMatchObject({
    status: null,
    decidedBy: 'undetermined',
    reason: expect.stringContaining(what),
  });
});

it('is not built from a policy that cannot be read', () => {
  expect(createMesh([policy({ action: 'DENY', rules: {} })], { now })).toMatchObject({
    ok: false,
    diagnostics: [{ code: 'input-invalid', path: ['spec', 'rules'] }],
  });
});

it('serves a VirtualService only where it is exported', async () => {
  const served = (exportTo) => [
    ...basics,
    routes([toShop], { exportTo }),
    policy({ targetRefs: [], rules: [{}] }),
  ];
  expect([(await send(served(['*']))).status, (await send(served(['.']))).status]).toEqual([200, 404]);
});

it('refuses a Headers object rather than passing over its token', async () => {
  expect((await send(plain, { headers: new Headers(headers) })).status).toBe(400);
});

import { indexObjects, unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { apiRule, basics, codesOf, HOST, issuer, jwt, now, open, strategy } from '../../../test/fixtures.js';
import {
  authentication,
  deployment,
  headers,
  namespace,
  object,
  plain,
  policy,
  routes,
  send,
  toShop,
} from '../../../test/hand-written.js';
import { makePod } from '../../testing/index.js';
import { createMesh } from '../index.js';

const statusOf = async (...given) => (await send(...given)).status;
const denyAll = policy({});
const inCluster = { host: 'shop.demo.svc.cluster.local', sourcePrincipal: 'cluster.local/ns/web/sa/a' };
const networking = (kind, spec, metadata?) => object('networking.istio.io/v1', kind, spec, metadata);

describe('a repository', () => {
  const repository = [...basics, apiRule('v2', [jwt('/'), open('/*')])];

  it('has its APIRules translated, as ours or as Kyma would', async () => {
    expect(await send(repository, { path: '/' })).toMatchObject({
      status: 403,
      object: { kind: 'APIRule', name: 'shop' },
    });
    expect(await statusOf(repository, { path: '/' }, { emulate: '3.10' })).toBe(200);
    expect(codesOf(createMesh(repository, { now }))).toEqual(['upstream-root-opened']);
  });

  it('gives the same answers through an index', async () => {
    expect(await send(unwrap(indexObjects(repository)))).toEqual(await send(repository));
  });

  it("needs neither the Service nor Kyma's Gateway", async () => {
    const short = apiRule('v2', [open('/a')], { spec: { hosts: ['shop'] } });
    expect(await send([short], { host: 'shop.cluster-domain.example' })).toMatchObject({
      status: 200,
      service: 'demo/shop',
    });
  });

  it('reaches a Function through the Service that it implies', async () => {
    const code = object('serverless.kyma-project.io/v1alpha2', 'Function', {}, { name: 'shop' });
    const objects = [code, apiRule('v2', [jwt('/a')], { spec: { service: { name: 'shop', port: 80 } } })];
    expect([await statusOf(objects), await send(objects, { headers })]).toMatchObject([
      403,
      { status: 200, port: 8080 },
    ]);
  });

  it('does not answer for the host of an APIRule that cannot be translated', async () => {
    const broken = [...basics, apiRule('v2', [open('/a', 'get')])];
    expect([await statusOf(broken), await statusOf(broken, { host: 'cart.example.com' })]).toEqual([
      null,
      404,
    ]);
  });

  it.each([
    [403, [namespace({ 'istio-injection': 'enabled' })]],
    [200, [namespace({})]],
    [403, [namespace({ 'istio.io/rev': 'a' }), deployment()]],
    [
      200,
      [
        namespace({ 'istio-injection': 'enabled' }),
        deployment({ labels: { 'sidecar.istio.io/inject': 'false' } }),
      ],
    ],
    [403, [namespace({}), deployment({ labels: { 'sidecar.istio.io/inject': 'true' } })]],
    [403, [deployment()]],
    [403, [namespace({ 'istio-injection': 'enabled' }), makePod({ sidecar: 'none' })]],
  ])('answers %i by whether a sidecar is injected (%#)', async (status, more) => {
    expect(await statusOf([...plain, denyAll, ...more])).toBe(status);
  });

  it('enforces nothing on an excluded port', async () => {
    const annotations = { 'traffic.sidecar.istio.io/excludeInboundPorts': '9090, 8080' };
    const objects = [...plain, denyAll, deployment({ annotations })];
    expect([await statusOf(objects, { ...inCluster, sourcePrincipal: '' }), await statusOf(objects)]).toEqual(
      [200, null],
    );
  });
});

describe('Gateway API', () => {
  const api = (kind, spec, metadata?) => object('gateway.networking.k8s.io/v1', kind, spec, metadata);
  const listener = { name: 'https', port: 443, protocol: 'HTTPS', hostname: '*.example.com', tls: {} };
  const gateway = (more = {}) =>
    api(
      'Gateway',
      {
        gatewayClassName: 'istio',
        listeners: [{ ...listener, allowedRoutes: { namespaces: { from: 'All' } }, ...more }],
      },
      { name: 'edge', namespace: 'edge' },
    );
  const route = (rules, metadata = {}) =>
    api(
      'HTTPRoute',
      { parentRefs: [{ name: 'edge', namespace: 'edge' }], hostnames: [HOST], rules },
      metadata,
    );
  const to = (name, more = {}) => ({ backendRefs: [{ name, port: 8080, ...more }] });
  const services = basics.slice(0, 2);

  it('takes the longest prefix by whole segments, and rewrites it', async () => {
    const filters = [
      { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } },
    ];
    const objects = [
      ...services,
      gateway(),
      route([to('shop'), { matches: [{ path: { value: '/cart' } }], filters, ...to('cart') }]),
    ];
    const answers = await Promise.all(['/cart/a', '/cart', '/carts'].map((path) => send(objects, { path })));
    expect(answers.map(({ service, received }) => `${service} ${received.path}`)).toEqual([
      'demo/cart /a',
      'demo/cart /',
      'demo/shop /carts',
    ]);
  });

  it('attaches only the routes that a listener allows', async () => {
    expect(await statusOf([...services, gateway({ allowedRoutes: {} }), route([to('shop')])])).toBe(404);
  });

  it('needs a ReferenceGrant to cross namespaces', async () => {
    const objects = [
      ...services,
      gateway(),
      route([to('shop', { namespace: 'demo' })], { namespace: 'web' }),
    ];
    const from = [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', namespace: 'web' }];
    const grant = api('ReferenceGrant', { from, to: [{ group: '', kind: 'Service' }] });
    expect([await statusOf(objects), await statusOf([...objects, grant])]).toEqual([500, 200]);
  });

  it('applies the policies that target the Gateway, and gives it a principal of its own', async () => {
    const objects = [...services, gateway(), route([to('shop')])];
    const targetRefs = [{ group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'edge' }];
    const own = policy({
      rules: [{ from: [{ source: { principals: ['cluster.local/ns/edge/sa/edge-istio'] } }] }],
    });
    expect(await send([...objects, policy({ targetRefs }, { namespace: 'edge' })])).toMatchObject({
      status: 403,
      decidedBy: 'gateway',
    });
    expect(await statusOf([...objects, own])).toBe(200);
  });
});

describe('weights', () => {
  const split = routes([
    {
      route: [
        ['shop', 90],
        ['cart', 10],
      ].map(([host, weight]) => ({ destination: { host }, weight })),
    },
  ]);

  it('give what the outcomes share, and list them', async () => {
    const response = await send([...basics, split]);
    expect([response.status, response.service]).toEqual([200, undefined]);
    expect(response.outcomes).toMatchObject([
      { service: 'demo/shop', share: 0.9 },
      { service: 'demo/cart', share: 0.1 },
    ]);
  });

  it('leave the status open where it differs', async () => {
    const response = await send([...basics, split, policy({ selector: { matchLabels: { app: 'cart' } } })]);
    expect([response.status, response.outcomes.map(({ status }) => status)]).toEqual([null, [200, 403]]);
  });
});

it("routes a call in the cluster as the caller's sidecar does", async () => {
  const objects = [
    ...basics,
    routes([{ route: [{ destination: { host: 'cart' } }] }], { hosts: ['shop'], gateways: [] }),
  ];
  const answers = [
    await send(objects, inCluster),
    await send(objects, { ...inCluster, sourcePrincipal: '' }),
  ];
  expect(answers.map(({ service }) => service)).toEqual(['demo/cart', 'demo/shop']);
});

it("passes Oathkeeper's own sidecar", async () => {
  const objects = [
    ...basics,
    apiRule('v1beta1', [strategy('noop', '/a')]),
    policy({}, { namespace: 'kyma-system' }),
  ];
  expect(await send(objects)).toMatchObject({ status: 403, service: 'kyma-system/ory-oathkeeper-proxy' });
});

it('takes headers and a status from an external authorizer', async () => {
  const objects = [...plain, policy({ action: 'CUSTOM', provider: { name: 'sso' }, rules: [{}] })];
  const asking = (decision) => send(objects, {}, { authorizeExternally: () => decision });
  expect((await asking({ allowed: true, headers: { 'X-User': 'a' } })).received.headers).toEqual({
    'x-user': 'a',
  });
  expect(await asking({ allowed: false, status: 302, headers: { Location: '/in' } })).toMatchObject({
    status: 302,
    headers: { location: '/in' },
  });
});

it('offers the older Envoy, to which "..;" is no dot segment', async () => {
  const pathUnder = async (envoyVersion) =>
    (await send(plain, { path: '/a/..;/b' }, { envoyVersion })).received.path;
  expect([await pathUnder('1.40'), await pathUnder('1.38')]).toEqual(['/b', '/a/..;/b']);
});

it('believes X-Forwarded-For as far as it is told to', async () => {
  const office = policy(
    { rules: [{ from: [{ source: { remoteIpBlocks: ['192.0.2.0/24'] } }] }] },
    { namespace: 'istio-system' },
  );
  const request = { sourceIp: '10.0.0.1', headers: { 'x-forwarded-for': '192.0.2.7' } };
  const objects = [...plain, office, policy({ rules: [{}] })];
  expect([
    await statusOf(objects, request),
    await statusOf(objects, request, { numTrustedProxies: 1 }),
  ]).toEqual([403, 200]);
});

describe('what is unread', () => {
  const atGateway = { namespace: 'istio-system', name: 'proxy-protocol' };
  const filter = networking(
    'EnvoyFilter',
    { workloadSelector: { labels: { istio: 'ingressgateway' } }, configPatches: [{}] },
    atGateway,
  );
  const ingress = (host) => object('networking.k8s.io/v1', 'Ingress', { rules: [{ host }] });

  it.each([
    ['EnvoyFilter istio-system/proxy-protocol', [filter]],
    ['Ingress demo/own', [ingress(HOST)]],
    ['Sidecar demo/own', [networking('Sidecar', { ingress: [{}] })]],
    ['ambient mode of Namespace demo', [namespace({ 'istio.io/dataplane-mode': 'ambient' })]],
    ['Novelty demo/own', [object('security.istio.io/v2', 'Novelty', {})]],
    ['spec.rules[0].unless', [policy({ rules: [{ unless: 1 }] })]],
    ['NetworkPolicy demo/own', [object('networking.k8s.io/v1', 'NetworkPolicy', { podSelector: {} })]],
  ])('is named where it could change the answer: %s', async (what, more) => {
    expect(await send([...plain, ...more])).toMatchObject({
      status: null,
      reason: expect.stringContaining(what),
    });
  });

  it.each([
    [200, [ingress('other.example.com')]],
    [200, [networking('Sidecar', { egress: [{}] })]],
    [200, [networking('EnvoyFilter', {})]],
    [200, [networking('EnvoyFilter', { configPatches: [{ match: { context: 'GATEWAY' } }] })]],
    [200, [filter], inCluster],
    [
      200,
      [routes([{ ...toShop, match: [{ uri: { exact: '/b' } }], fault: { abort: {} } }], {}, { name: 'b' })],
    ],
    [400, [networking('Sidecar', { ingress: [{}] })], { path: '/%00' }],
  ])('leaves the answer %i where it cannot (%#)', async (status, more, request = {}) => {
    expect(await statusOf([...plain, ...more], request)).toBe(status);
  });

  it('can be accepted', async () => {
    expect(
      await statusOf([...plain, filter], {}, { harmless: [{ kind: 'EnvoyFilter', ...atGateway }] }),
    ).toBe(200);
  });
});

describe('a refusal names the near miss', () => {
  const allowing = (rule) => [...plain, authentication({}), policy({ rules: [rule] })];
  const to = (operation) => allowing({ to: [{ operation }] });
  const from = (source) => allowing({ from: [{ source }] });
  const needsToken = from({ requestPrincipals: ['*'] });

  it.each([
    [
      'has it as a boolean',
      allowing({ when: [{ key: 'request.auth.claims[admin]', values: ['true'] }] }),
      { admin: true },
    ],
    [
      'written [outer][inner]',
      allowing({ when: [{ key: 'request.auth.claims[a.b]', values: ['c'] }] }),
      { a: { b: 'c' } },
    ],
    ['only by a final slash', needsToken, { iss: `${issuer.authentication.issuer}/` }],
    [
      'set forwardOriginalToken',
      [...needsToken, { ...authentication({}), metadata: { name: 'all', namespace: 'istio-system' } }],
      {},
    ],
    ['fails only on its methods ("POST")', to({ methods: ['POST'] })],
    ['methods are case-sensitive', to({ methods: ['get'] })],
    ['only by a final slash', to({ paths: ['/a/'] })],
    ['no regular expression', to({ paths: ['/.*'] })],
    ['without spiffe://', from({ principals: ['spiffe://cluster.local/ns/web/sa/a'] })],
    ["remoteIpBlocks has the client's", from({ ipBlocks: ['127.9.0.0/16'] })],
    ['applies to the gateway too', [...plain, policy({}, { namespace: 'istio-system' })]],
    ['no such Gateway was given', [...basics, routes([toShop], { gateways: ['kyma-system/kyma-gatway'] })]],
    [
      'has the port 8080, and not 80',
      [...basics, routes([{ route: [{ destination: { host: 'shop', port: { number: 80 } } }] }])],
    ],
  ])('%s', async (reason, objects, claims) => {
    const response = await send(objects, { headers: claims && (await issuer.bearer(claims)) });
    expect(response.reason).toContain(reason);
  });
});

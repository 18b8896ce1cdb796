import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { apiRule, basics, extAuth, HOST, issuer, jwt, open, strategy } from '../../../test/fixtures.js';
import { deployment, namespace, object, plain, policy, routes, toShop } from '../../../test/hand-written.js';
import { readVectors } from '../../../test/recordings.js';
import { makeGateway, makeService, sendExample } from '../../testing/index.js';
import { compareAccess, formatAccessChange } from '../index.js';

const v2 = (rules, spec = {}) => apiRule('v2', rules, { spec });
const [shop, cart, gateway] = basics;
const edited = (base, spec) => ({ ...base, spec: { ...base.spec, ...spec } });
const networking = (kind, spec, metadata?) => object('networking.istio.io/v1', kind, spec, metadata);
const compare = (before, after, options = {}) => unwrap(compareAccess(before, after, options));
const wider = (...given) => compare(...given).changes.filter(({ kind }) => kind === 'wider');
const mutual = (host) => {
  const base = makeGateway({ name: 'mutual' });
  return edited(base, { servers: [{ ...base.spec.servers[0], tls: { mode: 'MUTUAL' }, hosts: [host] }] });
};
const twoPorts = (metrics) =>
  edited(shop, {
    ports: [
      { name: 'http', port: 8080, targetPort: metrics ? 9001 : 8081 },
      { name: 'http-admin', port: 9000 },
    ],
  });
const peers = (mode) =>
  object('security.istio.io/v1', 'PeerAuthentication', { mtls: { mode } }, { namespace: 'istio-system' });
const api = (kind, spec) => object('gateway.networking.k8s.io/v1', kind, spec);
const edge = api('Gateway', {
  gatewayClassName: 'istio',
  listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }],
});
const cors = (corsPolicy) => v2([open('/a')], { corsPolicy });
const ofA = { allowOrigins: [{ exact: 'https://a.example' }] };
const INGRESS = 'cluster.local/ns/istio-system/sa/istio-ingressgateway-service-account';
const forCallers = (...principals) =>
  policy({ rules: [{ from: [{ source: { principals } }], to: [{ operation: { paths: ['/admin'] } }] }] });
const office = (block) => policy({ rules: [{ from: [{ source: { remoteIpBlocks: [block] } }] }] });

describe('an edit that opens access is wider, and its example behaves as stated', () => {
  it.each([
    [
      'a move off a mutual TLS Gateway',
      [shop, gateway, mutual(HOST)],
      [v2([open('/a')], { gateway: 'kyma-system/mutual' })],
      [v2([open('/a')])],
      'APIRule spec.gateway',
    ],
    [
      'a move to the Gateway that is assumed',
      [shop, mutual('*.example.com')],
      [v2([open('/a')], { gateway: 'kyma-system/mutual' })],
      [v2([open('/a')])],
      'APIRule spec.gateway',
    ],
    [
      'a Namespace that loses injection',
      [...basics, v2([jwt('/a')]), deployment()],
      [namespace({ 'istio-injection': 'enabled' })],
      [namespace({})],
      'Namespace metadata.labels.istio-injection',
    ],
    [
      'a template that opts out',
      [...basics, v2([jwt('/a')])],
      [deployment()],
      [deployment({ labels: { 'sidecar.istio.io/inject': 'false' } })],
      'Deployment spec.template.metadata.labels.sidecar.istio.io/inject',
    ],
    [
      'another port of the Service',
      [twoPorts(false), gateway],
      [v2([open('/a')])],
      [v2([open('/a')], { service: { name: 'shop', port: 9000 } })],
      'APIRule spec.service.port',
    ],
    [
      'another targetPort',
      [gateway, v2([open('/a')])],
      [twoPorts(false)],
      [twoPorts(true)],
      'Service spec.ports.0.targetPort',
    ],
    [
      'another named targetPort, with no Pod to give it a number',
      [gateway, v2([open('/a')])],
      [edited(shop, { ports: [{ name: 'http', port: 8080, targetPort: 'web' }] })],
      [edited(shop, { ports: [{ name: 'http', port: 8080, targetPort: 'admin' }] })],
      'Service spec.ports.0.targetPort',
    ],
    [
      'a route for a query value that has an escape',
      [shop, gateway],
      [routes([{ ...toShop, match: [{ uri: { exact: '/a' } }] }])],
      [
        routes([
          { ...toShop, match: [{ uri: { exact: '/a' } }, { queryParams: { 'to[]': { exact: 'a%2Fb%' } } }] },
        ]),
      ],
      'VirtualService spec.http.0.match.1',
    ],
    [
      'a caller that joins the gateway in a rule for one path',
      plain,
      [forCallers(INGRESS)],
      [forCallers(INGRESS, 'cluster.local/ns/demo/sa/cart')],
      'AuthorizationPolicy spec.rules.0.from.0.source.principals.1',
    ],
    [
      'a selector of other Pods',
      [gateway, v2([open('/a')]), deployment(), deployment({ name: 'admin' })],
      [shop],
      [makeService({ selector: { app: 'admin' } })],
      'Service spec.selector.app',
    ],
    [
      'a label that puts Pods behind a Service',
      [...plain, deployment()],
      [deployment({ name: 'admin' })],
      [deployment({ name: 'admin', labels: { app: 'shop' } })],
      'Deployment spec.template.metadata.labels.app',
    ],
    [
      'a new HTTPRoute',
      [shop, edge],
      [],
      [
        api('HTTPRoute', {
          parentRefs: [{ name: 'own' }],
          rules: [{ backendRefs: [{ name: 'shop', port: 8080 }] }],
        }),
      ],
      'HTTPRoute spec.rules.0',
    ],
    ['a LoadBalancer', [], [shop], [edited(shop, { type: 'LoadBalancer' })], 'Service spec.type'],
    [
      'a wider CORS policy',
      basics,
      [cors(ofA)],
      [cors({ allowOrigins: [{ regex: '.*' }], allowCredentials: true })],
      'APIRule spec.corsPolicy',
    ],
    [
      'another method for CORS',
      basics,
      [cors(ofA)],
      [cors({ ...ofA, allowMethods: ['DELETE'] })],
      'APIRule spec.corsPolicy',
    ],
    [
      'the end of STRICT',
      [shop],
      [peers('STRICT')],
      [peers('PERMISSIVE')],
      'PeerAuthentication spec.mtls.mode',
    ],
    [
      'a wider block of addresses',
      plain,
      [office('10.1.0.0/16')],
      [office('10.0.0.0/8')],
      'AuthorizationPolicy spec.rules.0.from.0.source.remoteIpBlocks.0',
    ],
    [
      'a rewrite that a path can climb out of',
      [...basics, policy({ rules: [{ to: [{ operation: { paths: ['/admin'] } }] }] })],
      [routes([{ ...toShop, match: [{ uri: { prefix: '/v1/' } }], rewrite: { uri: '/public/' } }])],
      [routes([{ ...toShop, match: [{ uri: { prefix: '/v1' } }], rewrite: { uri: '/public/' } }])],
      'VirtualService spec.http.0.match.0.uri.prefix',
    ],
  ])('%s', async (_, common, old, current, cause) => {
    const [before, after] = [
      [...common, ...old],
      [...common, ...current],
    ];
    const { changes, exhaustive } = compare(before, after);
    const change = changes.find(({ kind }) => kind === 'wider');
    expect([
      exhaustive,
      change?.sources.map(({ object, path }) => `${object.kind} ${path.join('.')}`),
    ]).toEqual([true, [cause]]);
    const [was, is] = [await sendExample(before, change.request), await sendExample(after, change.request)];
    expect([was.status, is.status]).toEqual([change.before.status, 200]);
  });

  it.each(readVectors('recorded-changes'))(
    'as real proxies showed: $name',
    ({ before, after, opens: { request } }) => {
      expect(
        wider(before, after).filter(
          ({ host, methods }) => host === request.host && methods.includes(request.method),
        ),
      ).not.toEqual([]);
    },
  );
});

describe('one edit is one entry', () => {
  const scopes = (...requiredScopes) => ({ authorizations: [{ requiredScopes }] });
  const token = `token of "${issuer.authentication.issuer}"`;

  it.each([
    [[open('/a')], [open('/a', 'GET POST PUT DELETE')], 0, 'POST, PUT, DELETE /a', 'anyone (404'],
    [
      [open('/b'), jwt('/a/{**}', 'GET', scopes('read'))],
      [open('/b'), open('/a/{**}')],
      1,
      'GET /a/{**}',
      'anyone (403',
    ],
    [[jwt('/a')], [jwt('/a'), jwt('/secret/{**}')], 1, 'GET /secret/{**}', `any ${token} (404`],
    [[jwt('/a')], [jwt('/a'), open('/*')], 1, 'GET /* (except /a)', 'anyone (404'],
    [
      [jwt('/a', 'GET', scopes('read'))],
      [jwt('/a')],
      0,
      'GET /a',
      `a ${token} without the scope "read" (403`,
    ],
    [[jwt('/a')], [extAuth('/a')], 0, 'GET /a', 'anyone, if the authorizer "proxy" approves (403'],
    [
      [jwt('/a')],
      [
        jwt('/a', 'GET', {
          authentications: [{ ...issuer.authentication, jwksUri: 'https://new.example/keys' }],
        }),
      ],
      0,
      'GET /a',
      `any ${token} signed with a key from "https://new.example/keys" (401`,
    ],
  ])('with its methods, its template, its callers and its rule (%#)', (before, after, rule, route, who) => {
    const found = wider([...basics, v2(before)], [...basics, v2(after)], { emulate: '3.10' });
    expect(found.map(formatAccessChange)).toEqual([
      `${route} on ${HOST} now lets in ${who} becomes 200 at demo/shop:8080).`,
    ]);
    expect(found[0].sources).toMatchObject([
      { object: { kind: 'APIRule', name: 'shop' }, path: ['spec', 'rules', rule], side: 'after' },
    ]);
  });

  it('drops no class of paths', () => {
    const { changes } = compare(
      [...basics, apiRule('v1beta1', [strategy('allow', '/docs.*')])],
      [...basics, v2([open('/docs'), open('/docs/{**}')])],
    );
    expect(changes).toContainEqual(
      expect.objectContaining({
        kind: 'narrower',
        paths: ['/docs.*'],
        request: expect.objectContaining({ method: 'GET', path: '/docsx' }),
      }),
    );
  });

  it('has another spelling of an open route as a footnote', () => {
    const { changes } = compare(
      [...basics, apiRule('v1beta1', [strategy('noop', '/.*')])],
      [...basics, v2([open('/*')])],
    );
    expect(changes.filter(({ kind }) => kind === 'wider')).toEqual([]);
    expect(changes.filter(({ footnote }) => footnote).flatMap(({ traits }) => traits)).toEqual(
      expect.arrayContaining(['host-case', 'path-odd']),
    );
  });
});

describe('what cannot be judged', () => {
  const filter = (value) =>
    networking('EnvoyFilter', {
      configPatches: [{ patch: { value } }],
      workloadSelector: { labels: { app: 'shop' } },
    });
  const split = (weight) =>
    routes([
      {
        route: [
          { destination: { host: 'shop' }, weight },
          { destination: { host: 'cart' }, weight: 100 - weight },
        ],
      },
    ]);
  const onCart = (methods) =>
    apiRule('v2', [open('/a', methods)], {
      name: 'cart',
      spec: { hosts: ['cart.example.com'], service: { name: 'cart', port: 8080 } },
    });
  const toGone = { route: [{ destination: { host: 'gone' } }] };

  it.each([
    ['an edited EnvoyFilter', [...plain, filter(1)], [...plain, filter(2)], 'EnvoyFilter spec'],
    ['a new Ingress', basics, [...basics, object('networking.k8s.io/v1', 'Ingress', {})], 'Ingress spec'],
    [
      'a new mirror',
      plain,
      [...basics, routes([{ ...toShop, mirror: { host: 'cart' } }])],
      'VirtualService spec.http.0.mirror',
    ],
    [
      'an EnvoyFilter on a changed host',
      [...basics, filter(1), v2([jwt('/a')])],
      [...basics, filter(1), v2([jwt('/b')])],
      'EnvoyFilter spec',
    ],
    [
      'a route to a Service that is not given',
      basics,
      [...basics, routes([toGone])],
      'VirtualService spec.http.0',
    ],
    [
      'a route on a Gateway that is not given',
      basics,
      [...basics, routes([toShop], { gateways: ['edge/other'] })],
      'VirtualService spec.gateways',
    ],
    [
      'a policy for Pods that are not given',
      [...basics, policy({ selector: { matchLabels: { app: 'gone' } } })],
      basics,
      'AuthorizationPolicy spec.selector',
    ],
    [
      'an APIRule that cannot be translated',
      basics,
      [...basics, v2([open('/a', 'get')])],
      'APIRule spec.rules.0.methods.0',
    ],
  ])('is named: %s', (_, before, after, place) => {
    const { unjudged, exhaustive } = compare(before, after);
    expect([exhaustive, unjudged.map(({ object, path }) => `${object.kind} ${path.join('.')}`)]).toEqual([
      false,
      [place],
    ]);
  });

  it.each([
    ['new weights', [...basics, split(90)], [...basics, split(50)], 0],
    ['an EnvoyFilter with no patches', plain, [...plain, networking('EnvoyFilter', {})], 0],
    [
      'a new image',
      [...plain, filter(1), deployment()],
      [...plain, filter(1), deployment({ image: 'app:2', labels: { v: '2' } })],
      0,
    ],
    [
      'an EnvoyFilter on another host',
      [...plain, filter(1), onCart('GET')],
      [...plain, filter(1), onCart('GET PUT')],
      1,
    ],
    [
      'a canary and an allow-list',
      [shop, cart, gateway, split(90), office('10.0.0.0/8')],
      [shop, cart, gateway, split(80), office('10.0.0.0/8')],
      0,
    ],
  ])('does not include %s', (_, before, after, count) => {
    const { changes, unjudged } = compare(before, after);
    expect([changes.length, unjudged]).toEqual([count, []]);
  });

  it('does not hide an opening, and can be accepted', () => {
    const sides = [jwt, open].map((rule) => [...basics, filter(1), v2([rule('/a')])]);
    expect(wider(...sides)).toHaveLength(1);
    expect(compare(...sides, { harmless: [{ kind: 'EnvoyFilter', name: 'own' }] }).exhaustive).toBe(true);
  });
});

it('says what it assumes', () => {
  expect(compare([], [v2([open('/a')])]).assumptions).toEqual([
    expect.stringContaining("Kyma's default Gateway"),
    expect.stringContaining('demo/shop'),
  ]);
});

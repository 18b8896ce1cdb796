import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import {
  apiRule,
  basics,
  codesOf,
  deploy,
  extAuth,
  HOST,
  issuer,
  jwt,
  open,
  oryJwt,
  strategy,
} from '../../test/fixtures.js';
import { send, translate } from '../../test/translating.js';
import { makePod, makeService } from '../testing/index.js';

describe('where upstream is wrong', () => {
  const istio = { jwtHandler: 'istio' };
  const allowThenJwt = [strategy('allow', '/a'), oryJwt('/a', 'POST')];
  it.each([
    ['upstream-root-opened', 'v2', [jwt('/'), open('/*')], 'GET /', 200, 403],
    [
      'upstream-same-path-opened',
      'v2',
      [open('/a/{**}'), jwt('/a/admin', 'POST'), open('/a/{**}', 'POST')],
      'POST /a/admin',
      200,
      403,
    ],
    [
      'upstream-method-refused',
      'v2',
      [jwt('/a/x', 'POST'), open('/a/{**}', 'GET POST')],
      'GET /a/x',
      403,
      200,
    ],
    ['upstream-literal-unescaped', 'v2', [open('/odata/$metadata')], 'GET /odata/$metadata', 404, 200],
    ['upstream-escape-unmatched', 'v2', [jwt('/%7Eadmin'), open('/*')], 'GET /%7Eadmin', 200, 403],
    ['upstream-route-hidden', 'v1beta1', allowThenJwt, 'POST /a', 200, 401],
    [
      'upstream-route-hidden',
      'v1beta1',
      [strategy('allow', '/.*'), oryJwt('/a', 'POST')],
      'POST /a',
      200,
      401,
    ],
    [
      'upstream-route-hidden',
      'v1beta1',
      [oryJwt('/a', 'POST'), strategy('no_auth', '/a')],
      'GET /a',
      404,
      200,
    ],
    ['upstream-route-hidden', 'v1beta2', [jwt('/a', 'POST'), open('/a')], 'GET /a', 404, 200],
    ['upstream-path-mismatched', 'v1beta2', [open('/api/.*')], 'GET /api/x', 403, 200],
    ['upstream-path-mismatched', 'v1beta2', [open('/api/*')], 'GET /api/x', 404, 200],
    ['upstream-path-mismatched', 'v1beta2', [open('/a|/b')], 'GET /b', 403, 200],
    [
      'upstream-path-mismatched',
      'v1beta2',
      [open('/a.js', 'GET', { service: { name: 'cart', port: 8080 } }), open('/.*')],
      'GET /axjs',
      403,
      200,
    ],
    ['upstream-path-mismatched', 'v1beta1', [strategy('noop', '/*')], 'GET /x', 404, 200],
    ['upstream-order-ignored', 'v1beta2', [jwt('/admin'), open('/.*')], 'GET /admin', 200, 403],
    ['upstream-authenticator-dropped', 'v1beta1', [strategy('anonymous', '/a')], 'GET /a', 404, 200, istio],
  ])('%s: %s %#', async (code, version, rules, line, theirs, ours, options = {}) => {
    const subject = apiRule(version, rules);
    const statuses = [];
    for (const emulate of ['3.10', undefined]) {
      expect(codesOf(translate(subject, { ...options, emulate }))).toContain(code);
      statuses.push((await send(deploy(subject, { ...options, emulate }), line)).status);
    }
    expect(statuses).toEqual([theirs, ours]);
  });

  it('a route that gives up a method opens it to no later allow rule, and still takes preflights', async () => {
    const objects = deploy(apiRule('v1beta1', [oryJwt('/admin'), strategy('allow', '/.*', 'GET POST')]));
    const headers = { origin: 'https://app.example', 'access-control-request-method': 'GET' };
    const responses = [
      await send(objects, 'POST /admin'),
      await send(objects, 'DELETE /admin'),
      await send(objects, 'OPTIONS /admin', { headers }),
    ];
    expect(responses.map(({ decidedBy }) => decidedBy)).toEqual(['workload', 'gateway', 'gateway-cors']);
  });

  it.each([
    ['v1beta2', '/.*', 'public.example.com'],
    ['v2', '/*', '*.example.com'],
  ])("an open %s APIRule does not open its neighbour's path", async (version, path, host) => {
    const [neighbour, subject] = [
      apiRule(version, [open(path)], { name: 'public', spec: { hosts: [host] } }),
      apiRule('v2', [jwt('/admin')]),
    ];
    const serve = (options) =>
      deploy(subject, { objects: deploy(neighbour, { objects: [...basics, subject], ...options }) });
    expect((await send(serve({ emulate: '3.10' }), 'GET /admin')).status).toBe(200);
    expect((await send(serve({}), 'GET /admin')).status).toBe(403);
    expect((await send(serve({}), 'GET /admin', { host: 'public.example.com' })).status).toBe(200);
  });

  it('a neighbour is found through a narrower selector, or a Pod that both select', () => {
    const neighbour = apiRule('v2', [jwt('/a')], {
      name: 'canary',
      spec: { hosts: ['canary.example.com'], service: { name: 'canary', port: 8080 } },
    });
    const hostsWith = (selector, ...objects) =>
      unwrap(
        translate(apiRule('v1beta2', [open('/a')]), {
          objects: [makeService(), makeService({ name: 'canary', selector }), neighbour, ...objects],
        }),
      ).authorizationPolicies[0].spec.rules[0].to[0].operation.hosts;
    const pinned = [HOST, `${HOST}:*`];
    expect(hostsWith({ app: 'shop', track: 'canary' })).toEqual(pinned);
    expect(hostsWith({ track: 'canary' }, makePod({ labels: { app: 'shop', track: 'canary' } }))).toEqual(
      pinned,
    );
    expect(hostsWith({ app: 'cart' })).toBeUndefined();
  });

  it('isolateHost names the host without knowing of a neighbour', async () => {
    const subject = apiRule('v1beta2', [open('/.*')], {
      name: 'public',
      spec: { hosts: ['public.example.com'] },
    });
    expect(codesOf(translate(subject))).toContain('policy-host-unscoped');
    expect(
      (
        await send(
          deploy(apiRule('v2', [jwt('/a')]), { objects: deploy(subject, { isolateHost: true }) }),
          'GET /a',
        )
      ).status,
    ).toBe(403);
  });

  it("an allow rule gets a policy once a neighbour's would shut it", async () => {
    const objects = deploy(
      apiRule('v2', [jwt('/b')], { name: 'other', spec: { hosts: ['other.example.com'] } }),
    );
    const statusWith = async (emulate) =>
      (
        await send(
          deploy(apiRule('v1beta1', [strategy('allow', '/a')]), { objects, emulate, ...istio }),
          'GET /a',
        )
      ).status;
    expect([await statusWith('3.10'), await statusWith(undefined)]).toEqual([403, 200]);
  });

  const twoServices = [
    makeService({ selector: { tier: 'a' } }),
    makeService({ name: 'cart', selector: { tier: 'b' } }),
  ];
  const cart = { service: { name: 'cart', port: 8080 } };
  it.each([
    ['upstream-selector-missing', '3.10', apiRule('v1beta2', [open('/a')]), [makeService({ selector: {} })]],
    ['upstream-label-too-long', '3.10', apiRule('v2', [open('/a')], { name: 'x'.repeat(64) })],
    [
      'upstream-order-unstable',
      '3.10',
      apiRule('v2', [open('/a', 'GET', { request: { cookies: { a: '1', b: '2' } } })]),
    ],
    [
      'upstream-authentication-lost',
      '3.10',
      apiRule('v2', [
        jwt('/a'),
        extAuth('/b', 'GET', {
          restrictions: { authentications: [{ ...issuer.authentication, fromParams: ['t'] }] },
        }),
      ]),
    ],
    [
      'upstream-authentication-lost',
      'v1beta2-era',
      apiRule('v1beta2', [jwt('/a'), jwt('/b', 'GET', {}, cart)]),
      twoServices,
    ],
    ['upstream-policy-missing', 'v1beta2-era', apiRule('v1beta2', [open('/a')])],
    [
      'upstream-mutator-reroutes',
      'v1beta2-era',
      apiRule('v1beta1', [strategy('allow', '/a', 'GET', undefined, { mutators: [{ handler: 'noop' }] })]),
    ],
  ])('%s is reported when emulating %s', (code, emulate, subject, objects = basics) => {
    const result = translate(subject, { objects, emulate });
    expect([result.ok, codesOf(result)]).toEqual([true, expect.arrayContaining([code])]);
  });

  it('the last rule decides which RequestAuthentication survives, even if it repeats the first', () => {
    const subject = apiRule('v1beta2', [jwt('/a'), jwt('/b', 'GET', {}, cart), jwt('/c')]);
    const { requestAuthentications } = unwrap(
      translate(subject, { objects: twoServices, emulate: 'v1beta2-era' }),
    );
    expect(requestAuthentications.map(({ spec }) => spec.selector.matchLabels)).toEqual([{ tier: 'a' }]);
  });

  it('only the older revision misses a native sidecar', () => {
    const objects = [...basics, makePod({ sidecar: 'native' })];
    const errors = (emulate) =>
      codesOf(translate(apiRule('v1beta2', [jwt('/a')]), { objects, emulate }), 'error');
    expect(['v1beta2-era', '3.10', undefined].map(errors)).toEqual([['sidecar-missing'], [], []]);
  });
});

import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { apiRule, basics, deploy, extAuth, jwt, open, strategy } from '../../../test/fixtures.js';
import { istioJwt, send, translate } from '../../../test/translating.js';

const ISTIO = { jwtHandler: 'istio' };
const operations = (subject, options) =>
  unwrap(translate(subject, options)).authorizationPolicies.map(({ spec }) =>
    spec.rules[0].to.map(({ operation }) => operation),
  );
const serving = (name, host, version = 'v2') =>
  apiRule(version, [open('/a')], { name, spec: { hosts: [host] } });

describe('beside Oathkeeper', () => {
  it.each([
    ['/files/[0-9]+', '/files/*'],
    ['(/[a-z]+)+', '/*'],
  ])('the expression %s, which Oathkeeper has matched, gets the wider %s', (path, wider) => {
    const [, [operation]] = operations(apiRule('v1beta1', [istioJwt, strategy('noop', path, 'POST')]), ISTIO);
    expect(operation).toEqual({ methods: ['POST'], paths: [wider] });
  });

  it('neither kind of rule excludes the paths of the other, and only a direct one names its host', () => {
    const introspection = strategy('oauth2_introspection', '/a/b', 'GET', {
      introspection_url: 'https://id.example.com',
    });
    const subject = apiRule('v1beta1', [
      istioJwt,
      introspection,
      strategy('no_auth', '/a/.*'),
      strategy('noop', '/.*'),
    ]);
    expect(
      operations(subject, { ...ISTIO, isolateHost: true }).map(([{ hosts, notPaths }]) => [
        hosts?.length,
        notPaths,
      ]),
    ).toEqual([
      [2, undefined],
      [undefined, undefined],
      [2, undefined],
      [undefined, undefined],
    ]);
  });

  it('rules that only Oathkeeper checks call for no policy', () => {
    expect(operations(apiRule('v1beta1', [strategy('noop', '/a')]), ISTIO)).toEqual([]);
  });
});

describe('first match', () => {
  it("keeps an open root from a later rule's external authorizer", async () => {
    expect((await send(deploy(apiRule('v2', [open('/'), extAuth('/*')])), 'GET /')).status).toBe(200);
  });

  it('excludes nothing of a later rule, or of one that is elsewhere or has other methods', () => {
    const subject = apiRule('v1beta2', [jwt('/b'), jwt('/a/x', 'POST'), open('/a/.*'), jwt('/a/y', 'GET')]);
    expect(operations(subject)[2]).toEqual([{ methods: ['GET'], paths: ['/a/*'] }]);
  });

  it("keeps upstream's unrelated exclusions for all methods, and a related one only for its own", () => {
    const subject = apiRule('v2', [jwt('/b', 'POST'), jwt('/a/x', 'POST'), open('/a/{**}', 'GET POST')]);
    expect(operations(subject)[2].map(({ methods, notPaths }) => [methods, notPaths])).toEqual([
      [['GET'], ['/b']],
      [['POST'], ['/b', '/a/x']],
    ]);
  });
});

describe('hosts', () => {
  it("a wildcard leaves out, in order, only the neighbours' hosts that it covers", () => {
    const wildcard = serving('shop', '*.example.com');
    const neighbours = [
      serving('z', 'z.example.com'),
      serving('a', 'a.example.com'),
      serving('o', 'a.other.org'),
      serving('same', '*.example.com'),
    ];
    const [[{ hosts, notHosts }]] = operations(wildcard, { objects: [...basics, wildcard, ...neighbours] });
    expect([hosts, notHosts]).toEqual([['*.example.com'], ['a.example.com', 'z.example.com']]);
  });

  it('an exact host leaves out none', () => {
    const [[operation]] = operations(serving('shop', 'a.example.com'), {
      objects: [...basics, serving('other', 'ba.example.com')],
    });
    expect(operation).toEqual({ hosts: ['a.example.com'], methods: ['GET'], paths: ['/a'] });
  });

  it.each([
    ['a.example.com', ['a.example.com', 'a.example.com:*']],
    ['*.example.com', ['*.example.com']],
  ])('an isolated %s also takes what Oathkeeper sends during a migration', (host, named) => {
    const [[{ hosts }]] = operations(serving('shop', host), { isolateHost: true, migrationStep: 1 });
    expect(hosts).toEqual([...named, 'shop.demo.svc.cluster.local:8080']);
  });

  it('a migration step changes nothing for v1beta2', () => {
    const subject = serving('shop', 'a.example.com', 'v1beta2');
    expect(translate(subject, { migrationStep: 1 })).toEqual(translate(subject));
  });

  it('open rules get policies once a neighbour restricts any one of their workloads', () => {
    const cart = { service: { name: 'cart', port: 8080 } };
    const subject = apiRule('v1beta1', [
      strategy('allow', '/a'),
      strategy('allow', '/b', 'GET', undefined, cart),
    ]);
    expect(
      operations(subject, { ...ISTIO, objects: [...basics, serving('other', 'b.example.com')] }),
    ).toHaveLength(2);
  });
});

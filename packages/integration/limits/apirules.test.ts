import {
  convertApiRule,
  handleValidatingReview,
  migrateApiRule,
  parseApiRule,
  validateApiRule,
} from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { listObjects, planApiRule, translateApiRule } from '@pureplane/jwt-istio-translate';
import { compareAccess, createMesh, listAccess } from '@pureplane/jwt-istio-translate/simulate';
import { makeMesh, makeService } from '@pureplane/jwt-istio-translate/testing';
import { describe, expect, it } from 'vitest';
import { COSTLY_API_RULES, SURROUNDINGS, TENANT_CALLS } from '../support/costly-apirules.js';
import { fill, MiB, nested, outcomeOf, times } from '../support/hostile.js';

const objects = [makeService()];
const now = new Date(0);
const refusalOf = ({ diagnostics }) => {
  const error = diagnostics.find(({ severity }) => severity === 'error');
  return outcomeOf({ diagnostics: error ? [error] : [] });
};
const authentications = [{ issuer: 'https://id.example.com', jwksUri: 'https://id.example.com/keys' }];
const open = (path, more = {}) => ({ path, methods: ['GET'], noAuth: true, ...more });
const scoped = (path, scope) => ({
  path,
  methods: ['GET'],
  jwt: { authentications, authorizations: [{ requiredScopes: [scope] }] },
});
const v2 = (rules) => makeApiRule('v2', { spec: { rules } });
const legacy = (...paths) =>
  makeApiRule('v1beta1', {
    spec: {
      rules: paths.map((path) => ({ path, methods: ['GET'], accessStrategies: [{ handler: 'no_auth' }] })),
    },
  });
const translate = (apiRule, options = {}) => translateApiRule(apiRule, { objects, ...options });
const deploy = (apiRule) => [...objects, ...listObjects(unwrap(translate(apiRule)))];

describe.each([
  [
    'deep nesting',
    'maxDepth',
    () => ({
      ...legacy(),
      spec: {
        rules: [
          { path: '/', methods: ['GET'], accessStrategies: [{ handler: 'jwt', config: nested(100_000) }] },
        ],
      },
    }),
  ],
  ['a long path', 'maxPathLength', () => v2([open(fill('/a', MiB))])],
  ['many rules', 'maxRules', () => v2(times(20_000, (index) => open(`/${index}`)))],
  [
    'a huge header',
    'maxSpecLength',
    () => v2([open('/', { request: { headers: { a: fill('%', 16 * MiB) } } })]),
  ],
])('an APIRule with %s', (_, limit, make) => {
  it.each([
    ['validateApiRule', validateApiRule],
    ['migrateApiRule', migrateApiRule],
    ['translateApiRule', translate],
    ['planApiRule', (apiRule) => planApiRule(apiRule, { objects, now })],
  ])(`is refused by %s for ${limit}`, (_, call) => {
    expect(outcomeOf(call(make()))).toBe(limit);
  });
});

it.each([
  ['rules of the wrong type', () => v2(times(900_000, () => 1))],
  [
    'bad labels',
    () => ({
      ...v2([open('/')]),
      metadata: { name: 'a', labels: Object.fromEntries(times(300_000, (index) => [`!${index}`, 1])) },
    }),
  ],
  [
    'an error behind unknown fields',
    () => v2([open('/', Object.fromEntries(times(200_000, (index) => [`pat${index}`, 1]))), 1]),
  ],
])('a flood of %s is refused with a bounded list', (_, make) => {
  for (const { ok, diagnostics } of [parseApiRule(make()), convertApiRule(make(), 'v1beta1')]) {
    expect(ok).toBe(false);
    expect(diagnostics.length).toBeLessThanOrEqual(3000);
  }
});

it('translates as many rules as the limit allows, with a catch-all after them', () => {
  const apiRule = v2([...times(999, (index) => scoped(`/${index}/{**}`, `scope${index}`)), open('/*')]);
  expect(outcomeOf(translate(apiRule))).toBe('ok');
  expect(outcomeOf(compareAccess(deploy(apiRule), objects))).toBe('maxPolicyPaths');
});

describe.each(Object.entries(COSTLY_API_RULES))('an APIRule with %s', (_, [outcome, make]) => {
  it(`is ${outcome} in admission, validation and planning alike`, () => {
    const object = make();
    const results = [validateApiRule(object, SURROUNDINGS), planApiRule(object, { ...SURROUNDINGS, now })];
    expect(results.map(refusalOf)).toEqual([outcome, outcome]);
    const review = { request: { uid: 'u', operation: 'CREATE', object } };
    const { response } = handleValidatingReview(review, { jwtHandler: 'istio' });
    expect(response.allowed).toBe(outcome === 'ok');
  });

  it('makes no function write more than 64 MiB', () => {
    for (const call of Object.values(TENANT_CALLS))
      expect(JSON.stringify(call(make())).length).toBeLessThan(64 * MiB);
  });
});

it('does not repeat a huge name in each of a thousand findings', () => {
  const apiRule = {
    ...v2(times(1000, () => open('/', { methods: ['GOT'] }))),
    metadata: { name: fill('a', MiB) },
  };
  for (const call of Object.values(TENANT_CALLS))
    expect(JSON.stringify(call(apiRule)).length).toBeLessThan(8 * MiB);
});

it.each([
  ['ok', 'paths that differ only at the end', (index) => `${'/a'.repeat(40)}/${index}/.*`],
  ['maxWork', 'long paths', (index) => `${'/a'.repeat(200)}/${index}/.*`],
  ['ok', 'paths and a catch-all', (index) => (index < 999 ? `/api/${index}/[^/]+` : '/.*')],
  ['maxWork', 'paths that overlap crosswise', (index) => (index % 2 ? `/[^/]+/a${index}` : `/b${index}/.*`)],
])('answers %s to the migration of a thousand %s', (outcome, _, pathOf) => {
  // In v2, each rule's policy lists all the paths before it.
  const limits = { maxOutputBytes: 4096 * MiB };
  expect(outcomeOf(migrateApiRule(legacy(...times(1000, pathOf)), { limits }))).toBe(outcome);
});

it.each([
  ['a pattern that would backtrack', '/(a+)+b', `/${fill('a', 50_000)}`, 404],
  ['a huge path', '/.*', fill('/..'), 431],
])('answers a request with %s', async (_, pattern, path, status) => {
  const answer = await makeMesh(legacy(pattern)).send({ method: 'GET', host: 'shop.example.com', path });
  expect(answer.status).toBe(status);
});

it.each([
  ['one automaton', ['/.*a.{40}']],
  ['a product of automata', times(40, (index) => `/.*x${index}y.*`)],
  ['many large automata', times(200, (index) => `/${index}.*a.{900}`)],
])('falls back to probes when %s blows up', (_, paths) => {
  const result = compareAccess(deploy(legacy(...paths)), deploy(v2([open('/*')])));
  expect([outcomeOf(result), result.value.exhaustive]).toEqual(['maxAutomatonSteps', false]);
});

it.each([
  ['many large programs', times(200, (index) => `/.*${index}${'.{999}'.repeat(30)}`)],
  ['classes that are slow to fold', times(100, (index) => `/.*${index}(?i)${'[B-\\x{1E942}]'.repeat(20)}`)],
])('refuses to simulate %s, and names the APIRule', (_, paths) => {
  const result = createMesh([...objects, legacy(...paths)], { now });
  expect([outcomeOf(result), result.diagnostics[0].object.kind]).toEqual(['maxPatternSize', 'APIRule']);
});

it.each(['notNamespaces', 'notServiceAccounts', 'notTrustDomains'])(
  'sends a request past 100,000 %s',
  async (field) => {
    const policy = {
      apiVersion: 'security.istio.io/v1',
      kind: 'AuthorizationPolicy',
      metadata: { name: 'crowd', namespace: 'demo' },
      spec: {
        action: 'DENY',
        rules: [{ from: [{ source: { [field]: times(100_000, (index) => `a${index}*`) } }] }],
      },
    };
    const mesh = unwrap(createMesh([...objects, v2([open('/*')]), policy], { now }));
    expect((await mesh.send({ method: 'GET', host: 'shop.example.com', path: '/' })).status).toBe(403);
  },
);

const virtualService = (spec) => ({
  apiVersion: 'networking.istio.io/v1',
  kind: 'VirtualService',
  metadata: { name: 'crowd', namespace: 'demo' },
  spec: { hosts: ['shop.example.com'], gateways: ['kyma-system/kyma-gateway'], ...spec },
});

it('refuses to route tens of thousands of hosts', () => {
  const hosts = times(20_000, (index) => `h${index}.example.com`);
  expect(outcomeOf(listAccess([virtualService({ hosts })]))).toBe('maxWork');
});

it('does not follow a route to thousands of destinations', async () => {
  const route = times(10_000, () => ({ destination: { host: 'shop' }, weight: 1 }));
  const match = times(10_000, (index) => ({ uri: { exact: `/${index}` } }));
  const service = virtualService({ http: [{ match, route }] });
  const mesh = unwrap(createMesh([...objects, service], { now }));
  const { status, reason } = await mesh.send({ method: 'GET', host: 'shop.example.com', path: '/7' });
  expect([status, reason]).toEqual([null, expect.stringContaining('more than 32 destinations')]);
  expect(unwrap(listAccess([...objects, service])).exhaustive).toBe(false);
});

it('lists what thousands of policies allow, as far as the limit goes', () => {
  const result = listAccess([...objects, COSTLY_API_RULES['the most policies'][1]()]);
  expect([outcomeOf(result), result.value.exhaustive]).toEqual(['maxCases', false]);
});

it('compares one edit among 2,000 APIRules', () => {
  const repository = (opened) =>
    times(2000, (index) => {
      const name = `app-${index}`;
      const rules = [
        open('/health'),
        index === opened ? open('/admin/{**}') : scoped('/admin/{**}', 'admin'),
        scoped('/orders/{*}', 'read'),
      ];
      const spec = { hosts: [`${name}.example.com`], service: { name, port: 8080 }, rules };
      return [makeApiRule('v2', { name, spec }), makeService({ name })];
    }).flat();
  const { changes, exhaustive } = unwrap(compareAccess(repository(), repository(7)));
  expect([changes.filter(({ kind }) => kind === 'wider').map(({ host }) => host), exhaustive]).toEqual([
    ['app-7.example.com'],
    true,
  ]);
});

it('compares 300 scoped rules exhaustively', () => {
  const rules = (scope) => times(300, (index) => scoped(`/api/part${index}/{**}`, `${scope}${index}`));
  const { changes, exhaustive } = unwrap(compareAccess([v2(rules('old'))], [v2(rules('new'))]));
  expect([changes.filter(({ kind }) => kind === 'wider').length, exhaustive]).toEqual([300, true]);
});

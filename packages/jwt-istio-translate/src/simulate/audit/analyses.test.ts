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
  otherIssuer,
  strategy,
} from '../../../test/fixtures.js';
import { sendExample } from '../../testing/index.js';
import { checkIntent, checkMigration, compareAccess } from '../index.js';

const v2 = (...rules) => deploy(apiRule('v2', rules));
const legacy = (...rules) => deploy(apiRule('v1beta1', rules));
const summaries = (before, after, cause) =>
  unwrap(compareAccess(before, after))
    .groups.filter((group) => group.cause === cause)
    .map(({ kind, summary }) => `${kind}: ${summary}`);
const scopes = (...requiredScopes) => ({ authorizations: [{ requiredScopes }] });

describe('compareAccess', () => {
  it('finds nothing between equal objects', () => {
    expect(compareAccess(v2(jwt('/a'), extAuth('/*')), v2(jwt('/a'), extAuth('/*')))).toEqual({
      ok: true,
      value: { changes: [], groups: [], unjudged: [], assumptions: [], exhaustive: true },
      diagnostics: [],
    });
  });

  it.each([
    [
      [jwt('/a'), jwt('/b')],
      [open('/a'), jwt('/b')],
      ['wider: GET shop.example.com/a: 403 becomes 200 when the request has no token'],
    ],
    [
      [jwt('/a', 'GET', scopes('read'))],
      [jwt('/a', 'GET', scopes('read', 'write'))],
      [
        'narrower: GET shop.example.com/a: 200 becomes 403 when the token lacks a required scope, audience or other claim',
      ],
    ],
    [
      [open('/a/{*}')],
      [open('/a/{*}/z'), open('/a/{*}')],
      ['wider: GET shop.example.com/a/x/z: 404 becomes 200 when the request has no token'],
    ],
    [
      [open('/a')],
      [open('/a', 'GET', { service: { name: 'cart', port: 8080 } })],
      ['wider: GET shop.example.com/a: demo/shop becomes demo/cart when the request has no token'],
    ],
  ])('says what a change of the rules does (%#)', (before, after, expected) => {
    expect(
      summaries(v2(...before), v2(...after), 'rules').filter((summary) => !/port|cluster/.test(summary)),
    ).toEqual(expected);
  });

  it('shows what comes with Istio once, however many rules there are', () => {
    const paths = ['/a', '/b', '/c'];
    const [before, after] = [
      legacy(...paths.map((path) => oryJwt(path, 'GET', { required_scope: ['read'] }))),
      v2(...paths.map((path) => jwt(path, 'GET', scopes('read')))),
    ];
    expect(summaries(before, after, 'rules')).toEqual([
      'different: shop.example.com: 200 becomes 404 when the request is a CORS preflight',
    ]);
    expect(summaries(before, after, 'istio')).toMatchInlineSnapshot(`
      [
        "wider: 401 becomes 200 when the token is in the query parameter access_token",
        "wider: 401 becomes 200 when the token is not signed with RS256",
        "wider: 401 becomes 200 when the token has no \`kid\`",
        "wider: 401 becomes 200 when the token expired less than a minute ago",
        "wider: 401 becomes 200 when the token has an \`iat\` in the future",
        "wider: 401 becomes 200 when \`scope\` is sufficient but \`scp\` is not",
        "narrower: 200 becomes 403 when the scopes are one string in \`scp\`",
        "narrower: 200 becomes 403 when the scheme is written "bearer"",
        "narrower: 200 becomes 403 when the token has no \`sub\`",
        "narrower: 200 becomes 403 when the token has a wildcard or a parent of the required scope",
        "narrower: shop.example.com: CORS changes for web pages of any origin, such as "https://app.example", which may no longer read answers",
        "narrower: 200 becomes 401 when a good token comes with a bad one in another place",
        "narrower: 200 becomes 403 when the caller is inside the cluster",
        "different: 401 becomes 403 when the request has no token",
        "different: 404 becomes 403 when the Host header is not in lower case and the request has no token",
        "different: 404 becomes 403 when the Host header has a port and the request has no token",
        "different: 404 becomes 401 when the Host header has a port and the token is from another issuer",
        "different: 404 becomes 200 when the Host header is not in lower case",
      ]
    `);
  });

  it('shows odd paths once, and never where a plain path would do', () => {
    const prefixes = ['/a', '/b', '/c'];
    const before = legacy(...prefixes.map((prefix) => oryJwt(`${prefix}/.*`)));
    const after = v2(...prefixes.map((prefix) => jwt(`${prefix}/{**}`)));
    expect(summaries(before, after, 'rules')).toEqual([
      'different: shop.example.com: 200 becomes 404 when the request is a CORS preflight',
    ]);
    const { changes } = unwrap(
      compareAccess(legacy(strategy('no_auth', '/("|long)')), legacy(strategy('no_auth', '/x'))),
    );
    expect(changes.filter(({ kind }) => kind === 'narrower').map(({ request }) => request.path)).toEqual([
      '/long',
    ]);
  });

  it('finds a class of path that no sample would', async () => {
    const [before, after] = [
      legacy(strategy('no_auth', '/v[0-9]{3}/[a-f]+\\.json')),
      legacy(strategy('no_auth', '/v(00[0-9]|0[1-9][0-9]|[1-9][0-9][0-8])/[a-f]+\\.json')),
    ];
    const { changes, exhaustive } = unwrap(compareAccess(before, after));
    expect([exhaustive, changes[0].kind, changes[0].request.path]).toEqual([
      true,
      'narrower',
      expect.stringMatching(/^\/v[1-9]\d9\/[a-f]\.json$/),
    ]);
    expect((await sendExample(after, changes[0].request)).status).toBe(404);
  });

  it('tells callers, issuers and hosts apart as hand-written policies do', () => {
    const deny = (rule) => [
      ...v2(jwt('/a', 'GET', { authentications: [issuer.authentication, otherIssuer.authentication] })),
      {
        apiVersion: 'security.istio.io/v1',
        kind: 'AuthorizationPolicy',
        metadata: { name: 'own', namespace: 'demo' },
        spec: { rules: [rule] },
      },
    ];
    const from = (source) => deny({ from: [{ source }] });
    const [first] = unwrap(
      compareAccess(
        from({ namespaces: ['team-*'] }),
        from({ namespaces: ['team-*'], notPrincipals: ['*/sa/batch'] }),
      ),
    ).changes;
    expect([first.kind, first.request.sourcePrincipal]).toEqual([
      'narrower',
      'cluster.local/ns/team-/sa/batch',
    ]);
    const [second] = unwrap(
      compareAccess(from({ principals: ['none'] }), from({ requestPrincipals: ['*/root'] })),
    ).changes;
    expect([second.kind, second.request.token.claims.sub]).toEqual(['wider', 'root']);
  });

  it.each([
    ['has no automaton', '/a\\b.*', {}],
    ['maxAutomatonSteps', '/.*a.{40}', {}],
    ['maxCases', '/a', { maxCases: 60 }],
  ])('falls back to probes and says why: %s', (why, path, limits) => {
    const { value, diagnostics } = compareAccess(
      legacy(oryJwt('/b'), strategy('no_auth', path)),
      legacy(oryJwt('/b', 'GET', { required_scope: ['x'] }), oryJwt(path)),
      { limits },
    );
    expect(value.exhaustive).toBe(false);
    expect(new Set(diagnostics.map(({ code, message }) => `${code} ${message.includes(why)}`))).toEqual(
      new Set(['analysis-incomplete true']),
    );
    expect(value.changes.map(({ kind }) => kind)).toContain('narrower');
  });
});

describe('checkIntent', () => {
  const findings = (subject, options = {}) =>
    unwrap(checkIntent(subject, { objects: basics, ...options })).findings.map(({ code, rule, request }) => [
      code,
      rule,
      request && `${request.method} ${request.path}`,
    ]);

  it.each([
    ['v2', [jwt('/'), open('/*')], ['protected-path-open', 0, 'GET /']],
    [
      'v2',
      [open('/a/{**}'), jwt('/a/admin', 'POST'), open('/a/{**}', 'POST')],
      ['protected-path-open', 1, 'POST /a/admin'],
    ],
    ['v1beta1', [strategy('allow', '/a'), oryJwt('/a', 'POST')], ['protected-path-open', 1, 'POST /a']],
    ['v2', [jwt('/', 'GET', scopes('admin')), jwt('/*')], ['protected-path-open', 0, 'GET /']],
    ['v2', [jwt('/a/x', 'POST'), open('/a/{**}', 'GET POST')], ['open-path-refused', 1, 'GET /a/x']],
    ['v1beta2', [jwt('/api/.*')], ['valid-token-refused', 0, 'GET /api/']],
  ])("finds upstream's defect in %s %#, and none in our output", (version, rules, finding) => {
    expect(findings(apiRule(version, rules), { emulate: '3.10' })).toEqual([finding]);
    expect(findings(apiRule(version, rules))).toEqual([]);
  });

  it("finds a path that a neighbour's policy opens, in deployed objects", () => {
    const subject = apiRule('v1beta2', [jwt('/admin')]);
    const neighbour = deploy(
      apiRule('v1beta2', [open('/.*')], { name: 'public', spec: { hosts: ['public.example.com'] } }),
      { emulate: '3.10' },
    );
    const options = { objects: deploy(subject, { objects: neighbour, emulate: '3.10' }), deployed: true };
    expect(findings(subject, options)).toEqual([['protected-path-open', 0, 'GET /admin']]);
    expect(codesOf(checkIntent(subject, options), 'error')).toEqual(['protected-path-open']);
  });

  it('finds rules that never match, and Oathkeeper Rules that overlap', () => {
    expect(
      findings(
        apiRule('v2', [
          open('/a/{*}'),
          open('/a/'),
          open('/a/{*}/{**}'),
          open('/a//{**}'),
          open('/a/{**}'),
          open('/b/../c'),
        ]),
      ),
    ).toEqual([
      ['rule-unreachable', 4, undefined],
      ['rule-unreachable', 5, undefined],
    ]);
    expect(findings(apiRule('v1beta1', [strategy('noop', '/status'), oryJwt('/.*')]))).toEqual([
      ['oathkeeper-rules-overlap', 0, 'GET /status'],
    ]);
  });
});

describe('checkMigration', () => {
  const to = apiRule('v2', [jwt('/a'), open('/b')]);
  const check = (more) =>
    unwrap(
      checkMigration(apiRule('v1beta1', [oryJwt('/a', 'GET', {}, more), strategy('noop', '/b')]), to, {
        objects: basics,
      }),
    );

  it('finds every step of a plain migration sound', () => {
    expect(check({})).toEqual({ findings: [], exhaustive: true });
  });

  it('finds the outage that an id_token mutator causes', () => {
    expect(check({ mutators: [{ handler: 'id_token' }] }).findings).toMatchObject([
      { step: 1, kind: 'narrower', request: { path: '/a' }, verdict: { status: 401 } },
    ]);
  });
});

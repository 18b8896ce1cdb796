import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { found, ORIGIN, via } from '../../test/helpers.js';
import {
  bearer,
  codes,
  issuer,
  jwksUri,
  migrate,
  ory,
  outline,
  rule,
  rulesOf,
} from '../../test/migration.js';
import { migrateApiRule } from '../index.js';
import { makeApiRule } from '../testing/index.js';

describe('a whole manifest', () => {
  it('comes out native and clean, also from its v2 view', () => {
    const live = makeApiRule('v1beta1', {
      annotations: { team: 'a', 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
      spec: {
        host: 'Shop.example.com',
        gateway: 'kyma-gateway.kyma-system.svc.cluster.local',
        rules: [
          rule('/.*', 'allow'),
          rule(
            '/admin/.*',
            'jwt',
            { ...ory, required_scope: ['a', 'b'], target_audience: ['shop'] },
            { timeout: 5, mutators: [{ handler: 'header', config: { headers: { a: '1' } } }] },
          ),
        ],
      },
    });
    Object.assign(live.metadata, {
      uid: 'u',
      resourceVersion: '1',
      finalizers: ['gateway.kyma-project.io/subresources'],
    });
    const expected = makeApiRule('v2', {
      annotations: { team: 'a' },
      spec: {
        rules: [
          {
            path: '/admin/{**}',
            methods: ['GET'],
            timeout: 5,
            request: { headers: { a: '1' } },
            jwt: {
              authentications: [bearer],
              authorizations: [{ requiredScopes: ['a', 'b'], audiences: ['shop'] }],
            },
          },
          { path: '/{**}', methods: ['GET'], noAuth: true },
        ],
      },
    });
    expect(unwrap(migrateApiRule(live))).toStrictEqual(expected);
    expect(unwrap(migrateApiRule(via(live, 'v2')))).toStrictEqual(expected);
    expect(unwrap(migrateApiRule(expected))).toStrictEqual(expected);
  });

  it('takes v1beta2 for Istio', () => {
    const rules = [{ path: '/.*', methods: ['GET'], jwt: { authentications: [{ issuer, jwksUri }] } }];
    const stored = via(makeApiRule('v1beta2', { spec: { rules } }), 'v1beta1');
    expect(stored.metadata.annotations[ORIGIN]).toBe('v1beta2');
    expect(unwrap(migrateApiRule(stored, { jwtHandler: 'ory' })).spec.rules).toEqual([
      { ...rules[0], path: '/{**}' },
    ]);
  });

  it('keeps the CORS default on request, with a route for preflights', () => {
    const rules = [rule('/a', 'jwt', ory), rule('/.*', 'no_auth')];
    expect(unwrap(migrate(rules, { keepCors: true })).spec.corsPolicy.allowOrigins).toEqual([
      { regex: '.*' },
    ]);
    expect(outline(rules, { keepCors: true })).toEqual([
      'GET,OPTIONS /a protected',
      'GET,OPTIONS /{**} open',
    ]);
    expect(unwrap(migrate(rules, {}, { corsPolicy: { maxAge: '1d' } })).spec.corsPolicy).toEqual({
      maxAge: 86_400,
    });
  });

  it('keeps token locations, and pairs issuers with keys', () => {
    const authentications = (config, options) =>
      rulesOf([rule('/a', 'jwt', config)], options)[0].jwt.authentications;
    expect(authentications({ ...ory, token_from: { header: 'x-jwt' } })).toEqual([
      { issuer, jwksUri, fromHeaders: [{ name: 'x-jwt' }] },
    ]);
    expect(authentications({ ...ory, token_from: { query_parameter: 't' } })).toEqual([
      { issuer, jwksUri, fromParams: ['t'] },
    ]);
    const two = { trusted_issuers: ['a', 'b'], jwks_urls: ['/1', '/2'] };
    const pairs = (options) => authentications(two, options).map((entry) => entry.issuer + entry.jwksUri);
    expect(pairs()).toEqual(['a/1', 'b/1', 'a/2', 'b/2']);
    expect(pairs({ issuer: { '/1': 'a', '/2': 'b' } })).toEqual(['a/1', 'b/2']);
    expect(pairs({ issuer: 'untrusted' })).toEqual(['a/1', 'b/1', 'a/2', 'b/2']);
  });

  it('keeps the scopes of an introspection as restrictions', () => {
    const [{ extAuth }] = rulesOf([rule('/a', 'oauth2_introspection', { required_scope: ['read'] })], {
      authorizer: 'proxy',
      issuer,
      jwksUri,
    });
    expect(extAuth).toEqual({
      authorizers: ['proxy'],
      restrictions: { authentications: [bearer], authorizations: [{ requiredScopes: ['read'] }] },
    });
  });
});

describe('what only the owner can settle', () => {
  const mutated = (mutator) => [rule('/a', 'jwt', ory, { mutators: [mutator] })];
  const access = { access: { 0: { extAuth: { authorizers: ['proxy'] } } } };
  const post = { methods: ['POST'] };

  it.each([
    ['issuer-required', [rule('/a', 'jwt', { jwks_urls: [jwksUri] })], { issuer }],
    ['jwks-uri-required', [rule('/a', 'jwt', { trusted_issuers: [issuer] })], { jwksUri }],
    ['authorizer-required', [rule('/a', 'oauth2_introspection')], { authorizer: 'proxy' }],
    [
      'claims-unenforced',
      [rule('/a', 'oauth2_introspection', { required_scope: ['read'] })],
      { authorizerChecksClaims: true },
      { authorizer: 'proxy' },
    ],
    ['mutator-unmigratable', mutated({ handler: 'id_token' }), { authorizer: 'proxy' }],
    [
      'mutator-unmigratable',
      mutated({ handler: 'header', config: { headers: { user: '{{ .Subject }}' } } }),
      { dropMutators: true },
    ],
    [
      'mutator-unmigratable',
      mutated({ handler: 'header', config: { headers: { authorization: 'Bearer x' } } }),
      { dropMutators: true },
    ],
    ['access-unmigratable', [rule('/a', 'jwt', { ...ory, token_from: { cookie: 't' } })], access],
    ['access-unmigratable', [rule('/a', 'jwt', { ...ory, required_scope: ['a.*'] })], access],
    ['access-unmigratable', [rule('/a', 'jwt', { ...ory, required_scopes: ['a'] })], access],
    [
      'access-unmigratable',
      [rule('/a', 'jwt', { authentications: [{ issuer, jwksUri }], target_audience: ['a'] })],
      access,
    ],
    ['access-unmigratable', [rule('/a', 'unauthorized'), rule('/.*', 'allow')], access],
    ['path-unmigratable', [rule('/[0-9]+', 'allow')], { paths: { '/[0-9]+': '/{*}' } }],
    [
      'path-unmigratable',
      [rule('/admin.*', 'jwt', ory), rule('/.*', 'allow')],
      { paths: { '/admin.*': ['/admin', '/admin/{**}'] } },
    ],
    ['overlap-ambiguous', [rule('/.*', 'jwt', ory), rule('/a', 'allow')], { overlaps: 'specific' }],
    ['overlap-ambiguous', [rule('/a', 'noop'), rule('/.*', 'jwt', ory)], { overlaps: 'specific' }],
    [
      'overlap-ambiguous',
      [rule('/a', 'jwt', ory, post), rule('/a', 'no_auth'), rule('/.*', 'jwt', ory)],
      { overlaps: 'protected' },
    ],
    ['order-unenforced', [rule('/', 'jwt', ory), rule('/.*', 'allow')], { exactRuleOrder: true }],
    [
      'order-unenforced',
      [rule('/a/.*', 'no_auth'), rule('/a/b', 'jwt', ory, post), rule('/a/(.*)', 'no_auth', undefined, post)],
      { exactRuleOrder: true },
    ],
    ['gateway-unconvertible', [rule('/a', 'allow')], { gateway: 'ns/gw' }, {}, { gateway: 'gw.example.com' }],
    [
      'host-unmigratable',
      [rule('/a', 'allow')],
      { host: 'shop.example.com' },
      {},
      { host: 'shop', gateway: 'ns/gw' },
    ],
  ])('%s, case %#', (code, rules, settling, given = {}, spec = {}) => {
    const refused = migrate(rules, given, spec);
    expect(codes(refused)).toEqual([code]);
    expect(refused.diagnostics.find((entry) => entry.code === code).hint).toContain(
      `option ${Object.keys(settling)[0]}`,
    );
    expect(codes(migrate(rules, { ...given, ...settling }, spec))).toEqual([]);
  });

  it('refuses one issuer with different keys in two rules', () => {
    expect(
      codes(migrate([rule('/a', 'jwt', ory), rule('/b', 'jwt', { ...ory, jwks_urls: ['/other'] })])),
    ).toEqual(['access-unmigratable', 'access-unmigratable']);
  });

  it('settles an overlap either way', () => {
    const rules = [rule('/.*', 'jwt', ory), rule('/a', 'allow', undefined, { methods: ['GET', 'PUT'] })];
    expect(outline(rules, { overlaps: 'specific' })).toEqual([
      'GET /a open',
      'GET /{**} protected',
      'PUT /a open',
    ]);
    expect(outline(rules, { overlaps: 'protected' })).toEqual(['GET /{**} protected', 'PUT /a open']);
  });

  it('bounds the rules that it reads and writes', () => {
    expect(codes(migrate([rule('/a|/b', 'allow')], { limits: { maxRules: 1 } }))).toEqual(['limit-exceeded']);
    expect(codes(migrate([rule('/abc', 'allow')], { limits: { maxPathLength: 3 } }))).toEqual([
      'limit-exceeded',
    ]);
  });
});

describe('what people have', () => {
  const v1alpha1 = (service, more = {}) => ({
    ...makeApiRule('v1beta1'),
    apiVersion: 'gateway.kyma-project.io/v1alpha1',
    spec: {
      gateway: 'gw.edge',
      service: { name: 'shop', port: 80, ...service },
      rules: [rule('/.*', 'noop')],
      ...more,
    },
  });

  it('takes v1alpha1, whose CRD pruned the later fields', () => {
    const result = migrateApiRule(v1alpha1({ host: 'a.example.com', namespace: 'other' }, { timeout: 5 }));
    expect(result.value.spec).toEqual({
      hosts: ['a.example.com'],
      gateway: 'edge/gw',
      service: { name: 'shop', port: 80 },
      rules: [{ path: '/{**}', methods: ['GET'], noAuth: true }],
    });
    expect(found(result, 'warning')).toEqual(
      expect.arrayContaining(['field-unknown spec.timeout', 'field-unknown spec.service.namespace']),
    );
    expect(found(migrateApiRule(v1alpha1({ host: '<host>' })))).toEqual([
      'host-unmigratable spec.service.host',
    ]);
  });

  it('mends the gateway of a v2 manifest, and names the fields of another version', () => {
    const mended = migrateApiRule(makeApiRule('v2', { spec: { gateway: 'gw.edge.svc.cluster.local' } }));
    expect(mended.value.spec.gateway).toBe('edge/gw');
    const mixed = migrateApiRule(makeApiRule('v2', { spec: { rules: [rule('/a', 'no_auth')] } }));
    expect(mixed.diagnostics[0]).toMatchObject({
      code: 'field-unknown',
      hint: expect.stringContaining('field of v1beta1'),
    });
  });

  it('reports a misspelt field beside an error', () => {
    const result = migrate([rule('/a', 'no_auth', undefined, { timeout: 'long', mutator: [] })]);
    expect([found(result), found(result, 'warning')]).toEqual([
      ['field-type-invalid spec.rules[0].timeout'],
      ['field-unknown spec.rules[0].mutator'],
    ]);
  });

  it('uses an issuer that is given for one key set for no other, and says where the plain one fills in', () => {
    const rules = ['a', 'b'].map((name) =>
      rule(`/${name}`, 'jwt', { jwks_urls: [`https://${name}.test/keys`] }),
    );
    const issuers = { 'https://a.test/keys': 'https://a.test' };
    expect(codes(migrate(rules, { issuers }))).toEqual(['issuer-required']);
    const result = migrate(rules, { issuers, issuer: 'https://any.test' });
    expect(result.value.spec.rules.map(({ jwt }) => jwt.authentications[0].issuer)).toEqual([
      'https://a.test',
      'https://any.test',
    ]);
    expect(found(result, 'info')).toContain(
      'issuer-assumed spec.rules[1].accessStrategies[0].config.jwks_urls',
    );
  });

  it('names the APIRule that it shuts out', () => {
    const sibling = makeApiRule('v1beta1', { name: 'docs', spec: { host: 'docs.example.com' } });
    const { diagnostics } = migrate([rule('/.*', 'no_auth')], { objects: [sibling] });
    expect(diagnostics.find(({ code }) => code === 'neighbour-cut-off').message).toContain(
      'APIRule demo/docs',
    );
  });

  it("reads a final star under Istio's handler as the translator does", () => {
    expect(outline([rule('/api/*', 'no_auth')], { jwtHandler: 'istio' })).toEqual(['GET /api/{**} open']);
  });
});

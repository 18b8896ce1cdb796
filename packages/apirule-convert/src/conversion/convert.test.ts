import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { found, ORIGIN, SAVED_FIELDS, SAVED_RULES, SAVED_SPEC, via } from '../../test/helpers.js';
import { convertApiRule, originalVersionOf } from '../index.js';
import { makeApiRule } from '../testing/index.js';

const route = { path: '/orders', methods: ['GET'] };
const jwt = { authentications: [{ issuer: 'https://id.test', jwksUri: 'https://id.test/keys' }] };
const legacy = (rule, spec = {}) =>
  makeApiRule('v1beta1', {
    spec: {
      corsPolicy: {},
      rules: [{ ...route, accessStrategies: [{ handler: 'no_auth' }], ...rule }],
      ...spec,
    },
  });
const strategy = (handler, config) => ({ accessStrategies: [{ handler, config }] });
const header = (headers) => ({ handler: 'header', config: { headers } });

describe('warnings on the way to v2', () => {
  const config = 'spec.rules[0].accessStrategies[0].config';

  it.each([
    [
      legacy({ path: '/.*', ...strategy('allow') }),
      [
        'rule-unconvertible spec.rules[0].accessStrategies[0].handler',
        'rule-unconvertible spec.rules[0].path',
      ],
    ],
    [legacy({ mutator: [] }), ['field-unknown spec.rules[0].mutator']],
    [legacy({ path: '/a.+' }), ['path-meaning-changed spec.rules[0].path']],
    [
      legacy(strategy('jwt', { authentications: [{ issuer: 1 }] })),
      [`rule-unconvertible ${config}.authentications[0].issuer`],
    ],
    [
      legacy(strategy('jwt', { ...jwt, authorizations: [null] })),
      [`rule-unconvertible ${config}.authorizations[0]`],
    ],
    [legacy(strategy('jwt', { ...jwt, target_audience: ['a'] })), [`config-dropped ${config}`]],
    [
      legacy(strategy('jwt', { Trusted_Issuers: ['a'], jwks_urls: ['b'], token_from: {} })),
      [`config-dropped ${config}.token_from`, `jwt-handler-changed ${config}`],
    ],
    [
      legacy({ mutators: [header({ a: '1' }), header({ b: '{{ .Subject }}' })] }),
      [
        'mutator-dropped spec.rules[0].mutators[1]',
        'template-literal spec.rules[0].mutators[1].config.headers.b',
      ],
    ],
    [
      legacy({ accessStrategies: [{ handler: 'no_auth' }, { handler: 'jwt', config: jwt }] }),
      ['output-invalid spec.rules[0]'],
    ],
    [legacy({}, { host: 'Shop.example.com' }), ['output-invalid spec.hosts[0]']],
    [legacy({}, { gateway: 'gw.example.com' }), ['gateway-unconvertible spec.gateway']],
    [legacy({}, { corsPolicy: undefined }), ['cors-default-changed spec.corsPolicy']],
    [legacy({}, { corsPolicy: { maxAge: '2.5s' } }), ['max-age-changed spec.corsPolicy.maxAge']],
    [{ ...legacy({}, { gateway: 'gw' }), metadata: { name: 'shop' } }, ['namespace-assumed spec.gateway']],
    [
      makeApiRule('v1beta2', { spec: { rules: [{ ...route, jwt: {} }] } }),
      ['rule-unconvertible spec.rules[0].jwt'],
    ],
  ])('case %# gives %j', (apiRule, expected) => {
    expect(found(convertApiRule(apiRule, 'v2'), 'warning')).toEqual(expected);
  });

  it('fails for an unconvertible rule on request', () => {
    expect(convertApiRule(legacy(strategy('allow')), 'v2', { unconvertibleRules: 'fail' }).ok).toBe(false);
  });
});

describe('the origin', () => {
  const withMutator = legacy({ ...strategy('jwt', jwt), mutators: [header({ a: '1' })] });

  it.each([
    ['v1beta1', withMutator, ['v1beta2', 'v1beta1']],
    ['v1beta1', withMutator, ['v2alpha1', 'v1beta1']],
    ['v1beta1', legacy(strategy('allow')), ['v2', 'v2alpha1']],
    ['v2', withMutator, ['v2', 'v2alpha1']],
    ['v1beta2', makeApiRule('v1beta2'), ['v1beta1', 'v2alpha1', 'v1beta2']],
    ['v2', makeApiRule('v2'), ['v1beta2', 'v1beta1']],
    ['v2alpha1', makeApiRule('v2alpha1'), ['v1beta1']],
  ])('is %s in case %#', (origin, apiRule, versions) => {
    expect(originalVersionOf(via(apiRule, ...versions))).toBe(origin);
  });

  it('is reported when it changes', () => {
    expect(found(convertApiRule(via(withMutator, 'v2'), 'v2alpha1'), 'warning')).toEqual([
      `origin-changed metadata.annotations["${ORIGIN}"]`,
    ]);
  });

  it('falls back on apiVersion for an unknown value', () => {
    expect(originalVersionOf(makeApiRule('v1beta2', { annotations: { [ORIGIN]: 'v9' } }))).toBe('v1beta2');
  });
});

describe('saved copies', () => {
  const extAuth = { authorizers: ['proxy'] };
  const native = makeApiRule('v2', {
    spec: {
      gateway: undefined,
      externalGateway: 'edge/public',
      rules: [
        { ...route, extAuth },
        { path: '/b', methods: ['GET'], extAuth: { authorizers: ['other'] } },
      ],
    },
  });

  it('keep their stored format, version 1', () => {
    const stored = {
      [ORIGIN]: 'v2',
      [SAVED_RULES]:
        '[{"path":"/orders","methods":["GET"],"extAuth":{"authorizers":["proxy"]}},{"path":"/b","methods":["GET"],"extAuth":{"authorizers":["other"]}}]',
      [SAVED_FIELDS]: '{"version":1,"v2":{"externalGateway":"edge/public"}}',
    };
    expect(via(native, 'v1beta1').metadata.annotations).toEqual(stored);
    expect(
      via(makeApiRule('v1beta2', { spec: { rules: [{ ...route, noAuth: false, jwt: {} }] } }), 'v1beta1')
        .metadata.annotations[SAVED_FIELDS],
    ).toBe(
      '{"version":1,"v1beta2":{"rules":[{"path":"/orders","methods":["GET"],"noAuth":false,"jwt":{}}]}}',
    );
    const dotted = makeApiRule('v1beta1', {
      annotations: { [ORIGIN]: 'v2' },
      spec: { gateway: 'gw.ns', service: undefined, rules: undefined },
    });
    expect(via(dotted, 'v2').metadata.annotations[SAVED_FIELDS]).toBe(
      '{"version":1,"v1beta1":{"host":"shop.example.com","gateway":"gw.ns"}}',
    );
  });

  it('sort keys as Go does, integers too', () => {
    const saved = via(legacy({ mutators: [header({ b: '<', 10: '', 9: '', '-': '' })] }), 'v2').metadata
      .annotations[SAVED_SPEC];
    expect(saved).toContain('{"-":"","10":"","9":"","b":"\\u003c"}');
  });

  it('give extAuth back to a rule that was moved or edited in v1beta1', () => {
    const view = via(native, 'v1beta1');
    const [first, second] = view.spec.rules;
    const rulesAfter = (rules) => via({ ...view, spec: { ...view.spec, rules } }, 'v2').spec.rules;
    expect(rulesAfter([second, first])).toEqual(native.spec.rules.toReversed());
    expect(rulesAfter([{ ...first, methods: ['PUT'] }, second])[0]).toEqual({
      ...route,
      methods: ['PUT'],
      extAuth,
    });
    expect(rulesAfter([first, second, { ...first, path: '/new' }])).toBeUndefined();
  });

  it.each([
    [SAVED_SPEC, '{'],
    [SAVED_SPEC, '{"rules":5}'],
    [SAVED_FIELDS, '{"version":2}'],
  ])('are passed over when %s is %s', (key, text) => {
    const result = convertApiRule(makeApiRule('v2', { annotations: { [key]: text } }), 'v1beta1');
    expect(found(result, 'warning')).toEqual([`saved-copy-unusable metadata.annotations["${key}"]`]);
    expect(unwrap(result).spec).toEqual(makeApiRule('v1beta1').spec);
    expect(unwrap(result).metadata.annotations[key]).toBe(text);
  });

  it('may fill the annotations to the last byte, and no further', () => {
    const withPadding = (length) => makeApiRule('v1beta1', { annotations: { a: `é${'x'.repeat(length)}` } });
    const used =
      Object.entries(via(withPadding(0), 'v2').metadata.annotations)
        .flat()
        .join('').length + 1;
    expect(found(convertApiRule(withPadding(262_144 - used), 'v2'))).toEqual([]);
    expect(found(convertApiRule(withPadding(262_145 - used), 'v2'))).toEqual([
      'annotations-too-large metadata.annotations',
    ]);
  });
});

describe('bad input', () => {
  const nested = JSON.parse(`${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`);

  it.each([
    [null, 'input-invalid'],
    [{ apiVersion: 'v1', kind: 'Pod' }, 'kind-unsupported'],
    [{ ...makeApiRule('v2'), apiVersion: 'gateway.kyma-project.io/v3' }, 'version-unsupported'],
    [legacy({ path: 5 }), 'field-type-invalid'],
    [legacy({ methods: ['get'] }), 'value-unsupported'],
    [{ ...legacy({}), spec: { rules: [strategy('jwt', nested)] } }, 'limit-exceeded'],
  ])('case %# fails', (input, code) => {
    expect(convertApiRule(input, 'v2')).toMatchObject({ ok: false, diagnostics: [{ code }] });
  });

  it('refuses an unknown target, and counts values', () => {
    expect(found(convertApiRule(legacy({}), 'v3'))).toEqual(['version-unsupported']);
    expect(convertApiRule(legacy({}), 'v2', { limits: { maxValues: 10 } }).diagnostics[0].message).toContain(
      'maxValues',
    );
  });
});

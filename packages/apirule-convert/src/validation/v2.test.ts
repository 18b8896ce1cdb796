import { describe, expect, it } from 'vitest';
import { found } from '../../test/helpers.js';
import {
  failures,
  gateway,
  issuer,
  mesh,
  object,
  open,
  pod,
  route,
  service,
  toggle,
  v2,
  validate,
  virtualService,
} from '../../test/validation.js';
import { formatValidationStatus } from './status-text.js';

describe('v2', () => {
  const proxy = v2({ extAuth: { authorizers: ['proxy'] } });
  const external = object('gateway.kyma-project.io/v1alpha1', 'ExternalGateway', 'kyma-system', 'edge');

  it.each([
    [
      open({ hosts: ['shop'] }),
      [virtualService({ 'apirule.gateway.kyma-project.io/v1beta1': 'shop.demo' })],
      [],
    ],
    [
      open(),
      [
        virtualService({
          'apirule.gateway.kyma-project.io/name': 'shop',
          'apirule.gateway.kyma-project.io/namespace': 'demo',
        }),
      ],
      [],
    ],
    [open({ hosts: ['shop'] }), [virtualService()], ['host-occupied spec.hosts[0]']],
    [open({ hosts: ['shop'] }), [gateway(['*.a.test', '*.b.test'])], ['host-domain-unknown spec.hosts[0]']],
    [open({ hosts: ['Shop'], rules: [] }), [], ['rules-missing spec.rules', 'host-invalid spec.hosts[0]']],
    [open({ gateway: 'a/b' }), [], ['gateway-not-found spec.gateway as spec.gateway']],
    [open({ externalGateway: 'a/b' }), [], ['gateway-ambiguous spec as spec']],
    [
      open({ hosts: ['shop'], gateway: undefined, externalGateway: 'kyma-system/edge' }),
      [external, gateway(['*.edge.test'], 'edge-gw')],
      [],
    ],
    [{ ...open(), spec: {} }, [], ['gateway-ambiguous spec as spec', 'spec-empty spec']],
    [open({ service: undefined }), [], ['service-missing R.service', 'service-missing R']],
    [open({ service: { name: 'shop', namespace: 'x', port: 1 } }), [], ['service-not-found R']],
    [open(), [service({})], ['service-selector-missing R as .R.injection']],
    [open(), [pod('bare', { containers: [{ name: 'app' }] })], ['sidecar-missing R']],
    [v2({ noAuth: true, path: '/{**}/{*}' }), [], ['path-operator-misplaced R.path']],
    [v2({ jwt: { authorizations: [] } }), [], ['jwt-authentication-missing R.jwt.authentications']],
    [
      v2({ jwt: { authentications: [{ issuer: 'name', jwksUri: 'keys' }] } }),
      [],
      ['jwt-uri-invalid R.jwt.authentications[0].jwksUri'],
    ],
    [
      v2({
        jwt: {
          authentications: [
            { ...issuer, fromParams: ['t'] },
            { ...issuer, fromHeaders: [{ name: 'h' }] },
          ],
        },
      }),
      [],
      [
        'jwt-location-invalid R.jwt.authentications[1].fromHeaders',
        'jwt-issuer-inconsistent R.jwt.authentications[1]',
      ],
    ],
    [
      v2({ extAuth: { authorizers: [], restrictions: {} } }),
      [mesh({ mesh: '' })],
      ['jwt-authentication-missing R.extAuth.restrictions.authentications as .R.extAuth.authentications'],
    ],
    [proxy, [mesh({ mesh: 'extensionProviders:\n- name: proxy\n  envoyExtAuthzHttp: {}' })], []],
    [
      proxy,
      [mesh({ mesh: 'extensionProviders: [{ name: proxy }]' })],
      ['authorizer-not-found R.extAuth.authorizers[0] as .R.extAuth.externalAuthorizers.proxy'],
    ],
    [
      proxy,
      [mesh({ mesh: '[' })],
      ['mesh-config-invalid R.extAuth.authorizers as .R.extAuth.externalAuthorizers'],
    ],
    [proxy, [], ['mesh-config-invalid R.extAuth']],
    [open(), [toggle('jwtHandler: other')], ['jwt-handler-unsupported as ']],
  ])('case %#', (apiRule, objects, expected) => {
    expect(failures(validate(apiRule, objects))).toEqual(expected);
  });

  it.each([
    ['/a/{**} /a/b', true, true],
    ['/a/{**}/z /a/z', true, true],
    ['/* /', true, true],
    ['/a/b /a/{**}', false, false],
    ['/a/{**} /a', false, false],
    ['/a/{*}/c /{*}/b/c', false, false],
    ['/a/{*} /a/{**}', false, true],
    ['/a/{*} /a/', false, true],
    ['/a/b /a /a', true, false],
  ])('%s conflicts: %s, and for upstream: %s', (paths, exact, upstream) => {
    const apiRule = open({ rules: paths.split(' ').map((path) => ({ ...route, path, noAuth: true })) });
    const results = [validate(apiRule), validate(apiRule, [], { pathConflicts: 'upstream' })];
    expect(results.map(({ ok }) => !ok)).toEqual([exact, upstream]);
    // A conflict that only the other test sees is a warning.
    expect(results.map((result) => found(result, 'warning').length)).toEqual([
      Number(upstream && !exact),
      Number(exact && !upstream),
    ]);
  });

  it('names both rules of each conflict, and the status only the first conflict', () => {
    const { diagnostics } = validate(
      open({ rules: ['/*', '/a'].map((path) => ({ path, methods: ['PUT', 'GET'], noAuth: true })) }),
    );
    const text = (method) =>
      `Path /a with method ${method} conflicts with at least one of the previous rule paths`;
    expect(diagnostics.map(({ message }) => message)).toEqual(
      ['PUT', 'GET'].map((method) => `${text(method)}: rules[0] takes the requests of rules[1].`),
    );
    expect(formatValidationStatus(diagnostics, 'v2')).toBe(
      `Validation errors: Attribute '.spec.rules': ${text('PUT')}`,
    );
  });
});

import { describe, expect, it } from 'vitest';
import { via } from '../../test/helpers.js';
import {
  allow,
  failures,
  gateway,
  issuer,
  jwt,
  jwtStrategy,
  legacy,
  pod,
  route,
  service,
  toggle,
  validate,
  virtualService,
} from '../../test/validation.js';
import { makeApiRule } from '../testing/index.js';
import { formatValidationStatus } from './status-text.js';

describe('v1beta1', () => {
  const istio = [toggle('# A comment\njwtHandler: istio')];
  const mutators = (...list) => legacy(jwtStrategy(jwt), { mutators: list });

  it.each([
    [legacy(allow, {}, { host: 'shop' }), [virtualService()], ['host-occupied spec.host']],
    [legacy(allow, {}, { host: 'shop' }), [gateway(['a.test'])], ['host-domain-unknown spec.host']],
    [
      legacy(allow, {}, { host: undefined, service: undefined }),
      [],
      ['host-missing spec.host', 'service-missing R.service'],
    ],
    [
      legacy(allow, {}, { rules: [0, 1].map(() => ({ ...route, accessStrategies: allow })) }),
      [],
      ['rule-duplicate spec.rules[1] as .spec.rules'],
    ],
    [legacy([]), [], ['strategy-missing R.accessStrategies']],
    [
      legacy([{ handler: 'noop' }, { handler: 'oauth2_introspection' }]),
      [],
      [
        'strategy-conflict S.handler as .R.accessStrategies.accessStrategies[0].handler',
        'strategy-conflict R.accessStrategies',
      ],
    ],
    [legacy([{ handler: 'ext-auth' }]), [], ['strategy-unsupported S.handler']],
    [legacy([{ handler: 'noop', config: { a: 1 } }]), [], ['config-unsupported S.config']],
    [legacy(jwtStrategy({})), [], ['config-invalid S.config']],
    [legacy(jwtStrategy({ jwks_urls: 'a' })), [], ['config-invalid S.config.jwks_urls as .S.config']],
    [
      legacy(jwtStrategy({ ...jwt, trusted_issuers: ['a'] })),
      [],
      ['jwt-handler-mismatch S.config.authentications', 'jwt-uri-invalid S.config.trusted_issuers[0]'],
    ],
    [
      legacy(jwtStrategy({ required_scope: ['a'] })),
      istio,
      [
        'jwt-handler-mismatch S.config.required_scope as .S.config.required_scopes',
        'jwt-authentication-missing S.config.authentications as .S',
      ],
    ],
    [
      legacy(jwtStrategy({ ...jwt, authorizations: [null, { audiences: [''] }] })),
      istio,
      [
        'jwt-authorization-empty S.config.authorizations[0]',
        'jwt-authorization-empty S.config.authorizations[1].audiences',
      ],
    ],
    [
      legacy(jwtStrategy(jwt)),
      [...istio, service({})],
      ['service-selector-missing S as .S.injection.injection'],
    ],
    [
      legacy(jwtStrategy({ authentications: [issuer, { ...issuer, fromParams: ['t'] }] })),
      istio,
      [
        'jwt-issuer-inconsistent S.config.authentications[1] as .R.accessStrategy[0].config.authentications[1]',
      ],
    ],
    [mutators({ handler: 'id_token' }), istio, ['mutator-invalid R.mutators[0].handler']],
    [
      mutators({ handler: 'header' }, { handler: 'header', config: { headers: { '': 'a' } } }),
      istio,
      [
        'config-invalid R.mutators[0].config as .R.mutators[0].handler.config',
        'mutator-invalid R.mutators[1].handler as .R.mutators[1].handler.header',
        'config-invalid R.mutators[1].config.headers as .R.mutators[1].handler.config.headers.name',
      ],
    ],
    [via(legacy([{ handler: 'other' }]), 'v2'), [], ['strategy-unsupported S.handler']],
    [
      makeApiRule('v1beta2', { spec: { rules: [{ ...route, jwt }] } }),
      [pod('bare', {})],
      ['sidecar-missing R as .S.injection'],
    ],
  ])('case %#', (apiRule, objects, expected) => {
    expect(failures(validate(apiRule, objects))).toEqual(expected);
  });

  it('writes the status as upstream does', () => {
    const status = (count) =>
      formatValidationStatus(validate(legacy(Array(count).fill({ handler: 'x' }))).diagnostics, 'v1beta1');
    const line = (index) =>
      `Attribute ".spec.rules[0].accessStrategies[${index}].handler": Unsupported accessStrategy: x`;
    expect(status(1)).toBe(`Validation error: ${line(0)}`);
    expect(status(5)).toBe(
      `Multiple validation errors: \n${line(0)}\n${line(1)}\n${line(2)}\n2 more error(s)...`,
    );
  });
});

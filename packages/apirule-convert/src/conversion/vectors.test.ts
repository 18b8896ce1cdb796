import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import { ORIGIN, SAVED_FIELDS, SAVED_SPEC } from '../../test/helpers.js';
import vectors from '../../test/vectors/conversions.json' with { type: 'json' };
import { convertApiRule } from './convert.js';

function withoutOurAnnotation({ metadata, ...rest }) {
  const { [SAVED_FIELDS]: _, ...annotations } = metadata.annotations ?? {};
  return {
    ...rest,
    metadata: { ...metadata, annotations: Object.keys(annotations).length > 0 ? annotations : undefined },
  };
}

describe('where upstream is right', () => {
  const sound = vectors.filter(
    ({ defects }) => defects.length === 0 || defects.includes('D7') || defects.includes('D9'),
  );

  it.each(sound.filter(({ expected }) => expected))('$name', ({ input, to, expected }) => {
    expect(withoutOurAnnotation(unwrap(convertApiRule(input, to)))).toEqual(expected);
  });

  it.each(sound.filter(({ failure }) => failure))('$name', ({ input, to, failure }) => {
    expect(convertApiRule(input, to)).toMatchObject({
      ok: false,
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ severity: 'error', message: failure.message }),
      ]),
    });
  });
});

describe('where upstream fails or loses something', () => {
  const noAuth = [{ path: '/orders', methods: ['GET'], accessStrategies: [{ handler: 'no_auth' }] }];
  const cases = {
    'v1beta2 to v1beta1: no spec': [{ origin: 'v1beta2', rules: undefined }, []],
    'v1beta1 to v1beta2: allow handler': [
      { origin: 'v1beta1', rules: undefined, isSaved: true },
      ['rule-unconvertible'],
    ],
    'v1beta1 to v1beta2: Ory jwt': [
      { origin: 'v1beta1', rules: undefined, isSaved: true },
      ['rule-unconvertible'],
    ],
    'v1beta1 to v1beta2: Ory jwt without jwks_urls': [
      { origin: 'v1beta1', isSaved: true },
      ['config-dropped'],
    ],
    'v1beta1 to v1beta2: mutators': [{ origin: 'v1beta1', isSaved: true }, ['mutator-dropped']],
    'v1beta1 to v2alpha1: header mutator without config': [
      { rules: undefined, isSaved: true },
      ['rule-unconvertible'],
    ],
    'v1beta1 to v2alpha1: maxAge below one second': [{ corsPolicy: {}, isSaved: true }, ['max-age-changed']],
    'v1beta1 to v2alpha1: maxAge in days': [{ corsPolicy: {}, isSaved: true }, ['max-age-changed']],
    'v1beta1 to v2alpha1: v1beta2 origin is overwritten': [
      { origin: 'v1beta2', isSaved: true },
      ['cors-default-changed'],
    ],
    'v1beta1 to v2alpha1: ext-auth placeholder hides the saved rules': [
      { rules: [{ path: '/orders', methods: ['GET'], extAuth: { authorizers: ['oauth2-proxy'] } }] },
      [],
    ],
    'v2alpha1 to v1beta1: native object gets an empty spec': [{ origin: 'v2alpha1', rules: noAuth }, []],
    'v2alpha1 to v1beta1: v1beta1 origin without saved spec': [{ rules: noAuth }, ['origin-changed']],
    'v2alpha1 to v1beta1: edit is lost behind the saved spec': [
      { origin: 'v1beta1', timeout: 5, rules: [{ ...noAuth[0], accessStrategies: [{ handler: 'allow' }] }] },
      [],
    ],
    'v2 to v1beta1: native object gets an empty spec': [{ origin: 'v2', rules: noAuth }, []],
  };

  it.each(vectors.filter(({ defects }) => defects.some((defect) => defect !== 'D7' && defect !== 'D9')))(
    '$name',
    ({ name, input, from, to }) => {
      const [expected, codes] = cases[name];
      const result = convertApiRule(input, to);
      const { spec, metadata } = unwrap(result);
      const actual = {
        ...spec,
        origin: metadata.annotations[ORIGIN],
        isSaved: SAVED_SPEC in metadata.annotations,
      };
      expect(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]]))).toEqual(expected);
      expect(result.diagnostics.map(({ code }) => code)).toEqual(codes);
      expect(unwrap(convertApiRule(result.value, from)).spec).toEqual(input.spec);
    },
  );
});

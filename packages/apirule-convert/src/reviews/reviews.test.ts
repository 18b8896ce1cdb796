import { describe, expect, it } from 'vitest';
import { ORIGIN, SAVED_FIELDS, via } from '../../test/helpers.js';
import { handleConversionReview, handleMutatingReview, handleValidatingReview } from '../index.js';
import { makeApiRule } from '../testing/index.js';

const route = { path: '/a', methods: ['GET'] };
const legacy = makeApiRule('v1beta1');

describe('handleConversionReview', () => {
  const review = (to, objects, options, apiVersion = 'apiextensions.k8s.io/v1') =>
    handleConversionReview(
      {
        apiVersion,
        kind: 'ConversionReview',
        request: { uid: 'u', desiredAPIVersion: `gateway.kyma-project.io/${to}`, objects },
      },
      options,
    );
  const huge = makeApiRule('v1beta1', { annotations: { a: 'x'.repeat(262_000) } });

  it.each(['apiextensions.k8s.io/v1', 'apiextensions.k8s.io/v1beta1'])(
    'converts mixed versions in %s',
    (apiVersion) => {
      const objects = ['v1beta1', 'v1beta2', 'v2alpha1', 'v2'].map((version) => makeApiRule(version));
      expect(review('v2', objects, {}, apiVersion)).toStrictEqual({
        apiVersion,
        kind: 'ConversionReview',
        response: {
          uid: 'u',
          result: { status: 'Success' },
          convertedObjects: objects.map((object) => via(object, 'v2')),
        },
      });
    },
  );

  it('shows no rules of an object that it can read only in part', () => {
    const heard = [];
    const broken = makeApiRule('v2', {
      spec: { rules: [{ ...route, jwt: { authorizations: [{ requiredScopes: 'admin' }] } }] },
    });
    const { convertedObjects } = review('v1beta1', [broken, makeApiRule('v2')], {
      onDiagnostic: ({ code }) => heard.push(code),
    }).response;
    expect(convertedObjects.map(({ spec }) => [spec.host, spec.rules?.length])).toEqual([
      ['shop.example.com', undefined],
      ['shop.example.com', 1],
    ]);
    expect(heard).toEqual(['field-type-invalid', 'output-invalid']);
  });

  it('serves an object without room for its saved copy, and refuses to store it', () => {
    const [view] = review('v2', [huge, legacy]).response.convertedObjects;
    expect(view.metadata.annotations[SAVED_FIELDS]).toBe('{"version":1,"incomplete":true}');
    expect(review('v2', [huge], { storageVersion: 'v1beta1' }).response.convertedObjects).toEqual([view]);
    expect(review('v2', [huge]).response.result).toEqual({
      status: 'Failure',
      message: expect.stringContaining('annotations-too-large] APIRule demo/shop'),
    });
    expect(review('v1beta1', [view]).response.result.message).toContain('view-incomplete');
  });

  it('leaves the origin alone when it reads a stored v2 object', () => {
    const origin = (options) =>
      review('v1beta1', [via(legacy, 'v2')], options).response.convertedObjects[0].metadata.annotations[
        ORIGIN
      ];
    expect([origin({ storageVersion: 'v2' }), origin()]).toEqual(['v1beta1', 'v2']);
  });

  it('fails for what no API server sends', () => {
    const answers = [
      handleConversionReview(null),
      review('v9', []),
      review('v2', [{ apiVersion: 'v1', kind: 'Pod' }]),
      review('v2', [legacy], { limits: { maxObjects: 0 } }),
    ];
    expect(answers.map(({ response }) => response.result.message.split(']')[0])).toEqual(
      ['input-invalid', 'version-unsupported', 'kind-unsupported', 'limit-exceeded'].map(
        (code) => `error[${code}`,
      ),
    );
  });
});

const admission = (request) => ({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: 'u', operation: 'CREATE', ...request },
});

describe('handleMutatingReview', () => {
  const respond = (request) => handleMutatingReview(admission(request)).response;

  it('stamps a new object', () => {
    const { patch, ...rest } = respond({ object: makeApiRule('v2alpha1') });
    expect(rest).toEqual({ uid: 'u', allowed: true, patchType: 'JSONPatch' });
    expect(JSON.parse(atob(patch))).toEqual([
      { op: 'add', path: '/metadata/annotations', value: { [ORIGIN]: 'v2alpha1' } },
    ]);
  });

  it('warns when it replaces an origin', () => {
    const { patch, warnings } = respond({ operation: 'UPDATE', object: via(legacy, 'v2') });
    expect(JSON.parse(atob(patch))).toEqual([
      { op: 'add', path: '/metadata/annotations/gateway.kyma-project.io~1original-version', value: 'v2' },
    ]);
    expect(warnings).toEqual(['This APIRule was written as v1beta1. From now on it is enforced as v2.']);
  });

  it.each([
    { object: legacy },
    { object: makeApiRule('v2alpha1', { annotations: { [ORIGIN]: 'v2' } }) },
    { object: makeApiRule('v2alpha1', { annotations: { [ORIGIN]: 'v1beta1' }, spec: { rules: undefined } }) },
    { object: via(legacy, 'v2alpha1'), requestKind: { version: 'v1beta1' } },
    { object: via(legacy, 'v2alpha1'), subResource: 'status' },
  ])('leaves case %# alone', (request) => {
    expect(respond(request)).toEqual({ uid: 'u', allowed: true });
  });
});

describe('handleValidatingReview', () => {
  const respond = (request, options) => handleValidatingReview(admission(request), options).response;
  const invalid = makeApiRule('v2', { spec: { rules: [{ ...route, jwt: {} }] } });

  it('denies what the controller would refuse, unless the spec is unchanged', () => {
    expect(respond({ object: invalid })).toMatchObject({
      allowed: false,
      status: {
        code: 422,
        message: expect.stringContaining('spec.rules[0].jwt.authentications: A JWT config'),
      },
    });
    expect(respond({ operation: 'UPDATE', object: invalid, oldObject: invalid })).toEqual({
      uid: 'u',
      allowed: true,
    });
  });

  it('checks a legacy object that is written through v2 as v2', () => {
    const view = via(legacy, 'v2');
    expect(
      respond({
        object: { ...view, spec: { ...view.spec, rules: [{ ...route, extAuth: { authorizers: ['a'] } }] } },
      }).allowed,
    ).toBe(true);
  });

  it('warns of v1beta1, or denies it to all but exempt users', () => {
    expect(respond({ object: legacy })).toMatchObject({
      allowed: true,
      warnings: [expect.stringContaining('deprecated')],
    });
    const removeAs = (username) =>
      respond(
        { operation: 'DELETE', oldObject: legacy, userInfo: { username } },
        { v1beta1: 'deny', exemptUsers: ['controller'] },
      );
    expect([removeAs('ada').status.code, removeAs('controller').allowed]).toEqual([403, true]);
  });

  it('denies what is not a review', () => {
    expect(handleValidatingReview([]).response).toMatchObject({ allowed: false, status: { code: 400 } });
  });
});

import { formatPlan, unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { describe, expect, it } from 'vitest';
import { found, via } from '../../test/helpers.js';
import { buildApiRuleCrd, buildApiRuleJsonSchema, planStorageMigration, storageVersionOf } from '../index.js';
import { makeApiRule } from '../testing/index.js';

it('reads the stored version from a CRD, and none from anything else', () => {
  expect(storageVersionOf(unwrap(buildApiRuleCrd({ storage: 'v2' })))).toBe('v2');
  const unknown = { spec: { versions: [null, { name: 'v3', storage: true }] } };
  for (const other of [undefined, { spec: { versions: 'v2' } }, unknown])
    expect(storageVersionOf(other)).toBeUndefined();
});

describe('buildApiRuleCrd', () => {
  it('lists the chosen versions and the webhook', () => {
    const { spec } = unwrap(
      buildApiRuleCrd({
        served: ['v2'],
        storage: 'v1beta1',
        webhook: { url: 'https://hook.test' },
        caBundle: 'pem',
      }),
    );
    expect(spec.versions.map(({ name, served, storage }) => [name, served, storage])).toEqual([
      ['v1beta1', false, true],
      ['v2', true, false],
    ]);
    expect(spec.conversion.webhook).toEqual({
      conversionReviewVersions: ['v1', 'v1beta1'],
      clientConfig: { url: 'https://hook.test', caBundle: btoa('pem') },
    });
  });

  it.each([{ served: [] }, { served: ['v2', 'v3'] }, { storage: 'v3' }])('refuses %j', (options) => {
    expect(found(buildApiRuleCrd(options))).toEqual(['version-unsupported']);
  });
});

it('restates the CEL rules for editors, in patterns that compile as Unicode', () => {
  const schema = buildApiRuleJsonSchema('v2');
  const { gateway, rules } = schema.properties.spec.properties;
  expect(schema).toMatchObject({
    required: ['apiVersion', 'kind', 'metadata', 'spec'],
    additionalProperties: false,
  });
  expect(rules.items.oneOf.map(({ required }) => required[0])).toEqual(['jwt', 'extAuth', 'noAuth']);
  expect(['a/b', 'a.b'].map((text) => new RegExp(gateway.pattern, 'u').test(text))).toEqual([true, false]);
  expect(JSON.stringify(schema)).not.toContain('x-kubernetes');
});

describe('planStorageMigration', () => {
  const crd = (storage, storedVersions, served) => ({
    ...unwrap(buildApiRuleCrd({ storage, served })),
    status: { storedVersions },
  });
  const switched = crd('v2alpha1', ['v1beta1', 'v2alpha1']);
  const [native, legacy] = [
    via(makeApiRule('v2'), 'v2alpha1'),
    via(makeApiRule('v1beta1', { name: 'old' }), 'v2'),
  ];
  const list = (items, metadata = {}) => ({
    apiVersion: 'gateway.kyma-project.io/v2',
    kind: 'APIRuleList',
    metadata,
    items,
  });

  it('switches, then rewrites, trims and removes, in that order', () => {
    let objects = [crd('v1beta1', ['v1beta1']), native];
    const passes = [1, 2, 3].map(() => {
      const plan = unwrap(planStorageMigration(objects, { to: 'v2', remove: ['v1beta1'] }));
      objects = unwrap(applyPlan(objects, plan));
      return [
        plan.step,
        plan.requeueAfterSeconds,
        plan.actions.map(({ target, subresource = '' }) => `${target.kind} ${subresource}`.trim()),
      ];
    });
    expect(passes).toEqual([
      ['switch', 10, ['CustomResourceDefinition']],
      ['rewrite', undefined, ['APIRule', 'CustomResourceDefinition status', 'CustomResourceDefinition']],
      ['done', undefined, []],
    ]);
    expect(objects[0]).toMatchObject({
      status: { storedVersions: ['v2'] },
      spec: {
        versions: [
          { name: 'v2alpha1', storage: false },
          { name: 'v2', storage: true },
        ],
      },
    });
  });

  it('pins the versions that it removes by name alone', () => {
    const options = { to: 'v2', remove: ['v1beta1', 'v2alpha1'] };
    const { actions } = unwrap(planStorageMigration([crd('v2', ['v2']), native], options));
    expect(actions.flatMap(({ patch }) => patch)).toEqual([
      { op: 'test', path: '/spec/versions/1/name', value: 'v2alpha1' },
      { op: 'remove', path: '/spec/versions/1' },
      { op: 'test', path: '/spec/versions/0/name', value: 'v1beta1' },
      { op: 'remove', path: '/spec/versions/0' },
    ]);
  });

  it('rewrites each object through the version that keeps its origin', () => {
    const { actions } = unwrap(
      planStorageMigration([switched, list([native, legacy])], { to: 'v2alpha1', allowUnmigrated: true }),
    );
    expect(actions.slice(0, -1).map(({ target }) => target.apiVersion.split('/')[1])).toEqual([
      'v2',
      'v1beta1',
    ]);
  });

  it.each([
    ['migration-required', [switched, native, legacy], {}],
    ['migration-required', [switched, legacy], { allowUnmigrated: true, remove: ['v1beta1'] }],
    ['crd-unusable', [crd('v2alpha1', ['v1beta1'], ['v2']), legacy], { allowUnmigrated: true }],
    [
      'crd-unusable spec.conversion',
      [{ ...switched, spec: { ...switched.spec, conversion: {} } }, native],
      {},
    ],
    ['objects-incomplete', [switched], {}],
    ['objects-incomplete', [switched, list([native], { continue: 'token' })], {}],
    ['objects-incomplete', [switched, native, { ...native, metadata: 5 }], {}],
    ['field-type-invalid spec.rules', [switched, { ...native, spec: { rules: 5 } }], {}],
  ])('is blocked by %s, case %#', (blocker, objects, options) => {
    const result = planStorageMigration(objects, { to: 'v2alpha1', ...options });
    expect([found(result), result.value.step, formatPlan(result.value)]).toEqual([
      [blocker],
      'blocked',
      'Nothing to do.',
    ]);
  });

  it('trims when the cluster is known to have no APIRule, and needs the CRD', () => {
    expect(unwrap(planStorageMigration([switched, list([])], { to: 'v2alpha1' })).actions).toHaveLength(1);
    expect(planStorageMigration([native], { to: 'v2' }).ok).toBe(false);
  });
});

import { convertApiRule } from '@pureplane/apirule-convert';
import { planDelete, unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import {
  apply,
  converge,
  converged,
  create,
  find,
  ofKind,
  plan,
  replace,
  shop,
  summary,
} from '../../test/cluster.js';
import { apiRule, basics, codesOf, deploy, jwt, now, open, oryJwt, strategy } from '../../test/fixtures.js';
import { indexCluster, planApiRule } from '../index.js';
import { makePod } from '../testing/index.js';

describe('a pass', () => {
  it('adds the finalizer first, the route after its checks, and the status last', () => {
    const result = plan(create([], ...basics, shop));
    expect(summary(result)).toEqual([
      'patch APIRule',
      'create RequestAuthentication',
      'create AuthorizationPolicy',
      'create AuthorizationPolicy',
      'create VirtualService',
      'patch status',
    ]);
    expect(result.value.requeueAfterSeconds).toBe(1800);
  });

  it('has nothing to do later, with or without an index', () => {
    for (const objects of [converged, unwrap(indexCluster(converged))]) {
      expect(planApiRule(find(converged), { objects, now: new Date('2031-01-01') }).value.actions).toEqual(
        [],
      );
    }
  });

  it('patches only what differs, and keeps foreign labels and annotations', () => {
    const marked = converged.map((object) => ({
      ...object,
      metadata: {
        ...object.metadata,
        labels: { ...object.metadata.labels, team: 'a' },
        annotations: { note: 'b' },
      },
    }));
    const [action, ...others] = plan(replace(marked, { ...shop, spec: { ...shop.spec, timeout: 5 } })).value
      .actions;
    expect([action.patch.map(({ op, path }) => `${op} ${path}`), others]).toEqual([
      [
        'test /metadata/uid',
        'test /metadata/resourceVersion',
        'replace /spec/http/1/timeout',
        'replace /spec/http/0/timeout',
      ],
      [],
    ]);
  });

  it.each([
    ['3.10', shop],
    ['v1beta2-era', apiRule('v1beta2', [open('/health'), jwt('/.*')])],
    ['v1beta2-era', apiRule('v1beta1', [oryJwt('/a'), oryJwt('/a', 'POST')])],
  ])('adopts what upstream %s wrote', (emulate, subject) => {
    const objects = create([], ...deploy(subject, { emulate }), subject);
    expect(new Set(plan(objects).value.actions.map(({ type }) => type))).toEqual(new Set(['patch']));
    expect(JSON.stringify(converge(objects))).not.toContain('apirule.gateway.kyma-project.io/v1beta1');
  });

  it("leaves the defaults that Oathkeeper's controller fills in", () => {
    const objects = converge(create([], ...basics, apiRule('v1beta1', [oryJwt('/a')])));
    const [{ spec }] = ofKind(objects, 'Rule');
    Object.assign(spec, {
      mutators: [{ handler: 'noop' }],
      upstream: { ...spec.upstream, preserveHost: false },
    });
    expect(plan(objects).value.actions).toEqual([]);
  });

  it("removes duplicates and leftovers, and nothing of anyone else's", () => {
    const foreign = deploy(
      apiRule('v2', [open('/a')], {
        namespace: 'other',
        spec: { hosts: ['other.example.com'], service: { name: 'cart', namespace: 'demo', port: 8080 } },
      }),
    ).slice(basics.length);
    const extra = [...deploy(shop), ...deploy(apiRule('v2', [open('/gone')]))].filter(
      (object) => !basics.includes(object),
    );
    const withForeign = create(converged, ...foreign);
    const after = converge(create(withForeign, ...extra));
    const specs = (objects) => new Set(objects.map(({ kind, spec }) => ({ kind, spec })));
    expect([after.length, specs(after)]).toEqual([withForeign.length, specs(withForeign)]);
    expect(after).toEqual(expect.arrayContaining(withForeign.slice(converged.length)));
  });

  it.each([
    [
      'a Pod without a sidecar',
      (objects) => create(objects, makePod({ sidecar: 'none' })),
      "Validation errors: Attribute '.spec.rules[0]': Pod demo/shop-1 does not have an injected istio sidecar",
    ],
    [
      'a rule that is neither open nor protected',
      (objects) => replace(objects, apiRule('v2', [{ path: '/a', methods: ['GET'] }])),
      'One of the following fields must be set',
    ],
    [
      'a Gateway that is gone',
      (objects) => objects.filter(({ kind }) => kind !== 'Gateway'),
      "Validation errors: Attribute 'spec.gateway': Could not get specified Gateway",
    ],
    [
      'a path conflict',
      (objects) => replace(objects, apiRule('v2', [open('/*'), jwt('/a')])),
      'conflicts with at least one of the previous rule paths',
    ],
  ])('changes only the status for %s', (_, spoil, description) => {
    const objects = spoil(converged);
    const result = plan(objects);
    expect([summary(result), result.value.requeueAfterSeconds]).toEqual([['patch status'], 60]);
    expect(codesOf(result, 'error')).not.toEqual([]);
    expect(find(converge(objects)).status).toMatchObject({
      state: 'Error',
      description: expect.stringContaining(description),
    });
  });

  it('deletes the route first and lets the APIRule go last', () => {
    const marked = apply(converged, [planDelete(find(converged))]);
    const result = plan(marked);
    expect(summary(result)).toEqual([
      'delete VirtualService',
      'delete AuthorizationPolicy',
      'delete AuthorizationPolicy',
      'delete RequestAuthentication',
      'patch APIRule',
    ]);
    expect(apply(marked, result.value.actions).map(({ kind }) => kind)).toEqual(
      basics.map(({ kind }) => kind),
    );
  });

  it('refuses what is not a named APIRule', () => {
    expect(planApiRule(basics[0], { objects: [], now })).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'input-invalid' }],
    });
  });
});

describe('the status', () => {
  const lastProcessedTime = '2030-01-01T00:00:00Z';
  const deprecated = { code: 'WARNING', desc: expect.stringContaining('deprecated') };
  const [ok, legacy] = [{ code: 'OK' }, apiRule('v1beta1', [strategy('no_auth', '/.*')])];
  it.each([
    ['v2', shop, {}, { state: 'Ready', description: 'Reconciled successfully' }],
    ['v1beta2', apiRule('v1beta2', [open('/a')]), {}, { state: 'Ready' }],
    [
      'v1beta1 under Ory',
      legacy,
      {},
      { observedGeneration: 1, APIRuleStatus: deprecated, virtualServiceStatus: ok, accessRuleStatus: ok },
    ],
    [
      'v1beta1 under Istio',
      legacy,
      { jwtHandler: 'istio' },
      {
        observedGeneration: 1,
        APIRuleStatus: deprecated,
        virtualServiceStatus: ok,
        requestAuthenticationStatus: ok,
        authorizationPolicyStatus: ok,
      },
    ],
    [
      'v1beta1 read as v2',
      unwrap(convertApiRule(legacy, 'v2')),
      {},
      { state: 'Warning', description: deprecated.desc },
    ],
  ])('of %s', (_, subject, options, status) => {
    expect(find(converge(create([], ...basics, subject), options)).status).toEqual({
      ...status,
      lastProcessedTime,
    });
  });

  it('of an invalid v1beta1 skips its parts', () => {
    const { status } = find(converge(create([], ...basics, apiRule('v1beta1', [strategy('magic', '/a')]))));
    expect(status).toMatchObject({
      APIRuleStatus: { code: 'ERROR' },
      virtualServiceStatus: { code: 'SKIPPED' },
      accessRuleStatus: { code: 'SKIPPED' },
    });
  });
});

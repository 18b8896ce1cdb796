import { migrateApiRule } from '@pureplane/apirule-convert';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { listObjects, translateApiRule } from '../index.js';
import { compareAccess, createMesh } from '../simulate/index.js';
import { makeGateway, makeService } from '../testing/index.js';
import { migrateApiRules } from './index.js';

const rule = (path, handler, methods = ['GET']) => ({ path, methods, accessStrategies: [{ handler }] });
const legacy = (name, rules) =>
  makeApiRule('v1beta1', { name, spec: { host: `${name}.example.com`, rules } });
const cluster = [makeGateway(), makeService()];
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

describe.each(['no_auth', 'noop'])('beside an APIRule with %s on the same Service', (handler) => {
  const [shop, docs] = [legacy('shop', [rule('/.*', 'no_auth')]), legacy('docs', [rule('/docs', handler)])];
  const changesOn = ({ comparison }, host) =>
    comparison.changes
      .filter((change) => change.host === host && change.kind !== 'different')
      .map(({ kind }) => kind);

  it('says that the other is shut out, unless both move', () => {
    const [alone] = unwrap(migrateApiRules([shop], { objects: [...cluster, docs] }));
    expect(codesOf(alone)).toContain('neighbour-cut-off');
    expect(changesOn(alone, 'docs.example.com')).toContain('narrower');
    expect(unwrap(migrateApiRules([shop, docs], { objects: cluster })).flatMap(codesOf)).not.toContain(
      'neighbour-cut-off',
    );
  });

  it('gives companions that keep it and the named callers working, and open nothing else', async () => {
    const billing = 'cluster.local/ns/demo/sa/billing';
    const [review] = unwrap(
      migrateApiRules([shop], { objects: [...cluster, docs], companions: true, inClusterCallers: [billing] }),
    );
    expect(codesOf(review)).not.toContain('neighbour-cut-off');
    expect([changesOn(review, 'docs.example.com'), review.comparison.exhaustive]).toEqual([[], true]);
    expect(review.comparison.changes.filter(({ kind }) => kind === 'wider')).toEqual([]);
    const mesh = unwrap(
      createMesh([...cluster, docs, review.after, ...review.companions], { now: new Date(0) }),
    );
    const inCluster = { method: 'POST', host: 'shop.demo.svc.cluster.local:8080', path: '/' };
    const requests = [
      { method: 'GET', host: 'docs.example.com', path: '/docs' },
      { ...inCluster, sourcePrincipal: billing },
      { ...inCluster, sourcePrincipal: 'cluster.local/ns/demo/sa/other' },
    ];
    expect(
      (await Promise.all(requests.map((request) => mesh.send(request)))).map(({ status }) => status),
    ).toEqual([200, 200, 403]);
  });
});

it('writes no companion for a Service that it would have to make up, or for a caller that includes the gateway', () => {
  const errorsOf = (objects, caller) => {
    const [review] = unwrap(
      migrateApiRules([legacy('shop', [rule('/a', 'noop')])], {
        objects,
        companions: true,
        inClusterCallers: [caller],
      }),
    );
    return [
      review.companions,
      review.diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code),
    ];
  };
  expect(errorsOf([], 'cluster.local/ns/demo/*')).toEqual([[], ['companion-not-written']]);
  expect(errorsOf(cluster, 'cluster.local/ns/istio-system/*')).toEqual([[], ['caller-invalid']]);
});

it('uses a Service that names no namespace, and says so', () => {
  const { metadata: _, ...service } = makeService();
  const [{ assumptions }] = unwrap(
    migrateApiRules([makeApiRule('v1beta1')], { objects: [{ ...service, metadata: { name: 'shop' } }] }),
  );
  expect(assumptions).toEqual(['The Service shop is in the APIRule’s namespace.']);
});

it('warns of wider access exactly when the comparison with what upstream did finds some', () => {
  const anyRule = fc
    .tuple(
      fc.constantFrom('/.*', '/post', '/a', '/a/.*', '/a/b', '/[^/]+/b'),
      fc.constantFrom('noop', 'no_auth', 'allow'),
      fc.subarray(['GET', 'POST'], { minLength: 1 }),
    )
    .map((parts) => rule(...parts));
  fc.assert(
    fc.property(fc.array(anyRule, { minLength: 2, maxLength: 3 }), (rules) => {
      const before = legacy('shop', rules);
      const migrated = migrateApiRule(before);
      fc.pre(migrated.ok);
      // What upstream made of the old one, against what the new one means.
      const sides = [
        translateApiRule(before, { objects: cluster, emulate: '3.10' }),
        translateApiRule(migrated.value, { objects: cluster }),
      ];
      fc.pre(sides.every(({ ok }) => ok));
      const { changes } = unwrap(
        compareAccess(...sides.map(({ value }) => [...cluster, ...listObjects(value)])),
      );
      // Oathkeeper also took an encoded slash for a slash. Only the comparison tells of that.
      const isWider = changes.some(
        ({ kind, cause, request }) => kind === 'wider' && cause === 'rules' && !/%2F/i.test(request.path),
      );
      expect(codesOf(migrated).includes('access-widened')).toBe(isWider);
    }),
    { examples: [[[rule('/.*', 'noop'), rule('/post', 'noop', ['POST'])]]] },
  );
});

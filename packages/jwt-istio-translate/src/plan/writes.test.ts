import { describe, expect, it } from 'vitest';
import {
  converge,
  converged,
  create,
  find,
  ofKind,
  plan,
  replace,
  STEP,
  summary,
} from '../../test/cluster.js';
import { apiRule, basics, extAuth, jwt, open, oryJwt } from '../../test/fixtures.js';

const writesFor = (objects, next) =>
  summary(plan(replace(objects, next))).filter((write) => !/APIRule|status/.test(write));
const CART = { service: { name: 'cart', port: 8080 } };
const legacy = converge(create([], ...basics, apiRule('v1beta1', [oryJwt('/a')])));
const editRules = (objects, edit) =>
  objects.map((object) => (object.kind === 'Rule' ? { ...object, spec: edit(object.spec) } : object));

describe('what is left over', () => {
  it('goes before the route if it is a grant on a workload that keeps others', () => {
    const before = converge(create([], ...basics, apiRule('v2', [extAuth('/a'), open('/b')])));
    expect(writesFor(before, apiRule('v2', [open('/c')]))).toEqual([
      'create AuthorizationPolicy',
      'delete AuthorizationPolicy',
      'delete AuthorizationPolicy',
      'patch VirtualService',
      'delete AuthorizationPolicy',
    ]);
  });

  it("goes after the route if it is a workload's last grant", () => {
    const before = converge(create([], ...basics, apiRule('v2', [jwt('/a')])));
    expect(writesFor(before, apiRule('v2', [open('/a', 'GET', CART)]))).toEqual([
      'create AuthorizationPolicy',
      'patch VirtualService',
      'delete AuthorizationPolicy',
      'delete RequestAuthentication',
    ]);
  });

  it('stays during the first step off Oathkeeper, unless it is a grant that the new ones replace', () => {
    const istio = converge(create([], ...basics, apiRule('v2', [jwt('/a', 'GET', {}, CART), open('/old')])));
    const mixed = replace([...istio, ...ofKind(legacy, 'Rule')], apiRule('v2', [open('/a')]));
    const { actions, migrationStep } = plan(mixed).value;
    const deleted = actions
      .filter(({ type }) => type === 'delete')
      .map(({ target }) =>
        mixed.find(({ kind, metadata }) => kind === target.kind && metadata.name === target.name),
      );
    expect([migrationStep, find(mixed).metadata.annotations?.[STEP]]).toEqual([1, undefined]);
    expect(deleted.map(({ spec }) => spec.rules[0].to[0].operation.paths)).toEqual([['/old']]);
  });

  it('goes with the route if it is a second route', () => {
    const [route] = ofKind(converged, 'VirtualService');
    const doubled = create(converged, {
      ...route,
      metadata: { name: 'zz', namespace: 'demo', labels: route.metadata.labels },
    });
    expect(summary(plan(doubled))).toEqual(['delete VirtualService']);
  });
});

describe('an Oathkeeper Rule', () => {
  it("is left with the defaults of Oathkeeper's controller", () => {
    const defaulted = editRules(legacy, (spec) => ({
      ...spec,
      upstream: { ...spec.upstream, preserveHost: false },
      mutators: [{ handler: 'noop' }],
    }));
    expect(summary(plan(defaulted))).toEqual([]);
  });

  it.each([
    ['authenticators', (spec) => ({ ...spec, authenticators: [{ handler: 'noop' }] })],
    ['upstream', (spec) => ({ ...spec, upstream: { url: 'http://elsewhere' } })],
    ['preserveHost', (spec) => ({ ...spec, upstream: { ...spec.upstream, preserveHost: true } })],
    ['missing upstream', ({ upstream: _, ...spec }) => spec],
  ])('is corrected after a change of its %s', (_, edit) => {
    expect(summary(plan(editRules(legacy, edit)))).toEqual(['patch Rule']);
  });
});

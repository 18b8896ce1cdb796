import { formatPlan, unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { anyApiRule, firstMatch, isProtected, PATHS } from '../../test/arbitraries.js';
import { apply, converge, create, find, ofKind, plan, replace, STEP, send } from '../../test/cluster.js';
import {
  apiRule,
  basics,
  codesOf,
  extAuth,
  HOST,
  issuer,
  jwt,
  now,
  open,
  oryJwt,
  strategy,
} from '../../test/fixtures.js';
import { createMesh } from '../simulate/index.js';

describe('the move from Oathkeeper', () => {
  const start = replace(
    converge(create([], ...basics, apiRule('v1beta1', [oryJwt('/admin'), strategy('noop', '/health')]))),
    apiRule('v2', [jwt('/admin'), open('/health')]),
  );

  it('takes three passes, a minute apart', () => {
    let objects = start;
    const passes = [1, 2, 3].map(() => {
      const { actions, requeueAfterSeconds } = unwrap(plan(objects));
      objects = apply(objects, actions);
      const { host } = ofKind(objects, 'VirtualService')[0].spec.http[0].route[0].destination;
      return [
        find(objects).metadata.annotations?.[STEP],
        host.split('.')[0],
        ofKind(objects, 'Rule').length,
        requeueAfterSeconds,
      ];
    });
    expect(passes).toEqual([
      ['apply-istio-authorization', 'ory-oathkeeper-proxy', 2, 60],
      ['vs-switch-to-service', 'shop', 2, 60],
      [undefined, 'shop', 0, 1800],
    ]);
    expect(plan(objects).value.actions).toEqual([]);
  });

  it('resumes after a failure at any action, and keeps the protected path shut and usable', async () => {
    const stateOf = (objects) =>
      new Set(
        objects.map(({ kind, spec, metadata }) => ({ kind, spec, step: metadata.annotations?.[STEP] })),
      );
    const [end, headers] = [stateOf(converge(start)), await issuer.bearer()];
    let objects = start;
    for (let pass = 0; pass < 3; pass++) {
      for (const action of unwrap(plan(objects)).actions) {
        objects = apply(objects, [action]);
        expect(stateOf(converge(objects))).toEqual(end);
        expect([
          await send(objects, { path: '/admin', headers }),
          await send(objects, { path: '/admin' }),
        ]).toEqual([200, expect.toBeOneOf([401, 403])]);
      }
    }
  });
});

describe('order', () => {
  it('holds a new route back until a neighbour has narrowed its policy', async () => {
    const neighbour = apiRule('v1beta2', [open('/.*')], {
      name: 'public',
      spec: { hosts: ['public.example.com'] },
    });
    const held = converge(
      create(converge(create([], ...basics, neighbour), { name: 'public' }), apiRule('v2', [jwt('/admin')])),
    );
    expect([codesOf(plan(held), 'error'), await send(held, { path: '/admin' })]).toEqual([
      ['path-opened-by-other'],
      404,
    ]);
    const after = converge(converge(held, { name: 'public' }));
    expect([
      await send(after, { path: '/admin' }),
      await send(after, { path: '/admin', host: 'public.example.com' }),
    ]).toEqual([403, 200]);
  });

  async function expectSafe(from, to) {
    let objects = replace(converge(create([], ...basics, from.subject), from), to.subject);
    const requests = PATHS.slice(0, 30).flatMap((path) =>
      ['GET', 'POST'].map((method) => ({ method, path })),
    );
    const statuses = async (all) => {
      const mesh = unwrap(createMesh(objects, { now, authorizeExternally: () => false }));
      return Promise.all(all.map(async (request) => (await mesh.send({ ...request, host: HOST })).status));
    };
    // What was open before can only be shut by some action; all else that is to be protected must never open.
    const initial = await statuses(requests);
    const guarded = requests.filter(
      ({ method, path }, index) =>
        initial[index] !== 200 && isProtected(firstMatch(to.subject, method, path) ?? {}),
    );
    for (let pass = 0; pass < 3; pass++) {
      for (const action of unwrap(plan(objects, to)).actions) {
        objects = apply(objects, [action]);
        const found = await statuses(guarded);
        expect(
          guarded.filter((_, index) => found[index] === 200),
          formatPlan({ actions: [action] }),
        ).toEqual([]);
      }
    }
    expect(plan(objects, to).value.actions).toEqual([]);
  }

  it.each([
    [[jwt('/a')], [extAuth('/a')]],
    [[extAuth('/a')], [jwt('/a')]],
    [[jwt('/a')], [jwt('/a', 'GET', {}, { service: { name: 'cart', port: 8080 } })]],
  ])('keeps a path shut while its check changes (%#)', (from, to) =>
    expectSafe({ subject: apiRule('v2', from) }, { subject: apiRule('v2', to) }),
  );

  it('opens no protected path after any prefix of the actions, between any two APIRules', () =>
    fc.assert(fc.asyncProperty(anyApiRule, anyApiRule, expectSafe)));
});

import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { apply, converge, create, plan, replace, send } from '../../test/cluster.js';
import { apiRule, basics, codesOf, extAuth, HOST, open, strategy } from '../../test/fixtures.js';
import { istioJwt, translate } from '../../test/translating.js';
import { checkMigration } from '../simulate/index.js';

const introspected = strategy('oauth2_introspection', '/a');
const [legacy, authorized] = [apiRule('v1beta1', [introspected]), apiRule('v2', [extAuth('/a')])];

/** The cluster after each action on the way from one APIRule to another. */
function statesBetween(from, to, options = {}) {
  const states = [replace(converge(create([], ...basics, from), options), to)];
  for (let pass = 0; pass < 3; pass++) {
    for (const action of unwrap(plan(states.at(-1), options)).actions)
      states.push(apply(states.at(-1), [action]));
  }
  expect(plan(states.at(-1), options).value.actions).toEqual([]);
  return states;
}

it.each([{}, { isolateHost: true }])(
  'lets no Host header past an external authorizer during a migration (%o)',
  async (options) => {
    for (const objects of statesBetween(legacy, authorized, options)) {
      for (const host of [HOST, `${HOST}:443`])
        expect(await send(objects, { path: '/a', host })).toBeOneOf([401, 403, 404]);
    }
  },
);

it("finds that opening in upstream's migration, and warns of it in a step's bare objects", () => {
  const findings = (emulate) =>
    unwrap(checkMigration(legacy, authorized, { objects: basics, emulate })).findings;
  expect(findings('3.10')).toContainEqual(
    expect.objectContaining({ step: 2, kind: 'wider', traits: expect.arrayContaining(['host-port']) }),
  );
  expect(findings(undefined).filter(({ traits }) => traits.includes('host-port'))).toEqual([]);
  expect(codesOf(translate(authorized, { migrationStep: 2 }))).toContain('policy-host-unscoped');
});

it("holds an authorizer's route back while a neighbour's policy names no host", () => {
  const neighbour = apiRule('v1beta2', [open('/.*')], { name: 'public', spec: { hosts: ['p.example.com'] } });
  const objects = create(converge(create([], ...basics, neighbour), { name: 'public' }), authorized);
  expect(codesOf(plan(objects), 'error')).toEqual(['path-opened-by-other']);
});

it('keeps a path shut while its check moves between the sidecar and Oathkeeper', async () => {
  const [bySidecar, byOathkeeper] = [istioJwt, introspected].map((rule) =>
    apiRule('v1beta1', [rule, strategy('no_auth', '/.*')]),
  );
  const istio = { jwtHandler: 'istio' };
  for (const objects of [
    ...statesBetween(bySidecar, byOathkeeper, istio),
    ...statesBetween(byOathkeeper, bySidecar, istio),
  ]) {
    expect(await send(objects, { path: '/a' })).toBeOneOf([401, 403]);
    expect(await send(objects, { path: '/b' })).toBe(200);
  }
});

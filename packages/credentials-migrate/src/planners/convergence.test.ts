import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  base64,
  edit,
  entries,
  find,
  migration,
  now,
  pod,
  restartedApps,
  settle,
  update,
  vcap,
} from '../../test/cluster.js';
import { makeInstance, makeLegacyInstance, makeMigratedInstance, makeNewBinding } from '../testing/index.js';

const key = fc.constantFrom(
  'user',
  'password',
  'provider',
  'credentials',
  '__proto__',
  '10',
  '9',
  '.metadata',
);
const flat = fc
  .tuple(
    fc.array(fc.tuple(key, fc.string({ unit: 'grapheme', maxLength: 4 })), { maxLength: 4 }),
    fc.constantFrom('user-provided', 'mysql'),
  )
  .map(([pairs, type]) => Object.fromEntries([...pairs, ['type', type]]));
const nested = flat.map((credentials) => ({ ...credentials, port: 5432, tls: { on: true } }));

const cluster = fc
  .record({
    make: fc.constantFrom(makeLegacyInstance, makeMigratedInstance, makeInstance),
    credentials: flat,
    apps: fc.subarray(['app-1', 'app-2']),
    bindingName: fc.constantFrom(undefined, 'orders'),
    hasNewBinding: fc.boolean(),
  })
  .map(({ make, hasNewBinding, ...options }) => ({
    ...options,
    hasNewBinding,
    objects: [
      ...make(options),
      ...(hasNewBinding ? makeNewBinding({ app: 'app-3' }) : []),
      ...makeLegacyInstance({ name: 'other', apps: ['app-4'] }),
    ],
  }));

/** The credentials in the Secret that the instance's spec names. */
function sourceOf(objects) {
  const { secretName } = find(objects, 'CFServiceInstance', 'db').spec;
  const held = entries(objects, secretName);
  return find(objects, 'Secret', secretName).type === 'Opaque' ? JSON.parse(held.credentials) : held;
}

/** Applies actions one by one, up to `count` or the first refusal, and checks every state on the way. */
function applyPart(objects, plan, count = plan.actions.length) {
  let state = objects;
  for (const action of plan.actions.slice(0, count)) {
    const applied = applyPlan(state, { actions: [action] }, { now });
    if (!applied.ok) break;
    expect(plan.restarts.map(({ name }) => name)).toEqual(
      expect.arrayContaining(restartedApps(state, applied.value)),
    );
    state = applied.value;
    expect(sourceOf(state)).toBeDefined();
  }
  return state;
}

function finish(objects, planner) {
  const outcome = settle(objects, planner);
  expect(outcome.restarts.toSorted()).toEqual(restartedApps(objects, outcome.objects).toSorted());
  return outcome.objects;
}

function expectDelivered(objects, apps, credentials) {
  expect(sourceOf(objects)).toEqual(credentials);
  for (const app of apps) {
    expect(vcap(objects, app).map((entry) => entry.credentials)).toEqual([credentials]);
    const files = Object.entries(credentials).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    expect(entries(objects, find(objects, 'CFServiceBinding', `${app}-db`).status.binding.name)).toEqual(
      Object.fromEntries(files),
    );
  }
}

const phase = fc.constantFrom('copy', 'switch');
const appsOf = ({ apps, hasNewBinding }) => (hasNewBinding ? [...apps, 'app-3'] : apps);

it('finishes a migration that stopped after any action', () => {
  fc.assert(
    fc.property(cluster, phase, fc.nat(), (given, name, stop) => {
      const plan = unwrap(migration(name)(given.objects));
      const stopped = applyPart(given.objects, plan, stop % (plan.actions.length + 1));
      const done = finish(stopped, migration(name));
      expectDelivered(done, appsOf(given), given.credentials);
      if (name === 'copy')
        expect(restartedApps(given.objects, done)).toEqual(given.hasNewBinding ? ['app-3'] : []);
    }),
  );
});

it('finishes an update that stopped after any action', () => {
  fc.assert(
    fc.property(cluster, fc.oneof(flat, nested), fc.nat(), (given, next, stop) => {
      const plan = unwrap(update(next)(given.objects));
      const stopped = applyPart(given.objects, plan, stop % (plan.actions.length + 1));
      expect([given.credentials, next]).toContainEqual(sourceOf(stopped));
      expectDelivered(finish(stopped, update(next)), given.apps, next);
    }),
  );
});

it('keeps a password that is rotated between planning and applying', () => {
  fc.assert(
    fc.property(cluster, phase, (given, name) => {
      const plan = unwrap(migration(name)(given.objects));
      const rotated = { ...given.credentials, password: 'rotated' };
      const changed = edit(given.objects, 'Secret', 'db', (secret) => {
        if (secret.type === 'Opaque') secret.data.credentials = base64(JSON.stringify(rotated));
        else secret.data.password = base64('rotated');
      });
      expectDelivered(finish(applyPart(changed, plan), migration(name)), appsOf(given), rotated);
    }),
  );
});

it('converges when any object is touched, or a derived one deleted, between planning and applying', () => {
  fc.assert(
    fc.property(cluster, phase, fc.nat(), fc.boolean(), (given, name, pick, deletes) => {
      const plan = unwrap(migration(name)(given.objects));
      const victim = given.objects[pick % given.objects.length];
      const isDerived = victim.kind === 'Secret' && !['db', 'other'].includes(victim.metadata.name);
      const changed =
        deletes && isDerived
          ? given.objects.filter((object) => object !== victim)
          : edit(given.objects, victim.kind, victim.metadata.name, ({ metadata }) => {
              metadata.annotations = { touched: 'yes' };
            });
      expectDelivered(finish(applyPart(changed, plan), migration(name)), appsOf(given), given.credentials);
    }),
  );
});

it('loses nothing through all three phases, whatever the order of the objects', () => {
  fc.assert(
    fc.property(cluster, (given) => {
      let objects = [...given.objects, pod()];
      for (const name of ['cleanup', 'copy', 'cleanup', 'switch', 'cleanup']) {
        expect(migration(name)(objects.toReversed())).toEqual(migration(name)(objects));
        objects = finish(objects, migration(name));
      }
      expectDelivered(objects, appsOf(given), given.credentials);
      expect(find(objects, 'Secret', 'other')).toBeUndefined();
    }),
  );
});

import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import {
  codes,
  condition,
  edit,
  entries,
  find,
  migration,
  now,
  settle,
  update,
  vcap,
  without,
} from '../../test/cluster.js';
import {
  buildMigrationReport,
  checkKorifiUpgrade,
  formatCredentialsPlan,
  formatUpgradeCheck,
  planCredentialsRotation,
} from '../index.js';
import { makeInstance, makeLegacyInstance, makeMigratedInstance } from '../testing/index.js';

const legacy = makeLegacyInstance();
const rotated = { username: 'app', password: 'new' };
const instanceIn = (objects) => find(objects, 'CFServiceInstance', 'db');
const bindingIn = (objects) => find(objects, 'CFServiceBinding', 'app-1-db');
/** What Korifi 0.12 and 0.13 make of a legacy instance by themselves. */
const healthy = settle(legacy, migration('copy', { korifi: '0.13' })).objects;

describe('a named release', () => {
  it.each([
    ['0.12', undefined, 'binding', undefined],
    ['0.13', 'plan_guid', 'binding', undefined],
    ['0.14', 'plan_guid', 'binding', 'app'],
    ['0.15', 'planGuid', 'mountSecretRef', 'app'],
    ['0.17', 'planGuid', 'mountSecretRef', 'app'],
  ])('switches %s in its own fields', (korifi, planField, mountField, type) => {
    const { objects } = settle(legacy, migration('switch', { korifi }));
    expect(Object.keys(instanceIn(objects).spec).find((key) => key.startsWith('plan'))).toBe(planField);
    expect([bindingIn(objects).status[mountField], bindingIn(objects).spec.type]).toEqual([
      { name: 'app-1-db' },
      type,
    ]);
    for (const object of [instanceIn(objects), bindingIn(objects)])
      expect(condition(object, 'Ready').status).toBe('True');
    expect(unwrap(buildMigrationReport(objects, { korifi })).canRetire).toBe(true);
  });

  it("keeps the conditions that korifi: '0.12' has always written", () => {
    const { objects } = settle(legacy, migration('copy', { korifi: '0.12' }));
    expect(condition(instanceIn(objects), 'CredentialSecretAvailable').status).toBe('True');
  });

  it.each(['copy', 'switch', 'cleanup'])('refuses %s on 0.11', (phase) => {
    const result = migration(phase, { korifi: '0.11' })(legacy);
    expect([result.value.actions, codes(result, 'error')]).toEqual([[], ['crd-outdated']]);
  });

  it('rotates strings on 0.11, and nothing else', () => {
    const { objects, restarts } = settle(legacy, update(rotated, { korifi: '0.11' }));
    expect([entries(objects, 'db'), vcap(objects)[0].credentials, restarts]).toEqual([rotated, rotated, []]);
    expect(entries(objects, 'db-migrated')).toBeUndefined();
    expect(codes(update({ port: 1 }, { korifi: '0.11' })(legacy), 'error')).toEqual(['crd-outdated']);
  });

  it('keeps a removed provider as 0.12 does, or says that it does not', () => {
    const objects = makeInstance({ credentials: { provider: 'acme' } });
    const kept = settle(objects, update({}, { korifi: '0.12', encoding: 'korifi' }));
    expect([
      find(kept.objects, 'ServiceBinding', 'cf-binding-app-1-db').spec.provider,
      kept.restarts,
    ]).toEqual(['acme', []]);
    expect(codes(update({}, { korifi: '0.12' })(objects), 'warning')).toContain('controller-disagrees');
  });
});

describe('a detected release', () => {
  it('leaves a healthy 0.12 or 0.13 alone, and changes its password in place', () => {
    expect(migration()(healthy)).toMatchObject({ value: { actions: [] }, diagnostics: [] });
    expect(unwrap(buildMigrationReport(healthy)).instances).toMatchObject([
      { stage: 'copied', stranded: false },
    ]);
    expect(settle(healthy, update(rotated))).toMatchObject({ restarts: [], moves: [] });
  });

  it('asks which of the two it is before a switch, unless another instance tells', () => {
    const result = migration('switch')(healthy);
    expect([result.value.actions, codes(result, 'error')]).toEqual([[], ['release-unknown']]);
    expect(codes(update({ port: 1 })(healthy), 'error')).toEqual(['release-unknown']);
    const other = edit(makeInstance({ name: 'new', apps: [] }), 'CFServiceInstance', 'new', ({ spec }) =>
      Object.assign(spec, { plan_guid: '' }),
    );
    expect(instanceIn(settle([...healthy, ...other], migration('switch')).objects).spec.plan_guid).toBe('');
  });

  it('stops once the server has dropped the status of a plan, and does not retire', () => {
    const dropped = makeMigratedInstance({ phase: 'switch' }).map((object) =>
      object.status ? { ...object, status: { ...object.status, credentials: undefined } } : object,
    );
    expect(codes(migration('switch')(dropped), 'error')).toEqual(['crd-outdated']);
    expect(unwrap(buildMigrationReport(dropped)).canRetire).toBe(false);
  });
});

describe('a dump without the bindings', () => {
  const partial = without(without(legacy, 'CFServiceBinding'), 'ServiceBinding');

  it('is not switched, since VCAP_SERVICES names one', () => {
    const outcome = settle(partial, migration('switch'));
    expect([instanceIn(outcome.objects).spec.secretName, codes(outcome, 'error')]).toEqual([
      'db',
      ['objects-incomplete'],
    ]);
    expect(codes(update({ port: 1 })(partial), 'error')).toContain('objects-incomplete');
  });

  it('cannot be retired, nor can an empty one', () => {
    const switched = without(makeMigratedInstance({ phase: 'switch' }), 'CFServiceBinding');
    for (const objects of [switched, []])
      expect(buildMigrationReport(objects)).toMatchObject({
        value: { canRetire: false },
        diagnostics: [{ code: 'objects-incomplete' }],
      });
    expect(unwrap(buildMigrationReport([], { listed: ['CFServiceInstance'] })).canRetire).toBe(true);
  });
});

describe('checkKorifiUpgrade', () => {
  const switched = settle(healthy, migration('switch', { korifi: '0.13' })).objects;
  const binary = edit(legacy, 'Secret', 'db', ({ data }) => Object.assign(data, { store: '/u0=' }));

  it.each([
    ['a legacy instance', '0.13', legacy, []],
    ['a binary value', '0.12', binary, ['damaged']],
    ['a copied instance', '0.14', healthy, ['stranded before', 'remounted before', 'unlisted after']],
    ['a switched instance', '0.18', switched, ['unlisted after']],
  ])('judges %s going to %s', (_, upgradeTo, objects, expected) => {
    const { breaks, isSafe } = unwrap(checkKorifiUpgrade(objects, { upgradeTo }));
    expect(breaks.map(({ effect, remedy }) => `${effect} ${remedy?.when ?? ''}`.trim())).toEqual(expected);
    expect(isSafe).toBe(expected.length === 0);
  });

  it('sends 0.11 through 0.13, refuses a downgrade, and does not judge nothing', () => {
    expect(formatUpgradeCheck(unwrap(checkKorifiUpgrade(legacy, { upgradeTo: '0.18' })))).toContain(
      'go to 0.13 first',
    );
    expect(checkKorifiUpgrade(legacy, { korifi: '0.14', upgradeTo: '0.12' }).ok).toBe(false);
    expect(unwrap(checkKorifiUpgrade([], { upgradeTo: '0.18' })).isSafe).toBe(false);
  });
});

describe('planCredentialsRotation', () => {
  const named = edit(
    makeInstance({ credentials: '{"id":9007199254740993,"tls":{"ca":"c","key":"k"},"password":"old"}' }),
    'CFServiceInstance',
    'db',
    ({ spec }) => Object.assign(spec, { displayName: 'orders' }),
  );
  const objects = edit(named, 'CFApp', 'app-1', (app) =>
    Object.assign(app, { spec: { displayName: 'shop' } }),
  );
  const rotate = (options) => (given) => planCredentialsRotation(given, { now, name: 'orders', ...options });

  it('merges a patch without rounding, and names the app that keeps the old value', () => {
    const planner = rotate({ patchJson: '{"password":"new","tls":{"key":null}}' });
    expect(entries(settle(objects, planner).objects, 'db').credentials).toBe(
      '{"id":9007199254740993,"tls":{"ca":"c"},"password":"new"}',
    );
    expect(codes(planner(objects), 'warning')).toEqual([]);
    expect(formatCredentialsPlan(unwrap(planner(objects)))).toContain(
      'The app "shop" (CFApp space-1/app-1) keeps the old',
    );
  });

  it('reports each key that a document drops, and no stale app that restarts anyway', () => {
    const { value, diagnostics } = rotate({ credentialsJson: '{"type":"db","id":1,"tls":{"ca":"c"}}' })(
      objects,
    );
    expect(
      diagnostics.filter(({ code }) => code === 'key-dropped').map(({ path }) => path.join('.')),
    ).toEqual(['credentials.tls.key', 'credentials.password']);
    expect(value).toMatchObject({ restarts: [{ name: 'app-1' }], staleApps: [] });
  });

  it('does not guess at a name', () => {
    const twice = [...objects, ...makeInstance({ name: 'orders', namespace: 'space-2' })];
    expect(codes(rotate({ patchJson: '{}' })(twice), 'error')).toEqual(['instance-ambiguous']);
    expect(rotate({ patchJson: '{}', namespace: 'space-2' })(twice).ok).toBe(true);
    expect(codes(rotate({ patchJson: '{}', name: 'order' })(twice), 'error')).toEqual(['instance-not-found']);
  });
});

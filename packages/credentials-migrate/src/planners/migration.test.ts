import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import {
  base64,
  codes,
  condition,
  edit,
  entries,
  find,
  migration,
  now,
  restartedApps,
  settle,
  vcap,
  without,
} from '../../test/cluster.js';
import { formatCredentialsPlan, planBindingMigration, planInstanceMigration } from '../index.js';
import { makeInstance, makeLegacyInstance, makeMigratedInstance, makeNewBinding } from '../testing/index.js';

const KORIFI = 'korifi.cloudfoundry.org/v1alpha1';
const legacyWith = (change) => edit(makeLegacyInstance(), 'Secret', 'db', change);
const stranger = (name) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'space-1' },
  data: { a: 'YQ==' },
});
const written = ({ actions }) =>
  actions.map(
    ({ type, object, target }) =>
      `${type} ${(target ?? object).kind} ${target?.name ?? object.metadata.name}`,
  );

describe('copy', () => {
  it('touches neither the legacy Secret nor what mounts it', () => {
    const plan = unwrap(migration()(makeLegacyInstance()));
    expect(written(plan)).toEqual([
      'create Secret db-migrated',
      'patch CFServiceInstance db',
      'patch CFServiceBinding app-1-db',
      'patch CFServiceBinding app-1-db',
    ]);
    expect(plan).toMatchObject({ restarts: [], moves: [], requeueAfterSeconds: 1 });
  });

  it('writes every Secret before it rolls the pods of a new binding, and its status last', () => {
    const objects = [...makeMigratedInstance(), ...makeNewBinding({ app: 'app-2' })];
    expect(written(unwrap(migration()(objects)))).toEqual([
      'create Secret app-2-db',
      'patch Secret app-2-vcap-services',
      'patch CFServiceBinding app-2-db',
      'create ServiceBinding cf-binding-app-2-db',
      'patch CFServiceBinding app-2-db',
    ]);
  });

  it.each([
    [
      'a type that changed',
      edit(makeInstance(), 'Secret', 'db', (secret) =>
        Object.assign(secret.data, { credentials: base64('{"type":"mysql"}') }),
      ),
    ],
    [
      'a binding left behind by a switch',
      edit(makeMigratedInstance(), 'CFServiceInstance', 'db', ({ spec }) =>
        Object.assign(spec, { secretName: 'db-migrated' }),
      ),
    ],
    [
      'a missing ServiceBinding',
      without(makeMigratedInstance({ apps: ['app-1', 'app-2'] }), 'ServiceBinding', 'cf-binding-app-1-db'),
    ],
  ])('leaves the restart for %s to switch', (_, objects) => {
    const copied = settle(objects, migration());
    expect(restartedApps(objects, copied.objects)).toEqual([]);
    expect(codes(copied, 'warning').filter((code) => code !== 'release-assumed')).toEqual([
      'restart-deferred',
    ]);
    expect(settle(copied.objects, migration('switch')).restarts).toContain('app-1');
  });

  it('takes manifests, which have stringData and no uids', () => {
    const manifests = makeLegacyInstance().map(({ metadata: { name }, data, ...rest }) => ({
      ...rest,
      metadata: { name },
      ...(data && { stringData: entries(makeLegacyInstance(), name) }),
    }));
    const { objects, diagnostics } = settle(settle(manifests, migration()).objects, migration('switch'));
    expect(codes({ diagnostics }, 'error')).toEqual([]);
    expect(entries(objects, 'app-1-db')).toEqual({
      username: 'app',
      password: 'not-a-secret',
      type: 'user-provided',
    });
  });

  it('can leave out the type that Korifi added', () => {
    const { objects } = settle(makeLegacyInstance(), migration('copy', { dropAddedType: true }));
    expect(vcap(objects)[0].credentials).toEqual({ username: 'app', password: 'not-a-secret' });
  });

  it('keeps every digit and the key order in VCAP_SERVICES', () => {
    const credentials = '{"z":9007199254740993,"2":1.0,"1":{"b":1,"a":2}}';
    const objects = makeInstance({ credentials });
    expect(entries(objects, 'app-1-vcap-services').VCAP_SERVICES).toContain(`"credentials":${credentials}`);
    expect(entries(objects, 'app-1-db')).toMatchObject({ z: '9007199254740993', 2: '1.0' });
  });

  it('warns when the server drops the status that it writes', () => {
    const objects = edit(
      makeMigratedInstance(),
      'CFServiceInstance',
      'db',
      ({ status }) => delete status.credentials,
    );
    expect(codes(migration()(objects), 'warning')).toEqual(['release-assumed', 'crd-outdated']);
  });

  it('does not take an unreadable Secret for a missing one', () => {
    const result = migration()(legacyWith(({ metadata }) => Object.assign(metadata, { labels: 1 })));
    expect([codes(result, 'error'), result.value.actions]).toEqual([['input-invalid'], []]);
  });
});

describe('VCAP_SERVICES', () => {
  const unbound = without(without(makeInstance(), 'CFServiceBinding'), 'ServiceBinding');

  it.each([
    ['other bindings', makeInstance({ name: 'other', apps: ['app-2'] })],
    ['an empty list of them', [{ apiVersion: KORIFI, kind: 'CFServiceBindingList', items: [] }]],
  ])('loses the entry of a binding that is gone, with a warning, given %s', (_, more) => {
    const outcome = settle([...unbound, ...more], migration());
    expect([vcap(outcome.objects), codes(outcome, 'warning')]).toEqual([[], ['vcap-entry-dropped']]);
  });

  it('keeps its entries when no binding at all was given', () => {
    expect(migration()(unbound).value.actions).toEqual([]);
  });

  it("is not written to another app's Secret", () => {
    const objects = edit(makeInstance({ apps: ['app-1', 'app-2'] }), 'CFApp', 'app-2', ({ status }) =>
      Object.assign(status, { vcapServicesSecretName: 'app-1-vcap-services' }),
    );
    const result = migration()(objects);
    expect([codes(result, 'error'), result.value.actions]).toEqual([['name-taken'], []]);
  });
});

describe('a blocked instance', () => {
  const longName = 'x'.repeat(245);
  const cases = [
    [
      'value-not-text',
      legacyWith(({ data }) => Object.assign(data, { store: base64([0xfe, 0xed]) })),
      '"store"',
    ],
    [
      'secret-ambiguous',
      legacyWith((secret) =>
        Object.assign(secret, { type: 'Opaque', data: { credentials: base64('{}'), extra: '' } }),
      ),
      '"extra"',
    ],
    [
      'secret-too-large',
      legacyWith(({ data }) => Object.assign(data, { big: base64('&'.repeat(200_000)) })),
      '"big"',
    ],
    ['name-taken', [...makeLegacyInstance(), stranger('db-migrated')], '"db-migrated"'],
    [
      'name-taken',
      [...makeLegacyInstance(), ...makeInstance({ name: 'db-migrated', apps: [] })],
      '"db-migrated"',
    ],
    ['name-too-long', makeLegacyInstance({ name: longName, apps: [] }), 'too long'],
  ];

  it.each(cases)(
    '%s: says why, gets a condition and no retry, and the others go on',
    (code, blocked, text) => {
      const outcome = settle(
        [...blocked, ...makeLegacyInstance({ name: 'other', apps: ['app-2'] })],
        migration('switch'),
      );
      const [error, ...more] = outcome.diagnostics.filter(({ severity }) => severity === 'error');
      expect([error, more]).toMatchObject([
        { code, message: expect.stringContaining(text), hint: expect.any(String) },
        [],
      ]);
      const instance = find(outcome.objects, 'CFServiceInstance', error.object.name);
      expect(condition(instance, 'CredentialSecretAvailable').status).toBe('False');
      expect(outcome.objects).toEqual(
        expect.arrayContaining(blocked.filter(({ kind }) => kind !== 'CFServiceInstance')),
      );
      expect(outcome.restarts).toEqual(['app-2']);
      expect(migration('switch')(outcome.objects).value.requeueAfterSeconds).toBeUndefined();
    },
  );

  it.each([
    [
      0,
      { binaryValues: 'base64' },
      { username: 'app', password: 'not-a-secret', type: 'user-provided', store: '/u0=' },
    ],
    [1, { ambiguousSecrets: 'legacy' }, { credentials: '{}', extra: '' }],
    [1, { ambiguousSecrets: 'document' }, {}],
  ])('goes on with case %i and %j', (index, options, credentials) => {
    expect(vcap(settle(cases[index][1], migration('copy', options)).objects)[0].credentials).toEqual(
      credentials,
    );
  });

  it("keeps its entry while the app's other bindings are updated", () => {
    const binding = find(makeNewBinding({ instance: 'new', app: 'app-1' }), 'CFServiceBinding', 'app-1-new');
    const { objects } = settle(
      [...cases[0][1], ...makeInstance({ name: 'new', apps: [] }), binding],
      migration(),
    );
    expect(vcap(objects).map(({ name }) => name)).toEqual(['db', 'new']);
  });
});

describe('switch', () => {
  it('lists the apps that restart and the paths that move', () => {
    const plan = unwrap(
      migration('switch')([
        ...makeMigratedInstance(),
        ...makeMigratedInstance({ name: 'mq', apps: ['app-2'], bindingName: 'mq' }),
      ]),
    );
    expect(plan.restarts.map(({ name }) => name)).toEqual(['app-1', 'app-2']);
    expect(plan.moves).toMatchObject([
      { app: { name: 'app-1' }, from: '/bindings/db', to: '/bindings/app-1-db' },
    ]);
    const text = formatCredentialsPlan(plan);
    expect(text).toContain('2. check that Secret space-1/db is unchanged\n');
    expect(text).toContain(
      'Restarts CFApp space-1/app-2.\nMoves /bindings/db to /bindings/app-1-db in CFApp space-1/app-1.',
    );
    for (const secret of ['not-a-secret', base64('not-a-secret')]) expect(text).not.toContain(secret);
  });

  it.each([
    ['name-taken', [...makeMigratedInstance(), stranger('app-1-db')]],
    ['binding-name-invalid', makeMigratedInstance({ bindingName: '../etc' })],
  ])('does not start while a binding could not follow: %s', (code, objects) => {
    const result = migration('switch')(objects);
    expect([codes(result, 'error'), result.value.actions]).toEqual([[code], []]);
  });
});

describe('one object at a time', () => {
  const at = { now, namespace: 'space-1' };

  it('plans one instance and leaves the rest', () => {
    const objects = [...makeLegacyInstance(), ...makeLegacyInstance({ name: 'other', apps: ['app-2'] })];
    expect(planInstanceMigration(objects, { ...at, instance: 'db' })).toEqual(
      migration()(makeLegacyInstance()),
    );
  });

  it('plans one binding, and keeps the entries of bindings that it was not given', () => {
    const other = without(makeInstance({ name: 'other' }), 'CFServiceBinding');
    const binding = find(makeNewBinding({ app: 'app-1' }), 'CFServiceBinding', 'app-1-db');
    const given = [...makeMigratedInstance({ apps: [] }), ...other, binding];
    const { objects, restarts } = settle(given, (state) =>
      planBindingMigration(state, { ...at, binding: 'app-1-db' }),
    );
    expect([vcap(objects).map(({ name }) => name), restarts]).toEqual([['other', 'db'], ['app-1']]);
  });

  it('fails for an object that is not there', () => {
    expect(codes(planInstanceMigration([], { ...at, instance: 'db' }), 'error')).toEqual([
      'instance-not-found',
    ]);
    expect(codes(planBindingMigration([], { ...at, binding: 'b' }), 'error')).toEqual(['binding-not-found']);
  });

  it('throws for a misspelt phase', () => {
    expect(() => migration('swich')([])).toThrow(RangeError);
  });
});

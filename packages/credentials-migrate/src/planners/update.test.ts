import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { codes, edit, entries, find, settle, update, vcap } from '../../test/cluster.js';
import { makeInstance, makeLegacyInstance, makeMigratedInstance } from '../testing/index.js';

const CURRENT = '{ "username": "app", "type": "user-provided", "password": "not-a-s\\u0065cret" }';

it.each([
  ['legacy', makeLegacyInstance()],
  ['copied', makeMigratedInstance()],
  ['switched', makeMigratedInstance({ phase: 'switch' })],
])('plans nothing for the unchanged document of a %s instance', (_, objects) => {
  expect(unwrap(update(CURRENT)(objects))).toEqual({ actions: [], restarts: [], moves: [], staleApps: [] });
});

it('sees a change that a double would hide', () => {
  const { objects } = settle(
    makeInstance({ credentials: '{"id":9007199254740992}' }),
    update('{"id":9007199254740993}'),
  );
  expect(entries(objects, 'app-1-db').id).toBe('9007199254740993');
  expect(entries(objects, 'app-1-vcap-services').VCAP_SERVICES).toContain('9007199254740993');
});

it.each([makeLegacyInstance, makeMigratedInstance])(
  'rotates strings in the legacy Secret, adding nothing',
  (make) => {
    const { objects, restarts } = settle(make(), update({ password: 'rotated' }));
    expect([restarts, entries(objects, 'db'), vcap(objects)[0].credentials]).toEqual([
      [],
      { password: 'rotated' },
      { password: 'rotated' },
    ]);
  },
);

it.each([
  ['a number', { port: 1 }, makeMigratedInstance()],
  ['another type', { type: 'mysql' }, makeMigratedInstance()],
  ['a provider', { provider: 'acme' }, makeMigratedInstance()],
  [
    'an immutable Secret',
    { a: 'b' },
    edit(makeMigratedInstance(), 'Secret', 'db', (secret) => Object.assign(secret, { immutable: true })),
  ],
  [
    'a binary value',
    { a: 'b' },
    edit(makeLegacyInstance(), 'Secret', 'db', ({ data }) => Object.assign(data, { store: '/u0=' })),
  ],
])('switches for %s, unless restarts are not allowed', (_, credentials, before) => {
  const { objects, restarts, moves } = settle(before, update(credentials));
  expect([restarts, moves.length, vcap(objects)[0].credentials]).toEqual([['app-1'], 1, credentials]);
  expect(find(objects, 'Secret', 'db')).toEqual(find(before, 'Secret', 'db'));
  expect(codes(update(credentials, { allowRestart: false })(before), 'error')).toEqual(['restart-required']);
});

it('shrinks a legacy Secret that is too large to copy, without a restart', () => {
  const before = makeLegacyInstance({ credentials: { big: '&'.repeat(200_000) } });
  const { objects, restarts } = settle(before, update({ big: '&' }));
  expect([restarts, entries(objects, 'db')]).toEqual([[], { big: '&' }]);
});

it('switches before it writes the new document, which Korifi would otherwise overwrite', () => {
  const { actions } = unwrap(update({ port: 1 })(makeMigratedInstance()));
  const changes = actions.flatMap(({ patch = [] }) =>
    patch.filter(({ op }) => op === 'replace').map(({ path }) => path),
  );
  expect(changes.slice(0, 2)).toEqual(['/spec/secretName', '/data/credentials']);
});

it.each([
  ['credentials-invalid', '[]'],
  ['credentials-invalid', '{"password":"hunter2'],
  ['number-out-of-range', '{"n":1e999}'],
  ['key-invalid', { 'a/b': 'hunter2' }],
  ['secret-too-large', { big: 'x'.repeat(1_048_577) }],
  ['vcap-too-large', { big: 'x'.repeat(131_057) }],
])('fails as a whole with %s', (code, credentials) => {
  const result = update(credentials)(makeInstance());
  expect([result.ok, codes(result, 'error')]).toEqual([false, [code]]);
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

it('takes any key while no app mounts it, or when told to skip it', () => {
  expect(codes(update({ 'api key': 'x' })(makeInstance({ apps: [] })), 'warning')).toEqual([
    'key-invalid',
    'key-dropped',
    'key-dropped',
  ]);
  const { objects } = settle(makeInstance(), update({ 'api key': 'x' }, { skipInvalidKeys: true }));
  expect([entries(objects, 'app-1-db'), vcap(objects)[0].credentials]).toEqual([
    { type: 'user-provided' },
    { 'api key': 'x' },
  ]);
});

it("does not change another instance's credentials", () => {
  const other = edit(makeInstance({ name: 'other', apps: [] }), 'CFServiceInstance', 'other', ({ spec }) =>
    Object.assign(spec, { secretName: 'db' }),
  );
  expect(codes(update({ a: 'b' })([...makeInstance(), ...other]), 'error')).toEqual(['secret-shared']);
});

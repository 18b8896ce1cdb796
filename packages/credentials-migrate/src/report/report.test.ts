import { unwrap } from '@pureplane/core';
import { expect, it } from 'vitest';
import { edit, without } from '../../test/cluster.js';
import { buildMigrationReport, formatMigrationReport } from '../index.js';
import { makeInstance, makeLegacyInstance, makeMigratedInstance } from '../testing/index.js';

const halfSwitched = edit(makeMigratedInstance(), 'CFServiceInstance', 'db', ({ spec }) =>
  Object.assign(spec, { secretName: 'db-migrated' }),
);

it.each([
  ['legacy', 'copy', false, makeLegacyInstance()],
  ['copied', 'switch', false, makeMigratedInstance()],
  ['copied', 'switch', false, makeMigratedInstance({ apps: [] })],
  ['switching', 'switch', false, halfSwitched],
  ['switched', 'cleanup', true, makeMigratedInstance({ phase: 'switch' })],
  ['done', null, true, makeMigratedInstance({ phase: 'cleanup' })],
  ['done', null, true, makeInstance()],
  ['unknown', null, false, without(makeLegacyInstance(), 'Secret', 'db')],
])('reports the stage %s, next %s, canRetire %s', (stage, nextPhase, canRetire, objects) => {
  expect(unwrap(buildMigrationReport(objects))).toMatchObject({
    instances: [{ stage, nextPhase }],
    canRetire,
  });
});

it('does not retire the migration on what it could not see', () => {
  expect(unwrap(buildMigrationReport([...makeInstance(), {}])).canRetire).toBe(false);
  expect(unwrap(buildMigrationReport(without(makeLegacyInstance(), 'CFServiceInstance'))).canRetire).toBe(
    false,
  );
});

it('prints what is in the way', () => {
  const objects = edit(makeLegacyInstance(), 'Secret', 'db', ({ data }) =>
    Object.assign(data, { store: '/u0=' }),
  );
  expect(
    formatMigrationReport(unwrap(buildMigrationReport(objects, { korifi: '0.18' }))).split('\n'),
  ).toEqual([
    'CFServiceInstance space-1/db "db": legacy, stranded, next: copy',
    '  CFApp space-1/app-1 mounts the legacy Secret',
    expect.stringMatching(/^ {2}error\[value-not-text\].*"store"/),
    expect.stringMatching(/^ {4}hint: /),
    'The migration cannot be retired yet.',
  ]);
});

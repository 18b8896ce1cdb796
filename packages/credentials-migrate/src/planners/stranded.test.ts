import { describe, expect, it } from 'vitest';
import { codes, edit, find, migration, settle, without } from '../../test/cluster.js';
import { makeLegacyInstance } from '../testing/index.js';

describe("under today's Korifi", () => {
  const ready = (status, reason) => [
    { type: 'Ready', status, reason, message: '', lastTransitionTime: '2024-01-01T00:00:00Z' },
  ];
  const stranded = without(makeLegacyInstance(), 'ServiceBinding').map((object) => {
    if (object.kind === 'CFServiceInstance')
      return { ...object, status: { conditions: ready('False', 'SecretInvalid') } };
    return object.kind === 'CFServiceBinding'
      ? { ...object, status: { conditions: ready('False', 'Unknown') } }
      : object;
  });

  it('finds a stranded instance', () => {
    expect(codes(migration()(stranded), 'warning')).toEqual(['instance-stranded']);
  });

  it('repairs it, in the new field names', () => {
    const { objects, restarts } = settle(stranded, migration('switch'));
    const [instance, binding] = [
      find(objects, 'CFServiceInstance', 'db'),
      find(objects, 'CFServiceBinding', 'app-1-db'),
    ];
    expect(instance.spec).toMatchObject({ secretName: 'db-migrated', planGuid: '' });
    expect(instance.status.conditions).toMatchObject([{ type: 'Ready', status: 'True' }]);
    expect(binding.status).toEqual({
      envSecretRef: { name: 'db-migrated' },
      mountSecretRef: { name: 'app-1-db' },
      observedGeneration: 2,
      conditions: [expect.objectContaining({ type: 'Ready', status: 'True' })],
    });
    expect([restarts, objects.some(({ kind }) => kind === 'ServiceBinding')]).toEqual([[], false]);
  });

  it('learns from a leftover ServiceBinding which path moves, and defers nothing for it', () => {
    const leftover = find(makeLegacyInstance(), 'ServiceBinding', 'cf-binding-app-1-db');
    const { objects, moves } = settle([...stranded, leftover], migration());
    expect(moves).toMatchObject([{ from: '/bindings/db', to: '/bindings/app-1-db' }]);
    expect(codes(migration()(objects), 'warning')).toEqual(['instance-stranded']);
  });

  it('leaves managed instances alone', () => {
    const managed = edit(stranded, 'CFServiceInstance', 'db', ({ spec }) =>
      Object.assign(spec, { type: 'managed' }),
    );
    expect(migration('switch')(managed).value.actions).toEqual([]);
  });
});

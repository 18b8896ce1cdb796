import { indexObjects, unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { expect, it } from 'vitest';
import { codes, edit, find, migration, pod, settle, without } from '../../test/cluster.js';
import { makeMigratedInstance } from '../testing/index.js';

const switched = makeMigratedInstance({ phase: 'switch' });
const mounts = { volumes: [{ name: 'b', projected: { sources: [{ secret: { name: 'db' } }] } }] };
const workload = (apiVersion, kind, spec, status = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'w', namespace: 'space-1', labels: { 'korifi.cloudfoundry.org/app-guid': 'app-1' } },
  spec,
  status,
});
const changed = (kind, name, change) => [...edit(switched, kind, name, change), pod()];

it.each([
  [
    'a pod that mounts something else',
    [pod({ volumes: [{ name: 'db', secret: { secretName: 'app-1-db' } }] })],
    {},
  ],
  [
    'a StatefulSet that has rolled',
    [workload('apps/v1', 'StatefulSet', {}, { currentRevision: 'b', updateRevision: 'b' })],
    {},
  ],
  ['a finished pod', [pod(mounts, { phase: 'Succeeded' })], {}],
  [
    'a namesake in another namespace',
    [pod(), { ...pod(mounts), metadata: { name: 'p', namespace: 'space-2' } }],
    {},
  ],
  ['an empty PodList', [{ apiVersion: 'v1', kind: 'PodList', items: [] }], {}],
  ['the word that there are no workloads', [], { listed: ['Pod', 'StatefulSet'] }],
])('deletes the legacy Secret, and changes nothing else, given %s', (_, workloads, options) => {
  const { objects } = settle([...switched, ...workloads], migration('cleanup', options));
  expect(objects.slice(0, switched.length - 1)).toEqual(without(switched, 'Secret', 'db'));
});

it.each([
  ['no workloads', switched, 'objects-incomplete'],
  [
    'only the pods of another namespace',
    [...switched, { ...pod(), metadata: { name: 'p', namespace: 'space-2' } }],
    'objects-incomplete',
  ],
  [
    'an unreadable object',
    [...switched, pod(), { ...pod(mounts), metadata: { name: 7 } }],
    'objects-incomplete',
  ],
  [
    'no bindings',
    [...without(without(switched, 'CFServiceBinding'), 'ServiceBinding'), pod()],
    'objects-incomplete',
  ],
  ['no ServiceBindings', [...without(switched, 'ServiceBinding'), pod()], 'objects-incomplete'],
  ['an instance that is not switched', [...makeMigratedInstance({ apps: [] }), pod()], 'secret-in-use'],
  ['a projected volume', [...switched, pod(mounts)], 'secret-in-use'],
  [
    'a variable',
    [...switched, pod({ initContainers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'db' } } }] }] })],
    'secret-in-use',
  ],
  [
    'a template',
    [...switched, workload('apps/v1', 'StatefulSet', { template: { spec: mounts } })],
    'secret-in-use',
  ],
  [
    'a rollout',
    [...switched, workload('apps/v1', 'StatefulSet', {}, { currentRevision: 'a', updateRevision: 'b' })],
    'secret-in-use',
  ],
  [
    'a rollout that may start an old pod again',
    [
      ...switched,
      pod(),
      workload('apps/v1', 'StatefulSet', {}, { currentRevision: 'a', updateRevision: 'b' }),
    ],
    'secret-in-use',
  ],
  [
    'a build',
    [
      ...switched,
      pod(),
      workload('kpack.io/v1alpha2', 'Build', { services: [{ kind: 'Secret', name: 'db' }] }),
    ],
    'secret-in-use',
  ],
  [
    "a ServiceBinding's status",
    changed('ServiceBinding', 'cf-binding-app-1-db', (object) =>
      Object.assign(object, { status: { binding: { name: 'db' } } }),
    ),
    'secret-in-use',
  ],
  [
    "a binding's new status field",
    changed('CFServiceBinding', 'app-1-db', (object) =>
      Object.assign(object, { status: { mountSecretRef: { name: 'db' } } }),
    ),
    'secret-in-use',
  ],
  ['no replacement', [...without(switched, 'Secret', 'db-migrated'), pod()], 'credentials-invalid'],
  [
    'a binary value',
    changed('Secret', 'db', ({ data }) => Object.assign(data, { store: '/u0=' })),
    'value-not-text',
  ],
  [
    'a hand-made Secret',
    changed('Secret', 'db', ({ metadata }) => delete metadata.ownerReferences),
    'secret-not-owned',
  ],
])('keeps it given %s', (_, objects, code) => {
  const result = migration('cleanup')(objects);
  expect(result.value.actions).toEqual([]);
  expect(codes(result, code === 'secret-not-owned' ? 'warning' : 'error')).toEqual([code]);
});

it.each([
  ['an unrelated one', { type: 'Opaque', data: { 'tls.key': 'YQ==' } }, false],
  ['one whose keys were copied', { type: 'Opaque' }, true],
  ['one of a legacy type', { data: { old: 'YQ==' } }, true],
])('of the other flat Secrets that the instance owns, knows %s', (_, fields, isLegacy) => {
  const legacy = find(switched, 'Secret', 'db');
  const other = { ...legacy, metadata: { ...legacy.metadata, name: 'other', uid: 'other' }, ...fields };
  const { objects } = settle([...switched, other, pod()], migration('cleanup'));
  expect(find(objects, 'Secret', 'other')).toEqual(isLegacy ? undefined : other);
});

it('deletes an ambiguous Secret that was read as a legacy one', () => {
  const objects = changed('Secret', 'db', (secret) => {
    secret.type = 'Opaque';
    secret.data.credentials = 'YQ==';
  });
  const left = (options) => find(settle(objects, migration('cleanup', options)).objects, 'Secret', 'db');
  expect(left({})).toBeDefined();
  expect(left({ ambiguousSecrets: 'legacy' })).toBeUndefined();
});

it.each([
  ['Secret', 'db'],
  ['Secret', 'db-migrated'],
  ['CFServiceInstance', 'db'],
])('stops if the %s %s changes before the plan is applied', (kind, name) => {
  const plan = unwrap(migration('cleanup')([...switched, pod()]));
  expect(find(unwrap(applyPlan(switched, plan)), 'Secret', 'db')).toBeUndefined();
  expect(
    codes(
      applyPlan(
        edit(switched, kind, name, () => {}),
        plan,
      ),
      'error',
    ),
  ).toEqual(['precondition-failed']);
});

it('reads an index as it reads the list, and takes its word that there are no Pods', () => {
  const objects = makeMigratedInstance({ phase: 'switch' });
  const cleanUp = migration('cleanup');
  expect(cleanUp(indexObjects(objects).value)).toEqual(cleanUp(objects));
  expect(cleanUp(objects).value.actions).toEqual([]);
  expect(cleanUp(indexObjects(objects, { complete: true }).value).value.actions.at(-1).type).toBe('delete');
});

it('plans nothing beside an item without a kind', () => {
  const result = migration()([...makeMigratedInstance(), { metadata: { name: 'db' } }]);
  expect([result.ok, codes(result, 'error')]).toEqual([false, ['object-ignored']]);
});

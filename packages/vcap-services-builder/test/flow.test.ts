import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  buildBindingObject,
  buildInstanceObjects,
  buildVcapServices,
  collectBindings,
  parseBindingCreate,
  parseInstanceCreate,
  parseServices,
  projectCredentials,
} from '../src/index.js';
import { awkwardCredentials, findings } from './helpers.js';

const target = { namespace: 'space-1', app: 'app-1' };

function create(credentials, status = { credentials: { name: 'si-1' } }) {
  const body = `{"type":"user-provided","name":"s2","relationships":{"space":{"data":{"guid":"space-1"}}},"credentials":${credentials}}`;
  const { instance, secret } = unwrap(
    buildInstanceObjects(unwrap(parseInstanceCreate(body)), { guid: 'si-1', uid: 'u' }),
  );
  const relationships = { app: { data: { guid: 'app-1' } }, service_instance: { data: { guid: 'si-1' } } };
  const binding = unwrap(
    buildBindingObject(unwrap(parseBindingCreate({ type: 'app', relationships })), {
      guid: 'sb-1',
      namespace: 'space-1',
    }),
  );
  return [instance, secret, { ...binding, status }];
}

it('takes nested credentials from the payload to the Secret and the files', () => {
  const objects = create('{"a":"b", "c":{"d": "e"}}');
  expect(objects[1]).toEqual({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      name: 'si-1',
      namespace: 'space-1',
      labels: { 'korifi.cloudfoundry.org/service-instance-guid': 'si-1' },
      ownerReferences: [
        { apiVersion: 'korifi.cloudfoundry.org/v1alpha1', kind: 'CFServiceInstance', name: 'si-1', uid: 'u' },
      ],
    },
    type: 'Opaque',
    data: { credentials: btoa('{"a":"b","c":{"d":"e"}}') },
  });
  const [{ credentialsJson }] = unwrap(collectBindings(objects, target));
  expect(unwrap(projectCredentials(credentialsJson)).entries).toEqual({
    a: 'b',
    c: '{"d":"e"}',
    type: 'user-provided',
  });
});

it('changes not a byte from the payload to the app', () => {
  fc.assert(
    fc.property(awkwardCredentials, fc.constantFrom('korifi', 'cf'), (credentials, platform) => {
      const { text } = unwrap(
        buildVcapServices(unwrap(collectBindings(create(credentials), target)), { platform }),
      );
      expect(unwrap(parseServices(text))[0].credentialsJson).toBe(credentials);
    }),
  );
});

it("reads today's status fields, and a binding from before the migration", () => {
  expect(
    unwrap(collectBindings(create('{"a":1}', { envSecretRef: { name: 'si-1' } }), target))[0].credentialsJson,
  ).toBe('{"a":1}');
  const [instance, secret, binding] = create('{}', { binding: { name: 'si-1' } });
  const flat = { ...secret, data: { port: btoa('1') }, stringData: { host: 'h' } };
  expect(unwrap(collectBindings([instance, flat, binding], target))[0].credentialsJson).toBe(
    '{"host":"h","port":"1"}',
  );
});

it('fails rather than leave out a binding', () => {
  const [instance, secret, binding] = create('{}');
  expect(findings(collectBindings([secret, binding], target))).toEqual([
    'error instance-not-found spec service name',
  ]);
  const broken = { ...binding, metadata: { ...binding.metadata, labels: 1 } };
  expect(collectBindings([instance, secret, broken], target).ok).toBe(false);
});

it('tells an unknown app from an unbound one', () => {
  const [instance, secret, binding] = create('{}');
  const app = { ...instance, kind: 'CFApp', metadata: { name: 'app-1', namespace: 'space-1' }, spec: {} };
  const unbinding = {
    ...binding,
    metadata: { ...binding.metadata, deletionTimestamp: '2024-01-01T00:00:00Z' },
  };
  expect(unwrap(collectBindings([app], target))).toEqual([]);
  expect(unwrap(collectBindings([instance, secret, unbinding], target))).toEqual([]);
  for (const wrong of [{ app: 'app-2' }, { namespace: 'space-2' }]) {
    const result = collectBindings([app, instance, secret, binding], { ...target, ...wrong });
    expect(findings(result)).toEqual(['error app-not-found app']);
  }
});

it('returns neither object if one would be refused', () => {
  expect(() => create(JSON.stringify({ big: 'x'.repeat(1_048_576) }))).toThrow('secret-too-large');
});

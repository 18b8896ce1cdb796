import { unwrap } from '@pureplane/core';
import { makeInstance, makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import * as vcap from '@pureplane/vcap-services-builder';
import { makeBinding, makeVcapServices } from '@pureplane/vcap-services-builder/testing';
import { describe, it } from 'vitest';
import { assertTotal } from '../support/bad-input.js';

const SECRET = 'hunter2';
const credentials = { password: SECRET, type: 'db', port: 5432, tls: { keys: [SECRET] } };
const bindings = [
  makeBinding({ credentials, tags: ['sql'], bindingName: 'orders' }),
  {
    ...makeBinding({ name: 'nfs', offering: 'nfs', credentials: JSON.stringify(credentials) }),
    syslogDrainUrl: 'syslog://logs.example.com',
    volumeMounts: [{ container_dir: '/data', mode: 'r' }],
  },
];
const to = (guid) => ({ data: { guid } });
const metadata = { labels: { team: 'a' }, annotations: { note: 'b' } };
const instance = {
  type: 'user-provided',
  name: 'db',
  tags: ['a'],
  credentials,
  metadata,
  relationships: { space: to('space-1') },
};
const binding = {
  type: 'app',
  name: 'db',
  parameters: credentials,
  relationships: { app: to('a'), service_instance: to('i') },
};
const at = { guid: 'g', namespace: 'space-1', baseUrl: 'https://api.example.com', createdAt: new Date(0) };
const withText = (value) => [value, value, JSON.stringify(value)];

describe.each(['exact', 'sorted', 'korifi'])('with the encoding %s', (encoding) => {
  it('parseCredentials', () =>
    assertTotal(withText(credentials), (input) => vcap.parseCredentials(input, { encoding }), [SECRET]));

  it('projectCredentials', () =>
    assertTotal(
      withText(credentials),
      (input) => vcap.projectCredentials(input, { encoding, descriptor: true }),
      [SECRET],
    ));

  it.each(['korifi', 'cf'])('buildVcapServices for %s', (platform) =>
    assertTotal(
      [bindings],
      (input) => {
        const result = vcap.buildVcapServices(input, { platform, encoding });
        return result.ok ? [result, JSON.parse(result.value.text)] : result;
      },
      [SECRET],
    ),
  );
});

it.each(['service-binding-k8s', 'file-based-vcap-services'])('buildBindingFiles for %s', (feature) =>
  assertTotal([bindings], (input) => vcap.buildBindingFiles(input, { feature }), [SECRET]),
);

it('collectBindings', () =>
  assertTotal([makeLegacyInstance(), makeInstance()], (input) =>
    vcap.collectBindings(input, { namespace: 'space-1', app: 'app-1' }),
  ));

it('parseServices, and all that takes its result', () => {
  const { entries } = unwrap(vcap.projectCredentials(credentials, { descriptor: true }));
  const projected = Object.fromEntries(Object.entries(entries).map(([key, text]) => [`db/${key}`, text]));
  const tree = unwrap(vcap.buildBindingFiles(bindings, { feature: 'service-binding-k8s' })).files;
  const text = makeVcapServices(bindings);
  const read = (source) => {
    const result = vcap.parseServices(source);
    return result.ok
      ? [
          result,
          vcap.findService(result.value, { tag: 'sql' }),
          vcap.redactServices(result.value),
          vcap.convertServices(vcap.fakeServices(result.value), { to: 'secrets' }),
        ]
      : result;
  };
  return assertTotal(
    [
      text,
      JSON.parse(text),
      tree,
      projected,
      `System-Provided:\nVCAP_SERVICES: ${text}`,
      ...['dotenv', 'tree', 'secrets'].map(
        (to) => Object.values(unwrap(vcap.convertServices(unwrap(vcap.parseServices(text)), { to })))[0],
      ),
    ],
    (input) => [read(input), read(JSON.stringify(input))],
    [SECRET],
  );
});

it.each(['vcap', 'default-env', 'dotenv', 'tree', 'secrets'])('convertServices to %s', (to) =>
  assertTotal(
    [unwrap(vcap.parseServices(makeVcapServices(bindings)))],
    (input) => vcap.convertServices(input, { to }),
    [SECRET],
  ),
);

it('findService, with any query', () => {
  const services = unwrap(vcap.parseServices(makeVcapServices(bindings)));
  return assertTotal([{ name: 'orders', tag: 'sql' }], (query) => vcap.findService(services, query), [
    SECRET,
  ]);
});

// The validators and builders take what a parser returned, so they are reached through it.
describe.each(['korifi', 'cf', undefined])('payloads for %s', (platform) => {
  const serve = (parse, use) => (body) => {
    const result = parse(body, { platform });
    return [
      result,
      result.ok ? use(result.value) : vcap.buildErrorResponse(result.diagnostics, { platform }),
    ];
  };
  const useInstance = (request) => [
    vcap.validateInstanceRequest(request, { platform, existingNames: ['db'] }),
    vcap.buildInstanceObjects(request, at),
    vcap.buildInstanceResponse(request, at),
  ];
  const useBinding = (request) => [
    vcap.validateBindingCreate(request, {
      platform,
      instance: { type: 'managed', spaceGuid: 's' },
      app: { spaceGuid: 's' },
    }),
    vcap.buildBindingObject(request, at),
    vcap.buildBindingResponse(request, at),
  ];

  it('create an instance', () =>
    assertTotal(withText(instance), serve(vcap.parseInstanceCreate, useInstance), [SECRET]));

  it('update an instance', () => {
    const use = (update) =>
      useInstance(vcap.applyInstanceUpdate(unwrap(vcap.parseInstanceCreate(instance)), update));
    return assertTotal(
      withText({ name: 'x', tags: [], credentials, metadata }),
      serve(vcap.parseInstanceUpdate, use),
      [SECRET],
    );
  });

  it('create a binding', () =>
    assertTotal(withText(binding), serve(vcap.parseBindingCreate, useBinding), [SECRET]));

  it('update a binding', () => {
    const use = (update) =>
      useBinding(vcap.applyBindingUpdate(unwrap(vcap.parseBindingCreate(binding)), update));
    return assertTotal(withText({ metadata }), serve(vcap.parseBindingUpdate, use));
  });
});

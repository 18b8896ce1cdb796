import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { awkwardCredentials, findings } from '../../test/helpers.js';
import {
  buildVcapServices,
  convertServices,
  fakeServices,
  filterServices,
  findService,
  loadServices,
  parseCredentials,
  parseServices,
} from '../index.js';
import { makeBinding, makeVcapServices } from '../testing/index.js';

const text = makeVcapServices([
  makeBinding({
    name: 'orders-db',
    offering: 'postgres',
    plan: 'small',
    tags: ['sql'],
    credentials: { password: 'hunter2', port: 5432 },
  }),
]);
const pretty = JSON.stringify(JSON.parse(text), null, 1);
const services = unwrap(parseServices(text));
const servicesWith = (...entries) => unwrap(parseServices(JSON.stringify({ db: entries })));
const write = (given, to, options = {}) =>
  Object.values(unwrap(convertServices(given, { to, ...options })))[0];

describe('reading', () => {
  it.each([
    ['default-env.json', `{"PORT":1,"VCAP_SERVICES":${pretty}}`],
    ['the variable as a string', JSON.stringify({ VCAP_SERVICES: text })],
    ["the API's answer", `{"staging_env_json":{},"system_env_json":{"VCAP_SERVICES":${text}}}`],
    [
      'cf env',
      `Getting env variables for app shop...\r\nSystem-Provided:\r\nVCAP_SERVICES: ${pretty}\r\n\r\nVCAP_APPLICATION: {}`,
    ],
    [
      'cf env of version 6',
      `Getting env variables for app shop...\nOK\n\nSystem-Provided:\n{\n "VCAP_SERVICES": ${pretty}\n}\n\n{\n "VCAP_APPLICATION": {}\n}`,
    ],
    ['a bare .env', `A=1\nexport VCAP_SERVICES=${text}\nB=2`],
    ['an escaped .env', `VCAP_SERVICES=${JSON.stringify(text)}`],
    [
      "Korifi's Secret",
      [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { VCAP_SERVICES: text } }],
    ],
  ])('takes %s', (_, source) =>
    expect(parseServices(source)).toEqual({ ok: true, value: services, diagnostics: [] }),
  );

  it.each([
    ['Getting env variables for app shop...\nFAILED'],
    ['{"system_env_json":{"SERVICE_BINDING_ROOT":"/b"}}'],
    [{ 'db/..2026_01_01/type': 'x' }],
    [{ 'db/..2026_01_01/type': 'x', 'mq/type': 'x' }],
    [{ 'db/password': 'x' }],
    [[]],
  ])('does not take %j for an app without services', (source) => {
    const { ok, diagnostics } = parseServices(source);
    expect([ok, diagnostics.at(-1).code]).toEqual([false, 'services-missing']);
  });

  it("reads the whole of SAP's descriptor, and SAP's layout", () => {
    const metaDataProperties = [
      { name: 'tags', format: 'json' },
      { name: 'plan' },
      { name: 'type' },
      { name: 'instance_name', sourceName: 'n' },
      { name: 'instance_guid' },
    ];
    const files = {
      'a/.metadata': JSON.stringify({ metaDataProperties, credentialProperties: null }),
      'a/tags': '["x"]',
      'a/plan': 'p',
      'a/type': 'hana',
      'a/n': 'i',
      'a/instance_guid': 'g',
      'xsuaa/auth/clientid': 'c',
    };
    expect(parseServices(files)).toMatchObject({
      value: [
        {
          name: 'a',
          label: 'hana',
          tags: ['x'],
          plan: 'p',
          instanceName: 'i',
          instanceGuid: 'g',
          credentialsJson: '{}',
        },
        { name: 'auth', label: 'xsuaa', credentialsJson: '{"clientid":"c"}' },
      ],
      diagnostics: [],
    });
  });

  it('takes two fields from one file, and the other files as credentials if none are listed', () => {
    const metaDataProperties = [{ name: 'plan' }, { name: 'label', sourceName: 'plan' }];
    expect(
      parseServices({ 'a/.metadata': JSON.stringify({ metaDataProperties }), 'a/plan': 'p', 'a/user': 'u' }),
    ).toMatchObject({
      value: [{ plan: 'p', label: 'p', credentialsJson: '{"user":"u"}' }],
      diagnostics: [],
    });
  });

  it('reads on past an odd entry', () => {
    const result = parseServices('{"db":[{"name":"a","tags":"db"},7,{"name":"b"}]}');
    expect(result.value).toMatchObject([{ tags: ['db'] }, { name: 'b' }]);
    expect(findings(result)).toEqual(['warning services-invalid db 0 tags', 'warning services-invalid db 1']);
  });

  it('places a syntax error, also inside the output of cf env', () => {
    const [found] = parseServices('System-Provided:\nVCAP_SERVICES: {\n "a": [hunter2]\n}').diagnostics;
    expect(found.position).toEqual({ line: 3, column: 8 });
    expect(JSON.stringify(found)).not.toContain('hunter2');
  });

  it('places what follows any valid document', () => {
    fc.assert(
      fc.property(awkwardCredentials, (json) => {
        expect(parseCredentials(`${json}\n x`).diagnostics[0].position).toEqual({ line: 2, column: 2 });
      }),
      { seed: 1 },
    );
  });

  it("loads from the variable, a file, or a kubelet's volume", () => {
    const root = fs.mkdtempSync(join(tmpdir(), 'bindings-'));
    onTestFinished(() => fs.rmSync(root, { recursive: true }));
    fs.mkdirSync(join(root, 'orders-db/..2026'), { recursive: true });
    for (const [path, content] of Object.entries(write(services, 'tree'))) {
      fs.writeFileSync(join(root, path.replace('/', '/..2026/')), content);
      fs.symlinkSync(path.replace('orders-db', '..2026'), join(root, path));
    }
    const file = join(root, '.env');
    fs.writeFileSync(file, write(services, 'dotenv'));
    for (const env of [{ VCAP_SERVICES: text }, { SERVICE_BINDING_ROOT: root }, {}])
      expect(unwrap(loadServices(env, fs, { fallback: file }))).toEqual(services);
    for (const env of [{}, { SERVICE_BINDING_ROOT: join(root, 'none') }])
      expect(findings(loadServices(env, fs))).toEqual(['error services-missing']);
  });
});

describe('a query', () => {
  it.each([['orders-db'], [/^orders/g], [{ plan: 'small', tag: /sq/ }], [{ instanceName: 'orders-db' }]])(
    'finds by %o',
    (query) => {
      for (let time = 0; time < 2; time++) expect(unwrap(findService(services, query))).toBe(services[0]);
    },
  );

  it.each([
    [undefined],
    [null],
    [7],
    [['orders-db']],
    [{ name: undefined }],
    [{ name: undefined, tag: 'sql' }],
    [{ tags: 'x' }],
    [{ name: null }],
  ])('refuses %o', (query) => {
    expect(findings(findService(services, query))).toEqual(['error query-invalid']);
  });

  it('does not give the only service for another name', () => {
    expect(findings(findService(services, 'billing-db'))).toEqual(['error service-not-found']);
    expect(() => filterServices(services, { nmae: 'x' })).toThrow(TypeError);
  });
});

describe('writing', () => {
  const word = fc.constantFrom(
    'db',
    'DB',
    'db-2',
    ' my db ',
    '',
    '..',
    "it's $HOME",
    'user-provided',
    'postgres',
    '\ud800',
  );
  const entry = fc.record(
    {
      name: word,
      label: word,
      plan: word,
      instance_name: word,
      provider: word,
      tags: fc.array(word),
      extra: word,
    },
    { requiredKeys: ['name', 'label'] },
  );
  const credentials = fc.oneof(
    awkwardCredentials,
    fc
      .dictionary(fc.constantFrom('name', 'tags', 'label', 'type', 'service-name', '.metadata', 'a/b'), word)
      .map((value) => JSON.stringify(value)),
  );
  const variable = fc
    .array(fc.tuple(entry, credentials), { minLength: 1, maxLength: 4 })
    .map(
      (all) =>
        `{${all.map(([fields, json]) => `${JSON.stringify(fields.label)}:[${JSON.stringify(fields).slice(0, -1)},"credentials":${json}}]`)}}`,
    );
  const comparable = (list) =>
    list
      .map(
        ({ credentialsJson, credentials: _, ...rest }) =>
          JSON.stringify(rest) + unwrap(parseCredentials(credentialsJson, { encoding: 'sorted' })),
      )
      .sort();

  it.each(['vcap', 'default-env', 'dotenv', 'tree', 'secrets'])(
    'gets every field and digit back from %s',
    (to) => {
      const property = fc.property(variable, (json) => {
        const given = unwrap(parseServices(json));
        expect(comparable(unwrap(parseServices(write(given, to))))).toEqual(comparable(given));
      });
      fc.assert(property, { seed: 1, numRuns: 200 });
    },
  );

  it('gives valid, unique names, a type and ServiceBindings', () => {
    const workload = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' };
    const objects = write(servicesWith({ name: 'My_DB' }, { name: 'my-db' }), 'secrets', {
      workload,
      types: { db: 'mysql' },
    });
    expect(objects.map(({ metadata, type, spec }) => [metadata.name, type ?? spec.service.name])).toEqual([
      ['my-db-2', 'servicebinding.io/mysql'],
      ['my-db', 'servicebinding.io/mysql'],
      ['shop-my-db-2', 'my-db-2'],
      ['shop-my-db', 'my-db'],
    ]);
    expect(write(services, 'tree')['orders-db/type']).toBe('postgresql');
  });

  it('warns of nothing ordinary, and of each loss', () => {
    expect(convertServices(services, { to: 'secrets' }).diagnostics).toEqual([]);
    const odd = servicesWith({
      name: 'a',
      volume_mounts: [{}],
      credentials: { 'credhub-ref': '/c', port: 70_000, host: 'a:1,b:2', 'a b': 1 },
    });
    expect(findings(convertServices(odd, { to: 'tree' }))).toEqual([
      'warning credentials-unresolved 0 credentials credhub-ref',
      'warning entry-invalid 0 credentials port',
      'warning entry-invalid 0 credentials host',
      'warning key-renamed 0 credentials a b',
      'warning field-ignored 0',
    ]);
  });

  it('fakes every value, and keeps the shape', () => {
    const real = servicesWith({
      name: 'a',
      instance_guid: 'hunter2',
      syslog_drain_url: 'hunter2',
      x: 'hunter2',
      credentials: { uri: 'mysql://u:hunter2@h', p: 'hunter2://', n: [7, { b: true }, null] },
    });
    expect(fakeServices(real)[0].credentials).toEqual({
      uri: 'mysql://fake.example.com/fake',
      p: 'fake',
      n: [12_345, { b: false }, null],
    });
    expect(write(fakeServices(real), 'vcap')).not.toContain('hunter2');
  });

  it('reports a binding that CF leaves out', () => {
    const bindings = [makeBinding(), makeBinding({ bindingName: 'newer' })];
    expect(findings(buildVcapServices(bindings, { platform: 'cf' }))).toEqual(['warning binding-skipped 0']);
  });
});

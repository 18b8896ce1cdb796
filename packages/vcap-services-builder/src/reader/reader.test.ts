import { unwrap } from '@pureplane/core';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { findings } from '../../test/helpers.js';
import {
  buildBindingFiles,
  filterServices,
  findCredentials,
  findService,
  locateServices,
  parseServices,
  projectCredentials,
  redactServices,
} from '../index.js';
import { makeBinding, makeVcapServices } from '../testing/index.js';

const bindings = [
  makeBinding({ name: 'cache', credentials: { password: 'hunter2' }, tags: ['fast'] }),
  {
    ...makeBinding({ name: 'db', offering: 'postgres', credentials: { uri: 'u' }, tags: ['sql'] }),
    syslogDrainUrl: 'https://hunter2@example.com',
  },
];
const services = unwrap(parseServices(makeVcapServices(bindings)));
const under = (name, entries) =>
  Object.fromEntries(Object.entries(entries).map(([key, text]) => [`${name}/${key}`, text]));

describe('parseServices', () => {
  it('reads the same from the variable, the file and the tree', () => {
    const filesOf = (feature) => unwrap(buildBindingFiles(bindings, { feature })).files;
    expect(unwrap(parseServices(filesOf('file-based-vcap-services')))).toEqual(services);
    const tree = filesOf('service-binding-k8s');
    const hyphenated = new Map(
      Object.entries(tree).map(([path, text]) => [path.replaceAll('_', '-'), Buffer.from(text)]),
    );
    for (const files of [tree, hyphenated]) {
      expect(unwrap(parseServices(files))).toEqual(
        services.map((service) => ({ ...service, provider: service.label })),
      );
    }
  });

  it('reads files as strings, unless a descriptor gives their types', () => {
    const read = (descriptor) =>
      unwrap(
        parseServices(under('db', unwrap(projectCredentials('{"n":1.0,"s":"1"}', { descriptor })).entries)),
      );
    expect(read(false)[0].credentials).toEqual({ n: '1.0', s: '1', type: 'user-provided' });
    expect(read(true)[0].credentialsJson).toBe('{"n":1.0,"s":"1"}');
  });

  it("skips the kubelet's directories, and says what else it skips", () => {
    const result = parseServices({
      'db/type': 'x',
      'db/..data/type': 'x',
      'db/store': Uint8Array.of(255),
      'other/a': 'b',
      loose: '',
    });
    expect(result.value).toMatchObject([{ name: 'db', credentials: { type: 'x' } }]);
    expect(findings(result)).toEqual([
      'warning value-not-text db/store',
      'warning binding-skipped loose',
      'warning binding-skipped other',
    ]);
  });

  it('takes old and odd entries', () => {
    const result = parseServices(
      '\ufeff{"nfs":[{"name":"a","credentials":null,"new":1},{"name":"b","credentials":{"id":9007199254740993}}]}',
    );
    expect(result.value).toMatchObject([
      { label: 'nfs', tags: [], credentials: {} },
      { credentialsJson: '{"id":9007199254740993}' },
    ]);
    expect(findings(result)).toEqual(['warning number-rounded nfs 1 credentials']);
  });

  it.each(['{"a":"hunter2', '[]', '{"db":{"password":"hunter2"}}', '{"db":["hunter2"]}'])(
    'refuses %s without quoting it',
    (text) => {
      const result = parseServices(text);
      expect(result).toMatchObject({ ok: false, diagnostics: [{ code: 'services-invalid' }] });
      expect(JSON.stringify(result)).not.toContain('hunter2');
    },
  );
});

describe('looking up', () => {
  it.each([{ name: 'db' }, { label: 'postgres' }, { tag: 'sql' }, { name: 'db', tag: 'sql' }])(
    'finds by %j',
    (query) => {
      expect(unwrap(findService(services, query))).toBe(services[1]);
    },
  );

  it('keeps duplicates visible', () => {
    const twice = unwrap(
      parseServices(makeVcapServices([makeBinding(), makeBinding({ name: 'x', bindingName: 'db' })])),
    );
    expect(filterServices(twice, { name: 'db' })).toHaveLength(2);
    expect(findings(findService(twice, { name: 'db' }))).toEqual(['error service-ambiguous']);
    expect(findings(findService(twice, { name: 'db', tag: 'sql' }))).toEqual(['error service-not-found']);
  });

  it("types credentials with a schema, and holds back the schema's messages", () => {
    expect(
      unwrap(findCredentials(services, { name: 'db' }, z.object({ uri: z.string().toUpperCase() }))),
    ).toEqual({ uri: 'U' });
    const result = findCredentials(
      services,
      { name: 'cache' },
      z.object({ password: z.number({ error: ({ input }) => `got ${input}` }) }),
    );
    expect(findings(result)).toEqual(['error credentials-mismatch credentials password']);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  it('redacts for logs', () => {
    expect(redactServices(services)[0]).toMatchObject({
      name: 'cache',
      credentials: { password: '[redacted]' },
    });
    expect(JSON.stringify(redactServices(services))).not.toContain('hunter2');
  });

  it('prefers JSON to the tree', () => {
    const env = { SERVICE_BINDING_ROOT: '/b' };
    expect(
      [{}, env, { ...env, VCAP_SERVICES: '{}' }, { ...env, VCAP_SERVICES_FILE_PATH: '/f' }].map(
        locateServices,
      ),
    ).toEqual([
      undefined,
      { kind: 'tree', path: '/b' },
      { kind: 'variable', text: '{}' },
      { kind: 'file', path: '/f' },
    ]);
  });
});

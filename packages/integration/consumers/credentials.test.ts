import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { unwrap } from '@pureplane/core';
import { makeMigratedInstance } from '@pureplane/credentials-migrate/testing';
import {
  buildBindingFiles,
  convertServices,
  parseServices,
  projectCredentials,
} from '@pureplane/vcap-services-builder';
import { makeBinding, makeVcapServices } from '@pureplane/vcap-services-builder/testing';
import cfenv from 'cfenv';
import serviceBindings from 'kube-service-bindings';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';

afterEach(() => vi.unstubAllEnvs());

function appEnv(text) {
  vi.stubEnv('VCAP_APPLICATION', '{"name":"app","uris":["app.example.com"]}');
  vi.stubEnv('PORT', '8080');
  vi.stubEnv('VCAP_SERVICES', text);
  return cfenv.getAppEnv();
}

function mount(files) {
  const root = mkdtempSync(join(tmpdir(), 'bindings-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  vi.stubEnv('SERVICE_BINDING_ROOT', root);
  return root;
}

describe('cfenv', () => {
  it.each(['korifi', 'cf'])('reads nested credentials and named bindings on %s', (platform) => {
    const credentials = { uri: 'https://db.example.com/?a=1&b=2', c: { d: ['e', 1] }, type: 'mine' };
    const bindings = [
      makeBinding({ credentials }),
      makeBinding({ name: 'mq', bindingName: 'queue', offering: 'rabbit', credentials: 'null' }),
    ];
    const env = appEnv(makeVcapServices(bindings, { platform }));
    expect(env.getServiceCreds('db')).toEqual(credentials);
    expect(env.getServiceURL('db')).toBe(credentials.uri);
    expect(env.getService('queue')).toMatchObject({ label: 'rabbit', instance_name: 'mq', credentials: {} });
  });

  it('reads the variable of a migrated app', () => {
    const credentials = { type: 'mysql', password: '<é&>' };
    const { data } = makeMigratedInstance({ credentials, phase: 'cleanup' }).find(
      ({ metadata }) => metadata.name === 'app-1-vcap-services',
    );
    expect(appEnv(Buffer.from(data.VCAP_SERVICES, 'base64').toString()).getServiceCreds('db')).toEqual(
      credentials,
    );
  });
});

describe('kube-service-bindings', () => {
  const credentials = {
    host: 'db.example.com',
    port: 5432,
    username: 'app',
    password: 'not-a-secret',
    database: 'shop',
  };
  const options = {
    host: 'db.example.com',
    port: '5432',
    user: 'app',
    password: 'not-a-secret',
    database: 'shop',
  };

  it('reads a projection, laid out as the kubelet does', () => {
    const { entries } = unwrap(projectCredentials({ ...credentials, type: 'postgresql' }));
    const root = mount(
      Object.fromEntries(Object.entries(entries).map(([key, text]) => [`db/..2024_05_01/${key}`, text])),
    );
    symlinkSync('..2024_05_01', join(root, 'db/..data'));
    for (const key of Object.keys(entries)) symlinkSync(`..data/${key}`, join(root, 'db', key));
    expect(serviceBindings.getBinding('POSTGRESQL', 'pg')).toMatchObject(options);
  });

  it('reads a converted offering by its well-known type', () => {
    const services = unwrap(
      parseServices(
        makeVcapServices([makeBinding({ name: 'Orders DB', offering: 'elephantsql', credentials })]),
      ),
    );
    mount(unwrap(convertServices(services, { to: 'tree' })).files);
    expect(serviceBindings.getBinding('POSTGRESQL', 'pg')).toMatchObject(options);
  });

  it("reads CF's tree", () => {
    mount(
      unwrap(
        buildBindingFiles([makeBinding({ offering: 'postgresql', credentials })], {
          feature: 'service-binding-k8s',
        }),
      ).files,
    );
    expect(serviceBindings.getBinding('POSTGRESQL', 'pg')).toMatchObject(options);
  });
});

it('gives cfenv the same credentials through a .env file that Node or a shell has read', () => {
  const credentials = { password: `it's $HOME \`a\` "#" \\n\n` };
  const { text } = unwrap(
    convertServices(unwrap(parseServices(makeVcapServices({ db: credentials }))), { to: 'dotenv' }),
  );
  const file = join(mount({ '.env': text }), '.env');
  const values = [
    execFileSync(process.execPath, [`--env-file=${file}`, '-p', 'process.env.VCAP_SERVICES']),
    execFileSync('sh', ['-c', '. "$0"; printf %s "$VCAP_SERVICES"', file]),
  ];
  for (const value of values) expect(appEnv(String(value)).getServiceCreds('db')).toEqual(credentials);
});

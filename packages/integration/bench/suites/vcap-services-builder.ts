import { unwrap } from '@pureplane/core';
import { makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import {
  type Binding,
  buildBindingFiles,
  buildVcapServices,
  collectBindings,
  convertServices,
  parseCredentials,
  parseInstanceUpdate,
  parseServices,
  projectCredentials,
} from '@pureplane/vcap-services-builder';
import { makeBinding } from '@pureplane/vcap-services-builder/testing';
import { againstJsonCost, growth, type Suite } from '../measure.js';

function makeBindings(count: number, form: 'text' | 'values'): Binding[] {
  return Array.from({ length: count }, (_, index) => {
    const host = `db-${index}.example.com`;
    const credentials = {
      uri: `postgres://app:not-a-secret-${index}@${host}:5432/orders?sslmode=require&connect_timeout=5`,
      host,
      port: 5432,
      username: 'app',
      password: `not-a-secret-${index}`,
      replicas: [`a.${host}`, `b.${host}`],
      tls: {
        verify: true,
        ca: `-----BEGIN CERTIFICATE-----\n${`${'A'.repeat(64)}\n`.repeat(index % 5 === 0 ? 18 : 0)}`,
      },
    };
    return makeBinding({
      name: `db-${index}`,
      tags: ['sql', 'production'],
      credentials: form === 'text' ? JSON.stringify(credentials) : credentials,
      ...(index % 2 === 0 && { offering: `postgres-${index % 3}` }),
    });
  });
}

/** No app has 10,000 bindings, so that takes more than the default limits. */
const limits = { maxDocumentBytes: 32 * 1024 * 1024, maxDocumentValues: 1_000_000 };
const UNBOUNDED = { platform: 'cf', maxBytes: Number.POSITIVE_INFINITY, limits } as const;

function makeDocument(keys: number): string {
  return JSON.stringify(
    Object.fromEntries(Array.from({ length: keys }, (_, index) => [`key-${index}`, { index }])),
  );
}

/** Each builds the input for a number of bindings, files, objects or keys, and returns the work. */
const GROWING: Record<string, (count: number) => () => unknown> = {
  buildVcapServices(count) {
    const bindings = makeBindings(count, 'text');
    return () => unwrap(buildVcapServices(bindings, UNBOUNDED));
  },
  'buildBindingFiles, by keys'(count) {
    const bindings = [makeBinding({ credentials: makeDocument(count) })];
    return () => unwrap(buildBindingFiles(bindings, { feature: 'service-binding-k8s' }));
  },
  'parseServices, variable'(count) {
    const { text } = unwrap(buildVcapServices(makeBindings(count, 'text'), UNBOUNDED));
    return () => unwrap(parseServices(text, { limits }));
  },
  'parseServices, tree'(count) {
    const files = new Map<string, string>();
    for (let index = 0; index < count; index++)
      for (const key of ['type', 'host', 'password']) files.set(`db-${index}/${key}`, `${key}-${index}`);
    return () => unwrap(parseServices(files));
  },
  'convertServices, to Secrets'(count) {
    const { text } = unwrap(buildVcapServices(makeBindings(count, 'text'), UNBOUNDED));
    const services = unwrap(parseServices(text, { limits }));
    return () => unwrap(convertServices(services, { to: 'secrets', limits }));
  },
  collectBindings(count) {
    const objects = Array.from({ length: count / 6 }, (_, index) =>
      makeLegacyInstance({ name: `db-${index}` }),
    ).flat();
    return () => unwrap(collectBindings(objects, { namespace: 'space-1', app: 'app-1' }));
  },
  'parseCredentials, by keys'(count) {
    const text = makeDocument(count);
    return () => unwrap(parseCredentials(text, { encoding: 'korifi' }));
  },
  'projectCredentials, by keys'(count) {
    const text = makeDocument(count);
    return () => unwrap(projectCredentials(text));
  },
  'parseInstanceUpdate, by keys'(count) {
    const body = `{"credentials":${makeDocument(count)}}`;
    return () => unwrap(parseInstanceUpdate(body));
  },
};

export const suite: Suite = async () => {
  const rows = [];
  for (const platform of ['korifi', 'cf'] as const) {
    for (const form of ['text', 'values'] as const) {
      const work = `build VCAP_SERVICES, 50 bindings (${platform}, credentials as ${form})`;
      rows.push(
        await againstJsonCost(work, 3, makeBindings(50, form), (bindings) =>
          unwrap(buildVcapServices(bindings, { platform })),
        ),
      );
    }
  }
  const services = unwrap(parseServices(unwrap(buildVcapServices(makeBindings(50, 'text'), UNBOUNDED)).text));
  for (const to of ['vcap', 'default-env', 'dotenv', 'tree', 'secrets'] as const) {
    rows.push(
      await againstJsonCost(`convert 50 services to ${to}`, 4, services, (given) =>
        unwrap(convertServices(given, { to })),
      ),
    );
  }
  for (const [work, prepare] of Object.entries(GROWING)) rows.push(...(await growth(work, prepare)));
  return rows;
};

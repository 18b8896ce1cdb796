import { unwrap } from '@pureplane/core';
import { makeLegacyInstance } from '@pureplane/credentials-migrate/testing';
import {
  type Binding,
  buildVcapServices,
  collectBindings,
  parseServices,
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
  const reading = await growth('parseServices', (count) => {
    const { text } = unwrap(
      buildVcapServices(makeBindings(count, 'text'), { platform: 'cf', maxBytes: Number.POSITIVE_INFINITY }),
    );
    return () => unwrap(parseServices(text));
  });
  const collecting = await growth('collectBindings', (count) => {
    const objects = Array.from({ length: count / 6 }, (_, index) =>
      makeLegacyInstance({ name: `db-${index}` }),
    ).flat();
    return () => unwrap(collectBindings(objects, { namespace: 'space-1', app: 'app-1' }));
  });
  return [...rows, ...reading, ...collecting];
};

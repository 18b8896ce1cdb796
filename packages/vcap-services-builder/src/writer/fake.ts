import type { JsonObject, JsonValue } from '@pureplane/core';
import { getOwn } from '@pureplane/core/internal';
import { isJsonObject, type Service } from '../reader/service.js';

const pem = (kind: string): string => `-----BEGIN ${kind}-----\nZmFrZQ==\n-----END ${kind}-----\n`;
/** Only these schemes are kept: a password may look like any other. */
const SCHEME =
  /^(?:jdbc:)?(?:https?|postgres(?:ql)?|mysql2?|mariadb|rediss?|amqps?|mongodb(?:\+srv)?|sqlserver|sap|smtps?|syslog(?:-tls)?|s3|wss?):\/\//;
const BY_KEY: Readonly<Record<string, string>> = {
  host: 'fake.example.com',
  hostname: 'fake.example.com',
  uri: 'fake://fake.example.com',
};

/**
 * Makes a fixture of real services. The keys, the nesting and the JSON types stay, as do the names, labels, tags
 * and plans by which an app finds a service. Every credential, guid and drain URL is replaced. Of a string
 * only its kind shows: digits, a PEM block, or a URL with a common scheme.
 *
 * @example
 * convertServices(fakeServices(services), { to: 'default-env' });
 */
export function fakeServices(services: readonly Service[]): Service[] {
  return services.map((service, index) => {
    const guid = (real: string | null, kind: number): string | null =>
      real && `0000000${kind}-0000-4000-8000-${String(index + 1).padStart(12, '0')}`;
    const credentials = fakeObject(service.credentials);
    return {
      ...service,
      tags: [...service.tags],
      instanceGuid: guid(service.instanceGuid, 1),
      bindingGuid: guid(service.bindingGuid, 2),
      credentials,
      credentialsJson: JSON.stringify(credentials),
      syslogDrainUrl: service.syslogDrainUrl && 'syslog://fake.example.com',
      volumeMounts: service.volumeMounts.map(fakeObject),
      ...(service.otherFields && { otherFields: fakeObject(service.otherFields) }),
    };
  });
}

function fakeObject(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, fake(value, key)]));
}

function fake(value: JsonValue, key: string): JsonValue {
  if (typeof value === 'number') return Number.isInteger(value) ? 12_345 : 1.5;
  if (typeof value === 'boolean') return false;
  if (Array.isArray(value)) return value.map((item) => fake(item, key));
  if (typeof value !== 'string') return isJsonObject(value) ? fakeObject(value) : null;
  const scheme = SCHEME.exec(value)?.[0];
  if (scheme) return `${scheme}fake.example.com/fake`;
  if (value.startsWith('-----BEGIN '))
    return pem(value.includes('PRIVATE KEY-----') ? 'PRIVATE KEY' : 'CERTIFICATE');
  return /^\d+$/.test(value) ? '12345' : (getOwn(BY_KEY, key) ?? 'fake');
}

import { getOwn } from '@pureplane/core/internal';
import { USER_PROVIDED } from '../platform.js';
import type { Entry } from './entry.js';

/** The `type` by which servicebinding.io's client libraries know the commonest Cloud Foundry offerings. */
export const DEFAULT_BINDING_TYPES: Readonly<Record<string, string>> = /* @__PURE__ */ Object.freeze({
  cleardb: 'mysql',
  cloudamqp: 'rabbitmq',
  elephantsql: 'postgresql',
  mlab: 'mongodb',
  mongolab: 'mongodb',
  'p-mysql': 'mysql',
  'p-rabbitmq': 'rabbitmq',
  'p-redis': 'redis',
  'p.mysql': 'mysql',
  'p.rabbitmq': 'rabbitmq',
  'p.redis': 'redis',
  postgres: 'postgresql',
  'postgresql-db': 'postgresql',
  'redis-cache': 'redis',
  rediscloud: 'redis',
});

/** The entries whose meaning the specification fixes: what each must be, and the test of that. */
const RULES: Readonly<Record<string, readonly [expected: string, pattern: RegExp]>> = {
  host: ['one host name or IP address', /^(?:[\w.-]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)$/i],
  port: ['a port number', /^[1-9]\d{0,4}$/],
  uri: ['a URI', /^[a-z][a-z0-9+.-]*:[\w\-.~:/?#[\]@!$&'()*+,;=%]*$/i],
  certificates: ['PEM certificates', /-----BEGIN CERTIFICATE-----\r?\n/],
  'private-key': ['a PEM private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\r?\n/],
};

/** What a well-known entry must be, if it is not that. */
export function findBrokenRule(key: string, content: string, isText: boolean): string | undefined {
  if (key === 'username' || key === 'password') return isText ? undefined : 'a string';
  const [expected, pattern] = getOwn(RULES, key) ?? [];
  return pattern?.test(content) && !(key === 'port' && Number(content) > 65_535) ? undefined : expected;
}

/** A binding's type: the caller's for its label, else a user-provided service's own, else the usual one. */
export function typeOf(
  { label }: Entry,
  ownType: string | undefined,
  types: Readonly<Record<string, string>>,
): string {
  return (
    getOwn(types, label) ??
    ((label === USER_PROVIDED && ownType) ||
      getOwn(DEFAULT_BINDING_TYPES, label) ||
      label.trim() ||
      USER_PROVIDED)
  );
}

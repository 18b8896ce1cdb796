import { type MigrateApiRuleOptions, parseApiRule } from '@pureplane/apirule-convert';
import { formatDiagnostic, formatPath } from '@pureplane/core';
import { parseDocuments } from '@pureplane/core/manifests';
import type { Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';

type Check = readonly [expected: string, holds: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === 'string';
const isMap = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const mapOf = (holds: Check[1]) => (value: unknown) => isMap(value) && Object.values(value).every(holds);
const oneOf = (...values: unknown[]): Check => [values.join(' or '), (value) => values.includes(value)];
const [TEXT, FLAG]: Check[] = [['a text', isText], oneOf(true, false)];

/** One issuer for all key sets is left to the flag: in a file it would outlive the key set that it was meant for. */
const OPTIONS: Record<
  Exclude<keyof MigrateApiRuleOptions, 'issuer' | 'objects' | 'limits'>,
  Check | undefined
> = {
  issuers: ['a map from the URI of each key set to its issuer', mapOf(isText)],
  jwksUri: TEXT,
  jwtHandler: oneOf('ory', 'istio'),
  authorizer: TEXT,
  authorizerChecksClaims: FLAG,
  dropMutators: FLAG,
  keepCors: FLAG,
  overlaps: oneOf('specific', 'protected'),
  exactRuleOrder: FLAG,
  gateway: TEXT,
  host: TEXT,
  paths: ['a map from a path to its templates', mapOf((templates) => [templates].flat().every(isText))],
  access: ['a map from a rule’s index to its noAuth, jwt or extAuth', mapOf(isMap)],
};

/** The library trusts its options to have their types, so this tries the JSON out in a rule. */
export function checkAccess(access: object, source: string): object {
  const { diagnostics } = parseApiRule({
    apiVersion: 'gateway.kyma-project.io/v2',
    kind: 'APIRule',
    spec: { rules: [{ ...access, path: '/', methods: ['GET'] }] },
  });
  const fault = diagnostics.find(({ path }) => path[1] === 'rules');
  if (fault)
    throw new UsageError(`${source} ${formatPath(fault.path.slice(3)) || 'is invalid'}: ${fault.message}`);
  return access;
}

/** Reads the file of `--options`. Nothing is migrated with options that are in doubt. */
export async function readOptionsFile(
  { files }: Invocation,
  path: string,
): Promise<Record<string, MigrateApiRuleOptions>> {
  const bytes = await files.read(path);
  const read = parseDocuments(bytes ?? '');
  const [fault] = read.diagnostics;
  if (fault) throw new UsageError(`${path}: ${formatDiagnostic(fault).split('\n')[0]}`);
  const [all, ...more] = read.ok ? read.value : [];
  if (!isMap(all) || !Object.values(all).every(isMap) || more.length > 0)
    throw new UsageError(`${path} must be one map from NAMESPACE/NAME to that APIRule’s options.`);
  const entries = Object.entries(all).map(([name, options]) => {
    for (const [key, value] of Object.entries(Object(options))) {
      const [expected, holds] = Object.entries(OPTIONS).find(([known]) => known === key)?.[1] ?? [];
      if (!holds)
        throw new UsageError(
          `${path}: ${name} has ${key}, and the options are ${Object.keys(OPTIONS).join(', ')}.`,
        );
      if (!holds(value)) throw new UsageError(`${path}: ${key} of ${name} must be ${expected}.`);
      if (key === 'access')
        for (const access of Object.values<object>(Object(value)))
          checkAccess(access, `${path}: access of ${name}`);
    }
    return [name, options];
  });
  return Object.fromEntries(entries);
}

import { DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { DEFAULT_AUTHZ_LIMITS } from '@pureplane/authz-audit-chain';
import { DEFAULT_MANIFEST_LIMITS } from '@pureplane/core/manifests';
import { DEFAULT_MIGRATION_LIMITS } from '@pureplane/credentials-migrate';
import { DEFAULT_SIMULATION_LIMITS } from '@pureplane/jwt-istio-translate/simulate';
import { UsageError } from './exit-codes.js';

const DEFAULTS = {
  ...DEFAULT_MANIFEST_LIMITS,
  ...DEFAULT_APIRULE_LIMITS,
  ...DEFAULT_SIMULATION_LIMITS,
  ...DEFAULT_AUTHZ_LIMITS,
  ...DEFAULT_MIGRATION_LIMITS,
};

/** Overrides of any package's limits. */
export type Limits = Partial<typeof DEFAULTS>;

/** Reads the values of `--limit`. This module loads every package, so it is imported only when there are some. */
export function readLimits(given: readonly [string, string][]): Limits {
  const entries = given.map(([name, value]) => {
    if (Object.hasOwn(DEFAULTS, name) && /^\d+$/.test(value)) return [name, Number(value)];
    throw new UsageError(`--limit takes a whole number for one of ${Object.keys(DEFAULTS).join(', ')}.`);
  });
  return Object.fromEntries(entries);
}

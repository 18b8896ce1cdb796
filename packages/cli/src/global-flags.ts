import { DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { DEFAULT_AUTHZ_LIMITS } from '@pureplane/authz-audit-chain';
import { DEFAULT_MANIFEST_LIMITS } from '@pureplane/core/manifests';
import { DEFAULT_MIGRATION_LIMITS } from '@pureplane/credentials-migrate';
import { DEFAULT_SIMULATION_LIMITS } from '@pureplane/jwt-istio-translate/simulate';
import { UsageError } from './exit-codes.js';
import { type Flag, pairs, refine, toggle } from './flags.js';

const DEFAULTS = {
  ...DEFAULT_MANIFEST_LIMITS,
  ...DEFAULT_APIRULE_LIMITS,
  ...DEFAULT_SIMULATION_LIMITS,
  ...DEFAULT_AUTHZ_LIMITS,
  ...DEFAULT_MIGRATION_LIMITS,
};

/** Overrides of any package's limits. */
export type Limits = Partial<typeof DEFAULTS>;

function readLimits(given: [string, string][]): Limits {
  const entries = given.map(([name, value]) => {
    if (Object.hasOwn(DEFAULTS, name) && /^\d+$/.test(value)) return [name, Number(value)];
    throw new UsageError(`--limit takes a whole number for one of ${Object.keys(DEFAULTS).join(', ')}.`);
  });
  return Object.fromEntries(entries);
}

/** The flags of every command. */
export const GLOBAL_FLAGS = {
  json: toggle('json', 'Write the result as JSON, and diagnostics as JSON Lines.'),
  quiet: { ...toggle('quiet', 'Report errors only.'), short: 'q' },
  strict: toggle('strict', 'Exit with 1 on a warning too.'),
  limits: refine(
    pairs('limit', 'NAME=NUMBER', 'Change a bound on input, such as maxInputBytes.'),
    readLimits,
  ),
  help: { ...toggle('help', 'Show this text.'), short: 'h' },
} satisfies Record<string, Flag>;

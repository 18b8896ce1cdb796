import {
  type Diagnostic,
  type FieldPath,
  hasErrors,
  type ObjectMeta,
  type Result,
  refOf,
  unwrap,
} from '@pureplane/core';
import {
  checkOptions,
  conclude,
  createReporter,
  fail,
  limitExceeded,
  resolveLimits,
  valueAt,
} from '@pureplane/core/internal';
import { readCluster } from '../cluster/cluster.js';
import type { ApiRuleCode } from '../codes.js';
import { toVersion } from '../conversion/route.js';
import { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS, findRuleLimitFault } from '../limits.js';
import {
  MIGRATION_STEP_ANNOTATION,
  ORIGINAL_VERSION_ANNOTATION,
  SAVED_FIELDS_ANNOTATION,
  V1BETA1_SPEC_ANNOTATION,
  V2ALPHA1_RULES_ANNOTATION,
} from '../schema/names.js';
import { parseApiRule } from '../schema/parse.js';
import { readApiRule, warnOfUnknownFields } from '../schema/read.js';
import { normalize } from '../schema/read-field.js';
import type { ApiRule, SpecV2, ValidApiRule } from '../schema/types.js';
import { SPEC_V1BETA1 } from '../schema/v1beta1.js';
import { assemble, isV2Family, originalVersionOf, versionOf } from '../schema/versions.js';
import { checkApiRule } from '../validation/check.js';
import { inferJwtHandler } from './jwt-handler.js';
import type { MigrateApiRuleOptions, Migration } from './options.js';
import { MIGRATE_OPTIONS } from './options.js';
import { migrateRule } from './sources.js';
import { migrateRules, migrateSettings } from './spec.js';

const CONTROLLER_FINALIZER = 'gateway.kyma-project.io/subresources';
const BOOKKEEPING = [
  ORIGINAL_VERSION_ANNOTATION,
  V1BETA1_SPEC_ANNOTATION,
  V2ALPHA1_RULES_ANNOTATION,
  SAVED_FIELDS_ANNOTATION,
  MIGRATION_STEP_ANNOTATION,
  'kubectl.kubernetes.io/last-applied-configuration',
];

/** A v2 spec, and for each of its rules the index of the rule that it comes from. */
interface Draft {
  spec: SpecV2;
  origins: readonly number[];
}

/**
 * Rewrites a v1beta1 or v1beta2 APIRule as a native v2 manifest, fit to commit, that passes `parseApiRule` and
 * `validateApiRule`. It never opens a path that was protected: where it cannot be sure, it fails, and the hint
 * names the option that settles it. Every other change of behaviour is a warning.
 *
 * @example
 * const result = migrateApiRule(manifest, { issuer: 'https://login.example.com' });
 * if (result.ok) console.log(stringifyManifests([result.value]));
 */
export function migrateApiRule(
  input: unknown,
  options: MigrateApiRuleOptions = {},
): Result<ValidApiRule<'v2'>, ApiRuleCode> {
  checkOptions(options, MIGRATE_OPTIONS);
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const read = readApiRule(input, limits);
  if (!read.ok) return read;
  const apiRule = read.value;
  const diagnostics: Diagnostic<ApiRuleCode>[] = [];
  const report = createReporter(diagnostics, refOf(apiRule));
  warnOfUnknownFields({ version: versionOf(apiRule), spec: valueAt(input, ['spec']) }, report.warning);
  const native = isV2Family(originalVersionOf(apiRule)) ? toVersion(apiRule, 'v2', limits).spec : undefined;
  if (native)
    report.info('migration-not-needed', [], 'The APIRule is enforced as v2 already, so it is only cleaned.');
  const draft = native ? { spec: native, origins: [] } : draftSpec(apiRule, options, limits, diagnostics);
  if (draft === undefined || hasErrors(diagnostics)) return fail(diagnostics);
  const migrated = assemble('v2', cleanMetadata(apiRule.metadata), draft.spec);
  const parsed = parseApiRule(migrated, { limits });
  const checked = parsed.ok ? checkApiRule(parsed.value, unwrap(readCluster([])), { limits }) : [];
  for (const { code, severity, path, message, hint } of [...parsed.diagnostics, ...checked]) {
    if (severity !== 'info')
      report[severity](code, pathInSource(path, draft), `In the migrated APIRule: ${message}`, hint);
  }
  // The parsed copy shares nothing between its rules, or with the options.
  return parsed.ok && parsed.value.apiVersion === migrated.apiVersion
    ? conclude({ ...migrated, spec: { ...draft.spec, ...parsed.value.spec } }, diagnostics)
    : fail(diagnostics);
}

function draftSpec(
  apiRule: ApiRule,
  options: MigrateApiRuleOptions,
  limits: ApiRuleLimits,
  diagnostics: Diagnostic<ApiRuleCode>[],
): Draft | undefined {
  const legacy = toVersion(apiRule, 'v1beta1', limits);
  const tooLarge = findRuleLimitFault(legacy, limits);
  if (tooLarge) {
    diagnostics.push(tooLarge);
    return undefined;
  }
  const spec = normalize(SPEC_V1BETA1, legacy.spec ?? {});
  const { rules = [] } = spec;
  const jwtHandler =
    originalVersionOf(apiRule) === 'v1beta2' ? 'istio' : (options.jwtHandler ?? inferJwtHandler(rules));
  const migration: Migration = { options, jwtHandler, report: createReporter(diagnostics, refOf(legacy)) };
  const settings = migrateSettings(spec, legacy.metadata.namespace || undefined, migration);
  const sources = rules.map((rule, index) => migrateRule(rule, index, migration));
  if (!sources.every((source) => source !== undefined)) return undefined;
  if (sources.reduce((count, { templates }) => count + templates.length, 0) > limits.maxRules) {
    diagnostics.push({
      ...limitExceeded('The number of migrated rules', 'maxRules', limits, ['spec', 'rules']),
      object: refOf(legacy),
    });
    return undefined;
  }
  const migrated = migrateRules(sources, migration);
  migration.report.info(
    'sidecar-required',
    [],
    'In v2 every exposed workload needs an Istio sidecar, and calls to it from inside the cluster are refused.',
    'Check with validateApiRule and the cluster’s objects, and allow in-cluster callers with an AuthorizationPolicy.',
  );
  return {
    spec: { ...settings, rules: migrated.map(([rule]) => rule) },
    origins: migrated.map(([, origin]) => origin),
  };
}

/** A rule may have moved or been split, so a finding about it names the rule that it comes from. */
function pathInSource(path: FieldPath, { origins }: Draft): FieldPath {
  const origin = path[1] === 'rules' && typeof path[2] === 'number' ? origins[path[2]] : undefined;
  return origin === undefined ? path : ['spec', 'rules', origin];
}

/** The metadata that a person writes, without what servers, controllers and kubectl add. */
function cleanMetadata({
  name,
  generateName,
  namespace,
  labels = {},
  annotations = {},
  finalizers = [],
  ownerReferences = [],
}: ObjectMeta): ObjectMeta {
  const written = Object.entries(annotations).filter(([key]) => !BOOKKEEPING.includes(key));
  const foreign = finalizers.filter((finalizer) => finalizer !== CONTROLLER_FINALIZER);
  return {
    ...(name ? { name } : generateName && { generateName }),
    ...(namespace && { namespace }),
    ...(Object.keys(labels).length > 0 && { labels }),
    ...(written.length > 0 && { annotations: Object.fromEntries(written) }),
    ...(foreign.length > 0 && { finalizers: foreign }),
    ...(ownerReferences.length > 0 && { ownerReferences }),
  };
}

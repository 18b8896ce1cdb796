import {
  type Diagnostic,
  type FieldPath,
  hasErrors,
  type ObjectMeta,
  type ObjectRef,
  refOf,
  unwrap,
} from '@pureplane/core';
import {
  abridge,
  capDiagnostics,
  checkOptions,
  createReporter,
  isKubernetesObject,
  limitExceeded,
  quote,
  type Reporter,
  resolveLimits,
  WorkBudget,
} from '@pureplane/core/internal';
import { readCluster } from '../cluster/cluster.js';
import type { ApiRuleCode } from '../codes.js';
import { toVersion } from '../conversion/route.js';
import { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS, findRuleLimitFault } from '../limits.js';
import { toGatewayReference } from '../model/gateway-name.js';
import {
  MIGRATION_STEP_ANNOTATION,
  ORIGINAL_VERSION_ANNOTATION,
  SAVED_FIELDS_ANNOTATION,
  V1BETA1_SPEC_ANNOTATION,
  V2ALPHA1_RULES_ANNOTATION,
} from '../schema/names.js';
import { parseWithin } from '../schema/parse.js';
import { findUnknownFields, readApiRule } from '../schema/read.js';
import { normalize } from '../schema/read-field.js';
import type { ApiRule, ApiRuleV2, SpecV2, ValidApiRule } from '../schema/types.js';
import { SPEC_V1BETA1 } from '../schema/v1beta1.js';
import { assemble, isV2Family, originalVersionOf } from '../schema/versions.js';
import { checkApiRule } from '../validation/check.js';
import { checkNeighbours } from '../validation/deployment.js';
import { inferJwtHandler, statedHandlerOf } from './jwt-handler.js';
import { linkNearRules } from './nearness.js';
import type { MigrateApiRuleOptions, Migration } from './options.js';
import { MIGRATE_OPTIONS } from './options.js';
import { migrateRule } from './sources.js';
import { migrateRules, migrateSettings } from './spec.js';
import { isV1alpha1, liftV1alpha1, pathInV1alpha1 } from './v1alpha1.js';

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
  oldRules: number;
  isNative?: boolean;
}

/** A `Result` that also says where each rule went. */
export type MigrationResult =
  | {
      ok: true;
      value: ValidApiRule<'v2'>;
      /** For each old rule, the indices of the new rules that it became: several if it was split, none if dropped. */
      ruleMap: number[][];
      diagnostics: Diagnostic<ApiRuleCode>[];
    }
  | { ok: false; diagnostics: Diagnostic<ApiRuleCode>[] };

/**
 * Rewrites an APIRule of v1alpha1, v1beta1 or v1beta2 as a native v2 manifest, fit to commit, that passes
 * `parseApiRule` and `validateApiRule`. It never opens a path that was protected: where it cannot be sure, it fails,
 * and the hint names the option that settles it. Every other change of behaviour is a warning.
 *
 * @example
 * const result = migrateApiRule(manifest, { issuer: 'https://login.example.com' });
 * if (result.ok) console.log(stringifyManifests([result.value]), result.ruleMap); // [[0, 1], [2]]
 */
export function migrateApiRule(input: unknown, options: MigrateApiRuleOptions = {}): MigrationResult {
  checkOptions(options, MIGRATE_OPTIONS);
  if (!isV1alpha1(input) || !isKubernetesObject(input)) return migrate(input, options);
  const [object, pruned]: [ObjectRef, Diagnostic<ApiRuleCode>[]] = [refOf(input), []];
  const result = migrate(liftV1alpha1(input, createReporter(pruned, object).warning), options);
  const placed = result.diagnostics.map((found) =>
    found.object?.kind === object.kind ? { ...found, object, path: pathInV1alpha1(found.path) } : found,
  );
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  return { ...result, diagnostics: [...capDiagnostics(pruned, limits), ...placed] };
}

function migrate(input: unknown, given: MigrateApiRuleOptions): MigrationResult {
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, given.limits);
  const [read, cluster] = [readApiRule(input, limits), readCluster(given.objects ?? [], false, limits)];
  const diagnostics: Diagnostic<ApiRuleCode>[] = [
    ...read.diagnostics,
    ...findUnknownFields(input),
    ...cluster.diagnostics,
  ];
  const refusal = () => ({ ok: false as const, diagnostics: abridge(diagnostics) });
  if (!read.ok || !cluster.ok) return refusal();
  const apiRule = read.value;
  const options = { ...given, jwtHandler: given.jwtHandler ?? statedHandlerOf(cluster.value) };
  const report = createReporter<ApiRuleCode>(diagnostics, refOf(apiRule));
  const draft = isV2Family(originalVersionOf(apiRule))
    ? mendNative(toVersion(apiRule, 'v2', limits), report)
    : draftSpec(apiRule, options, limits, diagnostics);
  if (draft === undefined || hasErrors(diagnostics)) return refusal();
  const migrated = assemble('v2', cleanMetadata(apiRule.metadata), draft.spec);
  // The parsed copy shares nothing between its rules, or with the options.
  const parsed = parseWithin(migrated, limits);
  const checked = parsed.ok ? checkApiRule(parsed.value, unwrap(readCluster([])), { limits }) : [];
  for (const { code, severity, path, message, hint } of [...parsed.diagnostics, ...checked]) {
    if (severity !== 'info')
      report[severity](code, pathInSource(path, draft), `In the migrated APIRule: ${message}`, hint);
  }
  if (!parsed.ok || parsed.value.apiVersion !== migrated.apiVersion || hasErrors(diagnostics))
    return refusal();
  checkNeighbours(parsed.value, cluster.value, options.jwtHandler, report.warning);
  const ruleMap = Array.from({ length: draft.oldRules }, (): number[] => []);
  for (const [index, origin] of draft.origins.entries()) ruleMap[origin]?.push(index);
  const value = { ...migrated, spec: { ...draft.spec, ...parsed.value.spec } };
  return { ok: true, value, ruleMap, diagnostics: abridge(diagnostics) };
}

/** People who change `apiVersion` by hand often leave the gateway in its old form, which v2 refuses. */
function mendNative({ metadata, spec }: ApiRuleV2, report: Reporter<ApiRuleCode>): Draft {
  const { gateway: written, rules = [] } = spec;
  const gateway = written && toGatewayReference(written, metadata.namespace ?? '');
  const kept = { origins: [...rules.keys()], oldRules: rules.length, isNative: true };
  if (!gateway || gateway === written) {
    report.info('migration-not-needed', [], 'The APIRule is enforced as v2 already, so it is only cleaned.');
    return { spec, ...kept };
  }
  report.info('gateway-renamed', ['spec', 'gateway'], `v2 writes this gateway as ${quote(gateway)}.`);
  return { spec: { ...spec, gateway }, ...kept };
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
  const budget = new WorkBudget(limits);
  const migration: Migration = {
    options,
    jwtHandler,
    budget,
    ruleCount: rules.length,
    report: createReporter(diagnostics, refOf(legacy)),
  };
  const refuse = (refusal: Diagnostic<ApiRuleCode>): undefined =>
    void diagnostics.push({ ...refusal, object: refOf(legacy) });
  const settings = migrateSettings(spec, legacy.metadata.namespace || undefined, migration);
  const sources = rules.map((rule, index) => migrateRule(rule, index, migration));
  const at = ['spec', 'rules'];
  if (budget.isExhausted) return refuse(budget.refusal('Rewriting the paths', at));
  if (!sources.every((source) => source !== undefined)) return undefined;
  if (sources.reduce((count, { templates }) => count + templates.length, 0) > limits.maxRules)
    return refuse(limitExceeded('The number of migrated rules', 'maxRules', limits, at));
  if (!linkNearRules(sources, budget)) return refuse(budget.refusal('Ordering the rules', at));
  const migrated = migrateRules(sources, migration);
  migration.report.info(
    'sidecar-required',
    [],
    'In v2 every exposed workload needs an Istio sidecar, and calls to it from inside the cluster are refused.',
    'Check that its Pods get one, and let their callers in with an AuthorizationPolicy.',
  );
  return {
    spec: { ...settings, rules: migrated.map(([rule]) => rule) },
    origins: migrated.map(([, origin]) => origin),
    oldRules: rules.length,
  };
}

/** A rule may have moved or been split, so a finding about it names the rule that it comes from. */
function pathInSource(path: FieldPath, { origins, isNative }: Draft): FieldPath {
  if (isNative) return path;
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

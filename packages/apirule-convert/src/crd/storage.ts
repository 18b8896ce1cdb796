import {
  type ActionTarget,
  DEFAULT_LIMITS,
  type Diagnostic,
  hasErrors,
  type LimitOptions,
  type Limits,
  type Objects,
  type Operation,
  type PatchAction,
  type Plan,
  type PlannedAction,
  planPatch,
  type Result,
  refOf,
  targetOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  checkOptions,
  createReporter,
  FLAG,
  fail,
  hint,
  isRecord,
  jsonEqual,
  kindFilter,
  listOf,
  oneOf,
  option,
  required,
  resolveLimits,
  selectObjects,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { convertApiRule } from '../conversion/convert.js';
import { CRD_NAME } from '../schema/names.js';
import type { ApiRuleVersion } from '../schema/types.js';
import {
  API_GROUP,
  API_RULE_VERSIONS,
  apiVersionOf,
  isV2Family,
  KIND,
  originalVersionOf,
  parseVersion,
} from '../schema/versions.js';

/** Options of {@link planStorageMigration}. */
export interface PlanStorageMigrationOptions extends LimitOptions {
  /** The version to store. The CRD must list it already. */
  readonly to: ApiRuleVersion;
  /** Versions to take out of the CRD at the end. */
  readonly remove?: readonly ApiRuleVersion[] | undefined;
  /** Goes ahead although some APIRules are still v1beta1 at heart. They keep their spec in an annotation. */
  readonly allowUnmigrated?: boolean | undefined;
  /** Confirms that the cluster has no APIRule, if `objects` has none. */
  readonly complete?: boolean | undefined;
}

/** A plan for one step of the storage switch. */
export interface StorageMigrationPlan extends Plan<PlannedAction> {
  /** `switch` marks the new version as stored; `rewrite` rewrites every object and then retires the old one. */
  step: 'blocked' | 'switch' | 'rewrite' | 'done';
}

/** Every API server must have seen the new storage version before a rewrite can be trusted to use it. */
const SETTLE_SECONDS = 10;

interface Job {
  readonly options: PlanStorageMigrationOptions;
  readonly served: readonly unknown[];
  readonly limits: Limits;
  readonly diagnostics: Diagnostic<ApiRuleCode>[];
}

const isWanted = /* @__PURE__ */ kindFilter({
  CustomResourceDefinition: 'apiextensions.k8s.io',
  APIRule: API_GROUP,
});

/**
 * Plans the switch of the stored version, given the CRD and every APIRule of the cluster. Apply the plan, wait
 * for `requeueAfterSeconds`, list again and repeat until `step` is `done`. Each blocker is an error diagnostic.
 * `storedVersions` is trimmed only by an action that follows the rewrite of every object.
 *
 * @example
 * const { step, actions } = unwrap(planStorageMigration([crd, apiRuleList], { to: 'v2', remove: ['v1beta1'] }));
 */
export function planStorageMigration(
  objects: Objects,
  options: PlanStorageMigrationOptions,
): Result<StorageMigrationPlan, ApiRuleCode> {
  const version = oneOf(...API_RULE_VERSIONS);
  checkOptions(options, {
    to: required(),
    remove: listOf(version),
    complete: FLAG,
    allowUnmigrated: FLAG,
  });
  const { to, remove = [] } = options;
  const limits = resolveLimits(DEFAULT_LIMITS, options.limits);
  const read = selectObjects(objects, isWanted, limits, options.complete);
  if (!read.ok) return read;
  const diagnostics: Diagnostic<ApiRuleCode>[] = read.diagnostics;
  const crd = read.value
    .list('CustomResourceDefinition')
    .findLast(({ metadata }) => metadata.name === CRD_NAME);
  const listed = valueAt(crd, ['spec', 'versions']);
  const versions = Array.isArray(listed) ? listed.filter(isRecord) : [];
  if (
    crd === undefined ||
    !isRecord(crd.spec) ||
    !parseVersion(to) ||
    !versions.some(({ name }) => name === to) ||
    remove.includes(to)
  ) {
    createReporter(diagnostics).error(
      'crd-unusable',
      [],
      `Expected the CRD ${CRD_NAME}, with the version to store among those that stay.`,
      'Pass the live CRD. Add the version to it first; buildApiRuleCrd writes one.',
    );
    return fail(diagnostics);
  }
  const removed = remove.filter((version) => versions.some(({ name }) => name === version));
  const isSwitched = versions.every(({ name, storage }) => (storage === true) === (name === to));
  const isRewritten = isSwitched && jsonEqual(valueAt(crd, ['status', 'storedVersions']), [to]);
  if (isRewritten && removed.length === 0) return succeed({ step: 'done', actions: [] }, diagnostics);

  const apiRules = read.value.list(KIND);
  checkPreconditions(crd, read.value.isListed(KIND), diagnostics);
  const job: Job = {
    options,
    limits,
    diagnostics,
    served: versions.filter(({ served }) => served).map(({ name }) => name),
  };
  const rewrites = apiRules.map((apiRule) => planRewrite(apiRule, job));
  if (hasErrors(diagnostics)) return succeed({ step: 'blocked', actions: [] }, diagnostics);

  if (!isSwitched) {
    const marked = versions.map((version) => ({ ...version, storage: version.name === to }));
    const mark = planPatch(crd, { ...crd, spec: { ...crd.spec, versions: marked } });
    return succeed(
      { step: 'switch', actions: mark ? [mark] : [], requeueAfterSeconds: SETTLE_SECONDS },
      diagnostics,
    );
  }
  const status = { ...(isRecord(crd.status) && crd.status), storedVersions: [to] };
  const actions: (PlannedAction | undefined)[] = [
    ...(isRewritten ? [] : rewrites),
    planPatch(crd, { ...crd, status }, { subresource: 'status' }),
    planRemoval(crd, removed),
  ];
  return succeed({ step: 'rewrite', actions: actions.filter((action) => action !== undefined) }, diagnostics);
}

/**
 * The patch before this one moves the CRD's version, so each entry is pinned by its name. A test of the whole list
 * would fail: the server compares strings as encoded, and it escapes the `&` of a CEL rule where clients do not.
 */
function planRemoval(
  crd: ClusterObject,
  removed: readonly ApiRuleVersion[],
): PatchAction<ActionTarget> | undefined {
  const listed = valueAt(crd, ['spec', 'versions']);
  if (removed.length === 0 || !Array.isArray(listed)) return undefined;
  const patch = testUid(crd);
  for (let index = listed.length - 1; index >= 0; index--) {
    const [path, name] = [`/spec/versions/${index}`, parseVersion(valueAt(listed, [index, 'name']))];
    if (name && removed.includes(name))
      patch.push({ op: 'test', path: `${path}/name`, value: name }, { op: 'remove', path });
  }
  return { type: 'patch', target: targetOf(crd), patch };
}

function testUid({ metadata: { uid } }: ClusterObject): Operation[] {
  return uid ? [{ op: 'test', path: '/metadata/uid', value: uid }] : [];
}

function checkPreconditions(
  crd: ClusterObject,
  isListed: boolean,
  diagnostics: Diagnostic<ApiRuleCode>[],
): void {
  const { error } = createReporter(diagnostics, refOf(crd));
  if (!isListed) {
    error(
      'objects-incomplete',
      [],
      'Some APIRules may be missing from the objects, and one that is not rewritten becomes unreadable.',
      hint`Pass every page of the list for all namespaces. If there are no APIRules, set ${option('complete')}.`,
    );
  }
  if (valueAt(crd, ['spec', 'conversion', 'strategy']) !== 'Webhook') {
    error(
      'crd-unusable',
      ['spec', 'conversion'],
      'The CRD has no conversion webhook, so a rewrite would only prune each object.',
      'Add the webhook first.',
    );
  }
}

/** A patch that changes nothing makes the server encode the object anew. */
function planRewrite(
  apiRule: ClusterObject,
  { options, served, limits, diagnostics }: Job,
): PatchAction<ActionTarget> {
  const target = refOf(apiRule);
  const { error } = createReporter(diagnostics, target);
  const origin = originalVersionOf(apiRule);
  const isRemoved = !isV2Family(origin) && options.remove?.includes(origin);
  if (isRemoved || (origin === 'v1beta1' && options.to !== origin && !options.allowUnmigrated)) {
    const remedy = isRemoved
      ? 'Migrate its manifest to v2, and apply that.'
      : hint`Migrate its manifest to v2 and apply that, or set ${option('allowUnmigrated')}.`;
    error('migration-required', [], `The APIRule is still ${origin} at heart.`, remedy);
  }
  // A write through any other version could change the object's origin, and so how it is enforced.
  const harmless: ApiRuleVersion[] = isV2Family(origin) ? [origin, 'v2', 'v2alpha1'] : [origin, 'v1beta1'];
  const through = harmless.find((version) => served.includes(version));
  if (through === undefined)
    error(
      'crd-unusable',
      [],
      `The APIRule can be rewritten safely only through ${origin}, which is not served.`,
      `Serve ${origin} until the switch is done.`,
    );
  for (const found of convertApiRule(apiRule, options.to, { limits }).diagnostics)
    if (found.severity === 'error') diagnostics.push(found);
  return {
    type: 'patch',
    target: { ...targetOf(target), apiVersion: apiVersionOf(through ?? origin) },
    patch: testUid(apiRule),
  };
}

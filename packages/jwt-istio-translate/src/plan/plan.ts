import { DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { API_GROUP, apiRuleKeyOf } from '@pureplane/apirule-convert/internal';
import {
  type Diagnostic,
  type GuardOptions,
  hasErrors,
  type Plan,
  type PlannedAction,
  planPatch,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  checkOptions,
  createReporter,
  fail,
  groupOf,
  readObject,
  required,
  resolveLimits,
  stopOnUnread,
  succeed,
  TIME,
} from '@pureplane/core/internal';
import { toSnapshot } from '../cluster/snapshot.js';
import type { TranslateCode } from '../codes.js';
import { translatorOf } from '../translate/exposure/subject.js';
import { EXPOSE_OPTIONS, type ExposeOptions, type MigrationStep } from '../translate/options.js';
import { translate } from '../translate/translate.js';
import { dueStep, withStepCompleted } from './migration.js';
import { type Pass, planStatus } from './status.js';
import { planRemoval, planWrites, type Writes } from './writes.js';

/** Options of {@link planApiRule}. */
export interface PlanApiRuleOptions extends ExposeOptions {
  /** For the status. */
  readonly now: Date;
}

/** The plan of one APIRule. */
export interface ApiRulePlan extends Plan<PlannedAction> {
  /**
   * The step of the move from Oathkeeper that the actions complete. The next plan takes the next step, so after
   * 1 and 2 wait for `requeueAfterSeconds` even if a watch fires: the proxies need the time.
   */
  migrationStep?: MigrationStep;
}

const FINALIZER = 'gateway.kyma-project.io/subresources';
const RESYNC_SECONDS = 30 * 60;
/** After an error, and between migration steps, which leaves the proxies time to get their configuration. */
const SOON_SECONDS = 60;

/**
 * Plans one reconcile of an APIRule: its finalizer, its Istio and Oathkeeper objects, the next step of a
 * move from Oathkeeper, and its status. It is safe to stop after any action. An invalid APIRule still gives
 * a plan, which writes only its status, with `error` diagnostics.
 *
 * @example
 * const plan = planApiRule(apiRule, { objects, now: new Date() });
 * if (plan.ok) for (const action of plan.value.actions) await apply(action);
 */
export function planApiRule(input: unknown, options: PlanApiRuleOptions): Result<ApiRulePlan, TranslateCode> {
  checkOptions(options, { ...EXPOSE_OPTIONS, now: required(TIME) }, TypeError);
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const [read, snapshot] = [
    readObject(input, limits),
    stopOnUnread(toSnapshot(options.objects, options.complete ?? false, limits)),
  ];
  const diagnostics: Diagnostic<TranslateCode>[] = [...read.diagnostics, ...snapshot.diagnostics];
  if (!read.ok || !snapshot.ok) return fail(diagnostics);
  const apiRule = read.value;
  if (apiRule.kind !== 'APIRule' || groupOf(apiRule.apiVersion) !== API_GROUP || !apiRule.metadata.name) {
    createReporter(diagnostics, refOf(apiRule)).error(
      'input-invalid',
      [],
      'Expected an APIRule with a name.',
      'Pass it as the API server sent it.',
    );
    return fail(diagnostics);
  }
  // Plans write only the metadata and the status, so the spec need not be compared.
  const { spec: _, ...head } = apiRule;
  const owned = snapshot.value
    .ownedBy(apiRuleKeyOf(apiRule))
    .filter(({ metadata }) => !metadata.deletionTimestamp);
  if (apiRule.metadata.deletionTimestamp) return succeed({ actions: planDeletion(head, owned) }, diagnostics);

  const translator = translatorOf(apiRule, snapshot.value, options.jwtHandler);
  const migrationStep = translator === 'v2' ? dueStep(apiRule, owned) : undefined;
  const translated = translate(
    apiRule,
    snapshot.value,
    { ...options, migrationStep, emulate: undefined, isPlanned: true },
    { limits, isForCluster: true },
  );
  const writes = translated.ok ? planWrites(translated.value.translation, owned) : undefined;
  for (const found of translated.diagnostics) {
    // A new route must wait while a neighbour's policy would let its requests through.
    const holdsRoute =
      found.code === 'path-opened-by-other' && writes?.route.some(({ type }) => type !== 'delete');
    diagnostics.push(holdsRoute ? { ...found, severity: 'error' } : found);
  }
  return succeed(
    sequence(head, writes, migrationStep, { translator, diagnostics, now: options.now }),
    diagnostics,
  );
}

function withFinalizers(apiRule: ClusterObject, finalizers: string[]): ClusterObject {
  return { ...apiRule, metadata: { ...apiRule.metadata, finalizers } };
}

function planDeletion(apiRule: ClusterObject, owned: readonly ClusterObject[]): PlannedAction[] {
  const { finalizers = [] } = apiRule.metadata;
  const release =
    finalizers.includes(FINALIZER) &&
    planPatch(
      apiRule,
      withFinalizers(
        apiRule,
        finalizers.filter((name) => name !== FINALIZER),
      ),
    );
  return [...planRemoval(owned), ...(release ? [release] : [])];
}

/** The finalizer comes first, so that nothing is orphaned, and the status last, so that it never claims too much. */
function sequence(
  apiRule: ClusterObject,
  writes: Writes | undefined,
  step: MigrationStep | undefined,
  pass: Pass,
): ApiRulePlan {
  const actions: PlannedAction[] = [];
  // The first write to the APIRule moves its version, so later ones are guarded by what they replace.
  let guard: GuardOptions = {};
  const writeApiRule = (action: PlannedAction | undefined): void => {
    if (action === undefined) return;
    actions.push(action);
    guard = { guard: 'fields' };
  };
  const isBlocked = hasErrors(pass.diagnostics);
  if (writes) {
    const { finalizers = [] } = apiRule.metadata;
    if (!finalizers.includes(FINALIZER))
      writeApiRule(planPatch(apiRule, withFinalizers(apiRule, [...finalizers, FINALIZER])));
    for (const action of isBlocked
      ? writes.beforeRoute
      : [writes.beforeRoute, writes.route, writes.afterRoute].flat())
      actions.push(action);
    if (step !== undefined && !isBlocked)
      writeApiRule(planPatch(apiRule, withStepCompleted(apiRule, step), guard));
  }
  writeApiRule(planStatus(apiRule, pass, guard));
  return {
    actions,
    requeueAfterSeconds: isBlocked || (step ?? 3) < 3 ? SOON_SECONDS : RESYNC_SECONDS,
    ...(step !== undefined && !isBlocked && { migrationStep: step }),
  };
}

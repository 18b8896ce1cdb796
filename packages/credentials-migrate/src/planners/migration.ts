import type { Objects, Result } from '@pureplane/core';
import { checkOptions, oneOf, quote, required, TIME } from '@pureplane/core/internal';
import type { KorifiBinding, KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import { cleanUpInstance } from '../cleanup/cleanup.js';
import { Usage } from '../cleanup/usage.js';
import { WITH_WORKLOADS } from '../cleanup/workloads.js';
import type { MigrationCode } from '../codes.js';
import { checkRelease, observeInstance, reconcileInstance } from '../instance/reconcile.js';
import type { MigrationOptions, MigrationPhase } from '../options.js';
import { MIGRATION_RULES } from '../options.js';
import { type CredentialsPlan, type Planning, startPlanning } from '../planning/planning.js';
import { OUTDATED } from '../planning/release.js';
import type { InstanceState } from '../planning/state.js';
import { writeStatus } from '../planning/status.js';
import { propagate } from './propagate.js';
import { isMigratable, notFound } from './target.js';

/** Options of {@link planCredentialsMigration}. */
export interface PlanCredentialsMigrationOptions extends MigrationOptions {
  readonly now: Date;
  /** By default `copy`. */
  readonly phase?: MigrationPhase | undefined;
}

/** Options of {@link planInstanceMigration}. */
export interface PlanInstanceMigrationOptions extends PlanCredentialsMigrationOptions {
  /** Leave it out for manifests that have none. */
  readonly namespace?: string | undefined;
  /** The name of the CFServiceInstance, which is the instance's guid. */
  readonly instance: string;
}

/** Options of {@link planBindingMigration}. */
export interface PlanBindingMigrationOptions
  extends Omit<PlanInstanceMigrationOptions, 'instance' | 'phase'> {
  /** The name of the CFServiceBinding, which is the binding's guid. */
  readonly binding: string;
  /** By default `copy`. `switch` moves the binding off the legacy Secret, once its instance is switched. */
  readonly phase?: 'copy' | 'switch' | undefined;
}

/**
 * Plans one phase of the migration for every instance among the objects. Apply the plan and plan again
 * until it has no actions. A blocked instance gets an `error` diagnostic, and the others go on.
 *
 * @example
 * const plan = unwrap(planCredentialsMigration(objects, { now, phase: 'switch' }));
 * plan.restarts; // [{ kind: 'CFApp', name: 'app-1', … }]
 */
export function planCredentialsMigration(
  objects: Objects,
  options: PlanCredentialsMigrationOptions,
): Result<CredentialsPlan, MigrationCode> {
  const phase = phaseOf(options);
  const started = startPlanning(objects, options, phase === 'cleanup' ? WITH_WORKLOADS : undefined);
  if (!started.ok) return started;
  const planning = started.value;
  const { snapshot } = planning;
  migrate(planning, snapshot.instances, phase, planning.knows('CFServiceBinding') && !snapshot.isIncomplete);
  for (const binding of phase === 'cleanup' ? [] : snapshot.bindings) {
    if (!binding.deleting && !snapshot.instance(binding.namespace, binding.instanceName))
      reportOrphan(planning, binding);
  }
  return planning.conclude(planning.toPlan());
}

/**
 * Plans one phase for one instance, its bindings and their apps' VCAP_SERVICES. The entries of other
 * bindings stay as they are, so the objects need not hold them.
 *
 * @example
 * planInstanceMigration(objects, { now, namespace: 'space-1', instance: 'si-1', phase: 'switch' });
 */
export function planInstanceMigration(
  objects: Objects,
  options: PlanInstanceMigrationOptions,
): Result<CredentialsPlan, MigrationCode> {
  const phase = phaseOf(options);
  const started = startPlanning(objects, options, phase === 'cleanup' ? WITH_WORKLOADS : undefined);
  if (!started.ok) return started;
  const planning = started.value;
  const { namespace = '' } = options;
  const instance = planning.snapshot.instance(namespace, options.instance);
  if (!instance) return notFound(planning, 'instance', namespace, options.instance);
  migrate(planning, [instance], phase, false);
  return planning.conclude(planning.toPlan());
}

/**
 * Plans one binding's Secret, ServiceBinding and status, and its entry in VCAP_SERVICES. The instance is
 * taken as its status describes it, and is not written.
 *
 * @example
 * planBindingMigration(objects, { now, namespace: 'space-1', binding: 'sb-1' });
 */
export function planBindingMigration(
  objects: Objects,
  options: PlanBindingMigrationOptions,
): Result<CredentialsPlan, MigrationCode> {
  checkOptions(options, { ...MIGRATION_RULES, now: required(TIME), phase: oneOf('copy', 'switch') });
  const started = startPlanning(objects, options);
  if (!started.ok) return started;
  const planning = started.value;
  const { namespace = '' } = options;
  const binding = planning.snapshot.bindings.find(
    (other) => other.namespace === namespace && other.name === options.binding,
  );
  if (!binding) return notFound(planning, 'binding', namespace, options.binding);
  const instance = planning.snapshot.instance(namespace, binding.instanceName);
  if (!instance) {
    if (!binding.deleting) reportOrphan(planning, binding);
  } else if (
    !binding.deleting &&
    isMigratable(instance) &&
    checkRelease(planning, instance, options.phase === 'switch')
  ) {
    const state = observeInstance(planning, instance);
    if (state.credentialsName === undefined) planning.requeueAfter(1);
    propagate(planning, new Map([[binding, state]]), { mayRestart: options.phase === 'switch' });
  }
  return planning.conclude(planning.toPlan());
}

function phaseOf(options: PlanCredentialsMigrationOptions): MigrationPhase {
  checkOptions(options, {
    ...MIGRATION_RULES,
    now: required(TIME),
    phase: oneOf('copy', 'switch', 'cleanup'),
  });
  return options.phase ?? 'copy';
}

function migrate(
  planning: Planning,
  instances: readonly KorifiInstance[],
  phase: MigrationPhase,
  allBindings: boolean,
): void {
  if (phase === 'cleanup') {
    const usage = new Usage(planning);
    for (const instance of planning.within(instances.filter(isMigratable)))
      if (planning.release.documentField) cleanUpInstance(planning, usage, instance);
      else planning.block(instance.object, [OUTDATED]);
    return;
  }
  const planned = new Map<KorifiBinding, InstanceState>();
  for (const instance of planning.within(instances.filter(isMigratable))) {
    if (!checkRelease(planning, instance, phase === 'switch')) continue;
    const state = reconcileInstance(planning, instance, phase === 'switch');
    for (const binding of planning.snapshot.bindingsOf(instance)) planned.set(binding, state);
  }
  propagate(planning, planned, {
    mayRestart: phase === 'switch',
    allBindings: allBindings && Boolean(planning.release.documentField),
  });
}

function reportOrphan(planning: Planning, { object, instanceName }: KorifiBinding): void {
  const message = `There is no readable CFServiceInstance ${quote(instanceName)}.`;
  planning
    .about(object)
    .error(
      'instance-not-found',
      ['spec', 'service', 'name'],
      message,
      'Pass it with the objects, or delete the binding.',
    );
  writeStatus(planning, object, {}, []);
}

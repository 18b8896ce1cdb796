import { type Diagnostic, type ObjectRef, type Objects, type Result, refOf } from '@pureplane/core';
import { checkOptions, createReporter, hint, OBJECTS, option } from '@pureplane/core/internal';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import { findUnseenBindings } from '../app/unseen.js';
import { isLegacyBinding } from '../binding/mount.js';
import { prepareBinding } from '../binding/prepare.js';
import { cleanUpInstance, legacySecretsOf } from '../cleanup/cleanup.js';
import { Usage } from '../cleanup/usage.js';
import { WITH_WORKLOADS } from '../cleanup/workloads.js';
import type { MigrationCode } from '../codes.js';
import { copyNameOf, copyOf } from '../instance/copy.js';
import { checkRelease, reconcileInstance } from '../instance/reconcile.js';
import { readSource } from '../instance/source.js';
import type { MigrationOptions, MigrationPhase } from '../options.js';
import { MIGRATION_RULES } from '../options.js';
import { isMigratable } from '../planners/target.js';
import { appRefOf, type Planning, readCluster } from '../planning/planning.js';
import { isUntyped } from '../planning/release.js';
import { documentOf, isSameDocument } from '../planning/secrets.js';
import type { Source } from '../planning/state.js';

/**
 * How far an instance has come.
 * - `legacy`: it has no up-to-date copy.
 * - `copied`: the copy is in use, and the legacy Secret is still the source.
 * - `switching`: the instance is switched, and some binding still mounts the legacy Secret or lacks `spec.type`.
 * - `switched`: only the legacy Secret is left.
 * - `done`: nothing is left, or it never was legacy.
 * - `unknown`: its Secret is missing, invalid or ambiguous.
 */
export type MigrationStage = 'legacy' | 'copied' | 'switching' | 'switched' | 'done' | 'unknown';

/** Where one instance stands. */
export type InstanceReport = {
  instance: ObjectRef;
  displayName: string;
  stage: MigrationStage;
  /** The phase that takes it further. */
  nextPhase: MigrationPhase | null;
  /** Whether it still has a legacy source under a Korifi that no longer reads those. */
  stranded: boolean;
  /** The bindings that mount a legacy Secret. The switch restarts their apps. */
  legacyBindings: { binding: ObjectRef; app: ObjectRef }[];
  legacySecrets: ObjectRef[];
  /** What stands in the way of the switch, or after it of the cleanup. */
  blockers: Diagnostic<MigrationCode>[];
};

/** Where the migration stands. */
export type MigrationReport = {
  instances: InstanceReport[];
  /** Whether nothing depends on the migration any more, so that a Korifi without it is safe. */
  canRetire: boolean;
};

const NEXT_PHASE = {
  legacy: 'copy',
  copied: 'switch',
  switching: 'switch',
  switched: 'cleanup',
  done: null,
  unknown: null,
} as const;

/**
 * Tells where each user-provided instance stands, and whether the migration can be retired. That takes
 * every instance switched and every binding on a Secret of its own; rebinding the apps is not enough.
 *
 * @example
 * const { instances, canRetire } = unwrap(buildMigrationReport(objects));
 */
export function buildMigrationReport(
  objects: Objects,
  options: MigrationOptions = {},
): Result<MigrationReport, MigrationCode> {
  checkOptions(options, MIGRATION_RULES);
  // The report tries the phases out and throws their actions away, so the time does not matter.
  const started = readCluster(objects, { ...options, now: new Date(0) }, WITH_WORKLOADS);
  if (!started.ok) return started;
  const planning = started.value;
  const { snapshot } = planning;
  const usage = new Usage(planning);
  const instances = Array.from(planning.within(snapshot.instances.filter(isMigratable)), (instance) =>
    reportInstance(planning, usage, instance),
  );
  const orphans = snapshot.bindings.filter(
    ({ namespace, name, instanceName, mountName = name, deleting }) =>
      !deleting && mountName !== name && !snapshot.instance(namespace, instanceName),
  );
  for (const { object } of orphans) {
    const message = 'The binding mounts a legacy Secret, and its instance is not among the objects.';
    planning
      .about(object)
      .warning('instance-not-found', ['spec', 'service', 'name'], message, 'Pass it, or delete the binding.');
  }
  const isEnough = checkCoverage(
    planning,
    instances.some(({ stage }) => stage === 'switched'),
  );
  const canRetire =
    isEnough &&
    planning.release.documentField !== undefined &&
    orphans.length === 0 &&
    instances.every(({ stage }) => stage === 'switched' || stage === 'done');
  return planning.conclude({ instances, canRetire });
}

/** Whether the objects are enough to say that nothing is left. If not, it warns of what is missing. */
export function checkCoverage(planning: Planning, needsBindings: boolean): boolean {
  const gap = !planning.knows('CFServiceInstance')
    ? 'No CFServiceInstance was given'
    : planning.once(findUnseenBindings).size > 0
      ? "An app's VCAP_SERVICES names a CFServiceBinding that was not given"
      : needsBindings && !planning.knows('CFServiceBinding') && 'No CFServiceBinding was given';
  if (gap) {
    const remedy = hint`Add what is missing to ${OBJECTS}. If a kind is all there, name it in ${option('listed')}.`;
    createReporter(planning.diagnostics).warning(
      'objects-incomplete',
      [],
      `${gap}, so there may be more to migrate.`,
      remedy,
    );
  }
  return !gap && !planning.snapshot.isIncomplete;
}

function reportInstance(planning: Planning, usage: Usage, instance: KorifiInstance): InstanceReport {
  const source = readSource(planning, instance);
  const bindings = planning.snapshot.bindingsOf(instance);
  const legacyBindings = bindings.filter((binding) => isLegacyBinding(binding, instance));
  const legacySecrets = legacySecretsOf(planning, usage, instance);
  const isBehind =
    legacyBindings.length > 0 || (planning.release.hasTypedBindings && bindings.some(isUntyped));
  const stage = stageOf(planning, instance, source, isBehind, legacySecrets.length > 0);

  const before = planning.diagnostics.length;
  if (stage === 'switched') cleanUpInstance(planning, usage, instance);
  else if (stage === 'done' || checkRelease(planning, instance, true)) {
    const state = reconcileInstance(planning, instance, true);
    for (const binding of planning.within(bindings)) prepareBinding(planning, binding, state, true);
  }
  const found = planning.diagnostics.splice(before);
  planning.diagnostics.push(...found.filter(({ code }) => code === 'release-assumed'));
  return {
    instance: refOf(instance.object),
    displayName: instance.displayName,
    stage,
    nextPhase: NEXT_PHASE[stage],
    stranded:
      source.format === 'legacy' &&
      planning.detection.candidates.every(({ migrates, documentField }) => documentField && !migrates),
    legacyBindings: legacyBindings.map((binding) => ({
      binding: refOf(binding.object),
      app: appRefOf(binding),
    })),
    legacySecrets: legacySecrets.map(refOf),
    blockers: found.filter(({ severity, code }) => severity === 'error' || code === 'secret-not-owned'),
  };
}

function stageOf(
  planning: Planning,
  instance: KorifiInstance,
  source: Source,
  hasBindingsBehind: boolean,
  hasLegacySecrets: boolean,
): MigrationStage {
  const { secretName, credentialsName = secretName } = instance;
  if (source.format === 'legacy') {
    const isCurrent = isSameDocument(documentOf(copyOf(planning, instance), planning), source.json);
    return isCurrent && credentialsName === copyNameOf(instance) ? 'copied' : 'legacy';
  }
  if (source.json === undefined) return 'unknown';
  if (hasBindingsBehind || credentialsName !== secretName) return 'switching';
  return hasLegacySecrets ? 'switched' : 'done';
}

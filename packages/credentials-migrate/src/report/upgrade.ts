import { type ObjectRef, type Objects, type Result, refOf } from '@pureplane/core';
import { checkOptions, createReporter, fail, hint, option, required } from '@pureplane/core/internal';
import type { KorifiVersion } from '@pureplane/vcap-services-builder';
import {
  KORIFI,
  type KorifiBinding,
  type KorifiInstance,
  RELEASES,
  type Release,
  releaseOf,
} from '@pureplane/vcap-services-builder/internal';
import { type UnseenBinding, unseenBindingsOf } from '../app/unseen.js';
import { isLegacyBinding } from '../binding/mount.js';
import { hasLegacyType, nameReleases } from '../cluster/release.js';
import type { MigrationCode } from '../codes.js';
import { readSource } from '../instance/source.js';
import { MIGRATION_RULES, type MigrationOptions } from '../options.js';
import { isMigratable } from '../planners/target.js';
import { type NamedApp, namedAppsOf, type Planning, readCluster } from '../planning/planning.js';
import { isUntyped } from '../planning/release.js';
import { checkCoverage } from './report.js';

/** Options of {@link checkKorifiUpgrade}. */
export interface CheckKorifiUpgradeOptions extends MigrationOptions {
  /** The release to go to. */
  readonly upgradeTo: KorifiVersion;
}

/** One thing that an upgrade does to an instance and its apps. */
export type UpgradeBreak = {
  instance: ObjectRef;
  displayName: string;
  effect: 'stranded' | 'damaged' | 'remounted' | 'unlisted';
  message: string;
  apps: NamedApp[];
  /** The phase that prevents it, and when to run that. It is `null` if the credentials have to be changed by hand. */
  remedy: { phase: 'switch'; when: 'before' | 'after' } | null;
};

/** What an upgrade of Korifi would break. */
export type UpgradeCheck = {
  /** The releases that the cluster may run now. */
  from: KorifiVersion[];
  to: KorifiVersion;
  breaks: UpgradeBreak[];
  /** Nothing breaks, and the objects were enough to know. */
  isSafe: boolean;
};

const MESSAGES: Readonly<Record<UpgradeBreak['effect'], string>> = {
  stranded:
    'The new release cannot read its flat Secret, so it is not ready and its credentials cannot be read or changed.',
  damaged: "Korifi's own migration replaces the bytes of its values that are not UTF-8.",
  remounted:
    'Korifi moves its bindings to Secrets of their own. That restarts the apps or changes them at their next start, and moves the directory of an unnamed binding.',
  unlisted:
    "Its bindings lack spec.type, by which Korifi's API finds them. Earlier CRDs cannot store that field.",
};

/**
 * Tells which instances and apps an upgrade of Korifi breaks, and which phase prevents that.
 *
 * @example
 * const { breaks, isSafe } = unwrap(checkKorifiUpgrade(objects, { upgradeTo: '0.14' }));
 */
export function checkKorifiUpgrade(
  objects: Objects,
  options: CheckKorifiUpgradeOptions,
): Result<UpgradeCheck, MigrationCode> {
  checkOptions(options, { ...MIGRATION_RULES, upgradeTo: required(KORIFI) });
  // Korifi's controller reads the Secrets its own way, whatever our options say.
  const started = readCluster(objects, { ...options, binaryValues: 'block', now: new Date(0) });
  if (!started.ok) return started;
  const planning = started.value;
  const { possible } = planning.detection;
  const target = releaseOf(options.upgradeTo);
  if (possible.every((release) => RELEASES.indexOf(release) > RELEASES.indexOf(target))) {
    const message = `The cluster runs Korifi ${nameReleases(possible)}, which is later than ${options.upgradeTo}.`;
    createReporter(planning.diagnostics).error(
      'input-invalid',
      [],
      message,
      hint`Name a later release in ${option('upgradeTo')}.`,
    );
    return fail(planning.diagnostics);
  }
  const instances = planning.snapshot.instances.filter(isMigratable);
  const breaks = target.documentField
    ? [...planning.within(instances)].flatMap((instance) => findBreaks(planning, instance, target))
    : [];
  const isEnough = checkCoverage(planning, instances.length > 0);
  const isSafe =
    isEnough && breaks.length === 0 && !planning.diagnostics.some(({ severity }) => severity === 'error');
  const from = options.korifi ? [options.korifi] : possible.flatMap(({ versions }) => versions);
  return planning.conclude({ from, to: options.upgradeTo, breaks, isSafe });
}

function findBreaks(planning: Planning, instance: KorifiInstance, target: Release): UpgradeBreak[] {
  const source = readSource(planning, instance);
  const bindings = planning.snapshot.bindingsOf(instance);
  const everyone = [...bindings, ...unseenBindingsOf(planning, instance)];
  const breaks: UpgradeBreak[] = [];
  const add = (
    effect: UpgradeBreak['effect'],
    hit: readonly (KorifiBinding | UnseenBinding)[],
    when?: 'before' | 'after',
  ): void => {
    const { object, displayName } = instance;
    const remedy = when ? ({ phase: 'switch', when } as const) : null;
    breaks.push({
      instance: refOf(object),
      displayName,
      effect,
      message: MESSAGES[effect],
      apps: namedAppsOf(planning, hit),
      remedy,
    });
  };
  // Nothing can be switched under the CRDs of 0.11.
  const when = planning.detection.possible.some(({ documentField }) => documentField) ? 'before' : 'after';
  const isMigrated = target.migrates && hasLegacyType(planning.snapshot, instance);
  if (source.format !== 'legacy') planning.block(instance.object, source.obstacles);
  else if (!isMigrated) add('stranded', everyone, when);
  else if (source.obstacles.some(({ code }) => code === 'value-not-text')) add('damaged', everyone);
  else planning.block(instance.object, source.obstacles);
  const keepsMounts = isMigrated && instance.secretName === instance.name;
  const remounted = keepsMounts ? [] : bindings.filter((binding) => isLegacyBinding(binding, instance));
  if (remounted.length > 0) add('remounted', remounted, when);
  const untyped = target.hasTypedBindings ? bindings.filter(isUntyped) : [];
  if (untyped.length > 0) add('unlisted', untyped, planning.release.hasTypedBindings ? 'before' : 'after');
  return breaks;
}

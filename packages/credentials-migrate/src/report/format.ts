import { formatDiagnostic, formatPlan, formatRef, printable } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { releaseOf } from '@pureplane/vcap-services-builder/internal';
import type { CredentialsUpdatePlan } from '../planners/rotation.js';
import type { CredentialsPlan } from '../planning/planning.js';
import type { InstanceReport, MigrationReport } from './report.js';
import type { UpgradeCheck } from './upgrade.js';

/**
 * Writes a plan for review: its actions, the apps that restart and the paths that move. It shows no value.
 *
 * @example
 * console.log(formatCredentialsPlan(plan));
 * // 1. create Secret space-1/si-1-migrated
 * // …
 * // No app restarts.
 */
export function formatCredentialsPlan(plan: CredentialsPlan | CredentialsUpdatePlan): string {
  const stale = ('staleApps' in plan ? plan.staleApps : []).map(
    ({ app, displayName }) =>
      `The app ${quote(displayName)} (${formatRef(app)}) keeps the old VCAP_SERVICES. Restart it before you revoke the old credentials.`,
  );
  const restarts = plan.restarts.map((app) => `Restarts ${formatRef(app)}.`);
  const moves = plan.moves.map(({ app, from, to }) =>
    printable(`Moves ${from} to ${to} in ${formatRef(app)}.`),
  );
  return [
    ...formatActions(plan),
    ...(restarts.length > 0 ? restarts : ['No app restarts.']),
    ...moves,
    ...stale,
  ].join('\n');
}

/**
 * Writes a report for a person. It shows no value.
 *
 * @example
 * console.log(formatMigrationReport(unwrap(buildMigrationReport(objects))));
 * // CFServiceInstance space-1/si-1 "orders-db": copied, next: switch
 * // The migration cannot be retired yet.
 */
export function formatMigrationReport({ instances, canRetire }: MigrationReport): string {
  const verdict = canRetire ? 'The migration can be retired.' : 'The migration cannot be retired yet.';
  return [...instances.flatMap(formatInstance), verdict].join('\n');
}

/**
 * Writes an upgrade check for a person. It shows no value.
 *
 * @example
 * console.log(formatUpgradeCheck(unwrap(checkKorifiUpgrade(objects, { upgradeTo: '0.14' }))));
 */
export function formatUpgradeCheck({ from, to, breaks, isSafe }: UpgradeCheck): string {
  const lines = breaks.flatMap(({ instance, displayName, message, apps, remedy }) => [
    `${formatRef(instance)} ${quote(displayName)}: ${message}`,
    `  Apps: ${apps.map((app) => quote(app.displayName)).join(', ') || 'none'}`,
    remedy
      ? `  Run the phase ${remedy.phase} ${remedy.when === 'before' ? 'before' : 'right after'} the upgrade.`
      : '  Store those values as text first.',
  ]);
  const waiting = breaks.every(({ remedy }) => remedy?.when === 'after')
    ? 'needs a step right after it'
    : 'is not safe yet';
  const verdict = isSafe
    ? 'breaks no credentials'
    : breaks.length > 0
      ? waiting
      : 'cannot be judged from these objects';
  const detour =
    from.join() === '0.11' && breaks.some(({ effect }) => effect === 'stranded') && !releaseOf(to).migrates;
  return [
    ...lines,
    `The upgrade from Korifi ${from.join(' or ')} to ${to} ${verdict}.`,
    ...(detour ? ['To strand no instance, go to 0.13 first and run the phase switch there.'] : []),
  ].join('\n');
}

/** A patch of only tests changes nothing, and should not read as if it did. */
function formatActions(plan: CredentialsPlan): string[] {
  return formatPlan(plan)
    .split('\n')
    .map((line, index) => {
      const action = plan.actions[index];
      const isCheck = action?.type === 'patch' && action.patch.every(({ op }) => op === 'test');
      return isCheck ? `${index + 1}. check that ${formatRef(action.target)} is unchanged` : line;
    });
}

function formatInstance({
  instance,
  displayName,
  stage,
  stranded,
  nextPhase,
  legacyBindings,
  blockers,
}: InstanceReport): string[] {
  const standing = [stage, stranded && 'stranded', nextPhase && `next: ${nextPhase}`]
    .filter(Boolean)
    .join(', ');
  return [
    `${formatRef(instance)} ${quote(displayName)}: ${standing}`,
    ...legacyBindings.map(({ app }) => `  ${formatRef(app)} mounts the legacy Secret`),
    ...blockers.flatMap((blocker) =>
      formatDiagnostic(blocker)
        .split('\n')
        .map((line) => `  ${line}`),
    ),
  ];
}

import { formatDiagnostic, formatPlan, formatRef, printable } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import type { CredentialsPlan } from '../planning/planning.js';
import type { InstanceReport, MigrationReport } from './report.js';

/**
 * Writes a plan for review: its actions, the apps that restart and the paths that move. It shows no value.
 *
 * @example
 * console.log(formatCredentialsPlan(plan));
 * // 1. create Secret space-1/si-1-migrated
 * // …
 * // No app restarts.
 */
export function formatCredentialsPlan(plan: CredentialsPlan): string {
  const restarts = plan.restarts.map((app) => `Restarts ${formatRef(app)}.`);
  const moves = plan.moves.map(({ app, from, to }) =>
    printable(`Moves ${from} to ${to} in ${formatRef(app)}.`),
  );
  return [...formatActions(plan), ...(restarts.length > 0 ? restarts : ['No app restarts.']), ...moves].join(
    '\n',
  );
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

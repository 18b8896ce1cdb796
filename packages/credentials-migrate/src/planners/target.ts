import type { Result } from '@pureplane/core';
import { createReporter, fail, quote } from '@pureplane/core/internal';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import type { MigrationCode } from '../codes.js';
import type { Planning } from '../planning/planning.js';

/** Whether the migration concerns an instance. Brokers' credentials were never in the legacy format. */
export function isMigratable({ isManaged, deleting }: KorifiInstance): boolean {
  return !isManaged && !deleting;
}

/** The failure of a planner whose one object is not there. */
export function notFound(
  { diagnostics }: Planning,
  field: 'instance' | 'binding',
  namespace: string,
  name: string,
): Result<never, MigrationCode> {
  const kind = field === 'instance' ? 'CFServiceInstance' : 'CFServiceBinding';
  const message = `There is no readable ${kind} ${quote(name)} in the namespace ${quote(namespace)}.`;
  createReporter(diagnostics).error(
    `${field}-not-found`,
    [field],
    message,
    'Give its guid, and pass it with the objects.',
  );
  return fail(diagnostics);
}

import type { Result } from '@pureplane/core';
import { createReporter, fail, hint, OBJECTS, option, quote } from '@pureplane/core/internal';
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

/** The one instance with this display name or guid. If there is none, or several, it reports that. */
export function findByName(
  { snapshot, diagnostics }: Planning,
  name: string,
  namespace: string | undefined,
): KorifiInstance | undefined {
  const local = snapshot.instances.filter(
    (instance) => namespace === undefined || instance.namespace === namespace,
  );
  const matches = local.filter((instance) => instance.displayName === name || instance.name === name);
  if (matches.length === 1) return matches[0];
  const report = createReporter(diagnostics);
  const list = (instances: KorifiInstance[]): string =>
    instances
      .slice(0, 10)
      .map((each) => `${quote(each.displayName)} (${quote(`${each.namespace}/${each.name}`)})`)
      .join(', ') + (instances.length > 10 ? ' and more' : '');
  if (matches.length > 1) {
    const message = `Several instances have that name: ${list(matches)}.`;
    report.error(
      'instance-ambiguous',
      ['name'],
      message,
      hint`Choose with ${option('namespace')}, or give the guid.`,
    );
  } else {
    const message = `No instance is called ${quote(String(name))}. Those given are: ${list(local) || 'none'}.`;
    report.error(
      'instance-not-found',
      ['name'],
      message,
      hint`Check the name, or add the instance to ${OBJECTS}.`,
    );
  }
  return undefined;
}

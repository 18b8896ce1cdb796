import { type ClusterObject, compareUtf8 } from '@pureplane/core/internal';
import type { KorifiBinding } from '@pureplane/vcap-services-builder/internal';
import { type PlannedBindings, reconcileVcap } from '../app/vcap.js';
import { finishBinding } from '../binding/finish.js';
import { prepareBinding } from '../binding/prepare.js';
import type { Planning } from '../planning/planning.js';

/** How far {@link propagate} may go. */
export interface Reach {
  /** Whether the pod template of an app that already mounts a binding may change. */
  mayRestart: boolean;
  /** Set when the objects hold every binding: all apps are rebuilt, and entries without a binding go. */
  allBindings?: boolean;
}

/**
 * Carries the instances' credentials to their bindings and apps. All Secrets come before anything that
 * rolls pods, so that new pods find the new values wherever the plan stops.
 */
export function propagate(
  planning: Planning,
  planned: PlannedBindings,
  { mayRestart, allBindings = false }: Reach,
): void {
  const prepared = Array.from(planning.within(planned), ([binding, state]) =>
    prepareBinding(planning, binding, state, mayRestart),
  );
  const apps = new Set(appsOf(planning, planned.keys()));
  for (const app of allBindings ? sortedApps(planning) : []) apps.add(app);
  for (const app of planning.within(apps)) reconcileVcap(planning, app, planned, allBindings);
  for (const binding of planning.within(prepared)) finishBinding(planning, binding, mayRestart);
}

function appsOf({ snapshot }: Planning, bindings: Iterable<KorifiBinding>): ClusterObject[] {
  return [...bindings].flatMap(({ namespace, appName }) => snapshot.get('CFApp', namespace, appName) ?? []);
}

function sortedApps({ snapshot }: Planning): ClusterObject[] {
  return [...snapshot.ofKind('CFApp')].sort(
    ({ metadata: a }, { metadata: b }) =>
      compareUtf8(a.namespace ?? '', b.namespace ?? '') || compareUtf8(a.name ?? '', b.name ?? ''),
  );
}

import { type ClusterObject, isRecord, listAt } from '@pureplane/core/internal';
import type { Condition } from '../cluster/conditions.js';
import { findCondition, hasReady } from '../cluster/conditions.js';
import { textAt } from '../cluster/snapshot.js';
import type { Planning } from './planning.js';

/** Sets status fields and conditions, as a controller does at the end of a run. `undefined` removes a field. */
export function writeStatus(
  planning: Planning,
  object: ClusterObject,
  fields: Readonly<Record<string, unknown>>,
  conditions: readonly Condition[],
): void {
  const change = (latest: ClusterObject): ClusterObject => {
    const { generation } = latest.metadata;
    const observed = generation === undefined ? {} : { observedGeneration: generation };
    const merged = [...listAt(latest, 'status', 'conditions')];
    for (const condition of conditions) {
      const index = merged.findIndex((other) => textAt(other, 'type') === condition.type);
      merged[index < 0 ? merged.length : index] = {
        ...transition(merged[index], condition, planning.time),
        ...observed,
      };
    }
    const status = {
      ...(isRecord(latest.status) && latest.status),
      ...observed,
      ...fields,
      ...(merged.length > 0 && { conditions: merged }),
    };
    return latest.status == null && Object.keys(status).length === 0 ? latest : { ...latest, status };
  };
  planning.draft.update(object, change, 'status');
}

/**
 * Chooses between `ready` and the `earlier` conditions that it replaced in Korifi 0.12. Programs that pass
 * `korifi: '0.12'` may wait for the earlier ones, so those get both, unless Korifi's controller came first.
 */
export function conditionsFor(
  { detection, options }: Planning,
  object: ClusterObject,
  earlier: readonly Condition[],
  ready: Condition | undefined,
): Condition[] {
  if (detection.isAssumed) return [...earlier];
  const kept =
    options.korifi === '0.12'
      ? earlier.filter(({ type }) => !hasReady(object) || findCondition(object, type))
      : [];
  return ready ? [...kept, ready] : kept;
}

function transition(old: unknown, condition: Condition, time: string): object {
  const same = isRecord(old) && old.status === condition.status ? old : undefined;
  // Korifi words its messages differently, and the two must not overwrite each other for ever.
  if (same?.reason === condition.reason) return same;
  return { ...condition, lastTransitionTime: textAt(same, 'lastTransitionTime') ?? time };
}

import { type ClusterObject, isRecord, listAt } from '@pureplane/core/internal';
import type { Condition } from '../cluster/conditions.js';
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

function transition(old: unknown, condition: Condition, time: string): object {
  const same = isRecord(old) && old.status === condition.status ? old : undefined;
  // Korifi words its messages differently, and the two must not overwrite each other for ever.
  if (same?.reason === condition.reason) return same;
  return { ...condition, lastTransitionTime: textAt(same, 'lastTransitionTime') ?? time };
}

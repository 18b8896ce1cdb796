import { type ClusterObject, isRecord, listAt } from '@pureplane/core/internal';
import type { Planning } from '../planning.js';
import { textAt } from './snapshot.js';

/** A condition as a planner decides it. The generation and the time are added when it is written. */
export interface Condition {
  type: string;
  status: 'True' | 'False';
  reason: string;
  message: string;
}

/** The one condition of today's Korifi, when all is well. */
export const READY: Condition = { type: 'Ready', status: 'True', reason: 'Ready', message: 'Ready' };

/** An object's condition of this type, unchecked. */
export function findCondition(object: ClusterObject, type: string): unknown {
  return listAt(object, 'status', 'conditions').find((condition) => textAt(condition, 'type') === type);
}

/** Whether an object has a condition of this type, and it is true. */
export function isConditionTrue(object: ClusterObject, type: string): boolean {
  return textAt(findCondition(object, type), 'status') === 'True';
}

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

import { type ClusterObject, listAt } from '@pureplane/core/internal';
import { textAt } from './snapshot.js';

/** A condition as a planner decides it. The generation and the time are added when it is written. */
export interface Condition {
  type: string;
  status: 'True' | 'False';
  reason: string;
  message: string;
}

/** The one condition of Korifi 0.12 and later, when all is well. */
export const READY: Condition = { type: 'Ready', status: 'True', reason: 'Ready', message: 'Ready' };

/** An object's condition of this type, unchecked. */
export function findCondition(object: ClusterObject, type: string): unknown {
  return listAt(object, 'status', 'conditions').find((condition) => textAt(condition, 'type') === type);
}

/** Whether an object has a condition of this type, and it is true. */
export function isConditionTrue(object: ClusterObject, type: string): boolean {
  return textAt(findCondition(object, type), 'status') === 'True';
}

/** Whether a controller that has only the one `Ready` condition has seen the object. */
export function hasReady(object: ClusterObject): boolean {
  return findCondition(object, READY.type) !== undefined;
}

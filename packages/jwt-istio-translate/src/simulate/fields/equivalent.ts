import type { FieldPath } from '@pureplane/core';
import { getOwn, isRecord, jsonEqual } from '@pureplane/core/internal';
import { isListShape, type Shape } from './shape.js';

/** The first place at which two values differ, other than in harmless fields, or `undefined` if there is none. */
export function firstDifference(shape: Shape, a: unknown, b: unknown): FieldPath | undefined {
  if (a === b || shape === 'harmless') return undefined;
  const within = (
    step: string | number,
    inner: Shape,
    one: unknown,
    other: unknown,
  ): FieldPath | undefined => {
    const path = firstDifference(inner, one, other);
    return path && [step, ...path];
  };
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let index = 0; index < Math.max(a.length, b.length); index++) {
      const found = within(index, isListShape(shape) ? shape[0] : 'any', a[index], b[index]);
      if (found) return found;
    }
    return undefined;
  }
  if (!isRecord(a) || !isRecord(b)) return (a ?? undefined) === (b ?? undefined) ? undefined : [];
  const members = typeof shape === 'string' || isListShape(shape) ? {} : shape;
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const found = within(key, getOwn(members, key) ?? members['*'] ?? 'any', getOwn(a, key), getOwn(b, key));
    if (found) return found;
  }
  return undefined;
}

/** Whether two values differ in harmless fields at most. */
export function isEquivalent(shape: Shape, a: unknown, b: unknown): boolean {
  return jsonEqual(a, b) || firstDifference(shape, a, b) === undefined;
}

import type { FieldPath } from '@pureplane/core';
import { getOwn, isRecord } from '@pureplane/core/internal';
import { type Checked, isListShape, type Shape } from './shape.js';

/** What a check finds, besides the value. */
export interface Findings {
  readonly faults: { path: FieldPath; expected: string }[];
  /** The fields that are set, and that the table has as unread or not at all. */
  readonly unread: FieldPath[];
}

interface Walk extends Findings {
  readonly path: FieldPath;
  hasNull: boolean;
}

/** Checks a value against its shape, in place. `value` is absent if there are faults. */
export function check<S extends Shape>(
  shape: S,
  given: unknown,
  at: FieldPath,
): Findings & { value?: Checked<S> } {
  const walk: Walk = { faults: [], unread: [], path: [...at], hasNull: false };
  visit(shape, given, walk);
  const value = walk.hasNull ? withoutNulls(given) : given;
  const isChecked = (_: unknown): _ is Checked<S> => walk.faults.length === 0;
  return isChecked(value) ? { value, faults: walk.faults, unread: walk.unread } : walk;
}

function visit(shape: Shape, value: unknown, walk: Walk): void {
  if (typeof shape === 'string') visitLeaf(shape, value, walk);
  else if (isListShape(shape)) visitList(shape[0], value, walk);
  else visitMembers(shape, value, walk);
}

function visitLeaf(shape: Extract<Shape, string>, value: unknown, walk: Walk): void {
  if (shape === 'text') expect(typeof value === 'string', 'a string', walk);
  else if (shape === 'texts') visitList('text', value, walk);
  else if (shape === 'number') expect(typeof value === 'number', 'a number', walk);
  else if (shape === 'flag') expect(typeof value === 'boolean', 'true or false', walk);
  else if (shape === 'labels') visitMembers({ '*': 'text' }, value, walk);
  else if (shape === 'unread') {
    // These say what leaving the field out would.
    const isDefault = value === false || value === '' || (Array.isArray(value) && value.length === 0);
    if (!isDefault) walk.unread.push([...walk.path]);
  } else if (shape !== 'any' && shape !== 'harmless') {
    const choices = shape.slice('one of '.length).split('|');
    expect(typeof value === 'string' && choices.includes(value), `one of ${choices.join(', ')}`, walk);
  }
}

function visitList(item: Shape, value: unknown, walk: Walk): void {
  expect(Array.isArray(value), 'a list', walk);
  if (!Array.isArray(value)) return;
  for (let index = 0; index < value.length; index++) {
    if (item === 'text' && typeof value[index] === 'string') continue;
    walk.path.push(index);
    visit(item, value[index], walk);
    walk.path.pop();
  }
}

function visitMembers(shape: Readonly<Record<string, Shape>>, value: unknown, walk: Walk): void {
  expect(isRecord(value), 'an object', walk);
  if (!isRecord(value)) return;
  for (const key of Object.keys(value)) {
    walk.path.push(key);
    if (value[key] === null) walk.hasNull = true;
    else visit(getOwn(shape, key) ?? shape['*'] ?? 'unread', value[key], walk);
    walk.path.pop();
  }
}

function expect(holds: boolean, expected: string, walk: Walk): void {
  if (!holds) walk.faults.push({ path: [...walk.path], expected });
}

/** The server prunes null members before Istio sees them. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) => (member === null ? [] : [[key, withoutNulls(member)]])),
  );
}

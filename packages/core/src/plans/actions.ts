import jsonPatch from 'fast-json-patch';
import { escapeLikeGo } from '../json/go.js';
import { jsonEqual, valueAt } from '../json/value.js';
import type { KubernetesObject } from '../objects/object.js';
import { checkOptions, oneOf } from '../options.js';
import type { ActionTarget, DeleteAction, Operation, PatchAction } from './plan.js';
import { formatPointer, parsePointer } from './pointer.js';
import { targetOf } from './target.js';

/** How a write makes sure that the object is still as the planner saw it. */
export interface GuardOptions {
  /**
   * `version`, the default, refuses after any change at all. Use `fields` when an earlier action of the same
   * plan writes the object too and so moves its version: it pins the uid and the values being replaced.
   */
  readonly guard?: 'version' | 'fields';
}

const GUARD = /* @__PURE__ */ oneOf('version', 'fields');

/** Options of {@link planPatch}. */
export interface PlanPatchOptions extends GuardOptions {
  /** Patch `status` and nothing else. Without it, `status` is left alone. */
  readonly subresource?: 'status';
}

/**
 * The guarded JSON Patch that turns `current` into `desired`, or `undefined` if they are the same.
 * Both are plain JSON.
 *
 * @example
 * planPatch(secret, { ...secret, data: { user: 'YWRh' } });
 * // { type: 'patch', target, patch: [test uid, test resourceVersion, replace /data/user] }
 */
export function planPatch(
  current: KubernetesObject,
  desired: KubernetesObject,
  options: PlanPatchOptions = {},
): PatchAction<ActionTarget> | undefined {
  checkOptions(options, { guard: GUARD, subresource: oneOf('status') });
  const { subresource, guard = 'version' } = options;
  const writable = ({ status, ...rest }: KubernetesObject): object => (subresource ? { status } : rest);
  const changes = diff(writable(current), writable(desired));
  if (changes.length === 0) return undefined;
  const pins = preconditionsOf(current, guard);
  const tests: Operation[] = [
    ...Object.entries(pins).map(
      ([field, value]): Operation => ({ op: 'test', path: `/metadata/${field}`, value }),
    ),
    ...(pins.resourceVersion === undefined ? testOldValues(current, changes) : []),
  ];
  return {
    type: 'patch',
    target: targetOf(current),
    ...(subresource && { subresource }),
    patch: [...tests, ...changes],
  };
}

/**
 * The action that deletes an object, unless it has been changed or replaced since it was read.
 *
 * @example
 * planDelete(secret); // { type: 'delete', target, preconditions: { uid, resourceVersion } }
 */
export function planDelete(
  current: KubernetesObject,
  options: GuardOptions = {},
): DeleteAction<ActionTarget> {
  checkOptions(options, { guard: GUARD });
  const preconditions = preconditionsOf(current, options.guard ?? 'version');
  return {
    type: 'delete',
    target: targetOf(current),
    ...(Object.keys(preconditions).length > 0 && { preconditions }),
  };
}

function preconditionsOf(
  { metadata }: KubernetesObject,
  guard: 'version' | 'fields',
): NonNullable<DeleteAction['preconditions']> {
  return {
    ...(metadata?.uid && { uid: metadata.uid }),
    ...(guard === 'version' && metadata?.resourceVersion && { resourceVersion: metadata.resourceVersion }),
  };
}

function diff(current: object, desired: object): Operation[] {
  if (jsonEqual(current, desired)) return [];
  // An `undefined` member would be taken for one that exists.
  const [before, after]: object[] = [jsonPatch.deepClone(current), jsonPatch.deepClone(desired)];
  const changes: Operation[] = [];
  const replacedWhole = new Set<string>();
  for (const change of jsonPatch.compare(before ?? {}, after ?? {})) {
    const keys = parsePointer(change.path);
    const refused = keys.findIndex(isRefusedKey);
    if (refused < 0 && change.op !== '_get') changes.push(change);
    else replacedWhole.add(formatPointer(keys.slice(0, refused)));
  }
  // These come last, so they hold whatever the steps before did inside them.
  for (const path of replacedWhole)
    changes.push({ op: 'replace', path, value: valueAt(after, parsePointer(path)) });
  return changes;
}

/** JavaScript patch libraries refuse these in a pointer, though they are legal keys. */
function isRefusedKey(key: string, index: number, keys: readonly string[]): boolean {
  return key === '__proto__' || (key === 'prototype' && keys[index - 1] === 'constructor');
}

/** A change inside a list tests the whole list, since indexes shift. JSON Patch cannot test for absence. */
function testOldValues(current: KubernetesObject, changes: readonly Operation[]): Operation[] {
  const tests = new Map<string, Operation>();
  for (const change of changes) {
    const keys = parsePointer(change.path);
    const list = keys.findIndex((_, length) => Array.isArray(valueAt(current, keys.slice(0, length))));
    const pinned = list < 0 ? keys : keys.slice(0, list);
    for (const test of testsOf(pinned, valueAt(current, pinned))) tests.set(test.path, test);
  }
  return [...tests.values()];
}

/**
 * The API server compares a tested string with its own encoding byte for byte, and Go escapes some characters
 * that JavaScript does not. Such a test would always fail, so only the values around that string are tested.
 */
function testsOf(keys: readonly string[], value: unknown): Operation[] {
  if (value === undefined) return [];
  const json = JSON.stringify(value);
  if (escapeLikeGo(json) === json) return [{ op: 'test', path: formatPointer(keys), value }];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => testsOf([...keys, key], member));
}

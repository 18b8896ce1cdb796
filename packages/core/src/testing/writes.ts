import { createReporter } from '../diagnostics/reporter.js';
import { type Diagnostic, hasErrors, type InputCode } from '../diagnostics/result.js';
import { jsonEqual } from '../json/value.js';
import type { Limits } from '../limits.js';
import { keyOf, type ObjectRef, refOf } from '../objects/object.js';
import { type ClusterObject, readObject } from '../objects/read.js';
import type { CreateAction, DeleteAction, PatchAction } from '../plans/plan.js';
import { parsePointer } from '../plans/pointer.js';
import { admit } from './admission.js';
import { applyJsonPatch } from './json-patch.js';
import type { Store } from './store.js';

/** The codes that `applyPlan` reports. */
export type ApplyPlanCode =
  | InputCode
  | 'already-exists'
  | 'field-immutable'
  | 'not-found'
  | 'object-invalid'
  | 'patch-invalid'
  | 'precondition-failed'
  | 'write-ignored';

/** What one action works on, and where its findings go. */
export interface Write {
  readonly store: Store;
  readonly timestamp: string;
  readonly limits: Limits;
  readonly diagnostics: Diagnostic<ApplyPlanCode>[];
}

const REPLAN = 'Read the objects again and make a new plan.';
const USE_SUBRESOURCE = "Write status, and only status, in a patch with subresource: 'status'.";
const SERVER_FIELDS = ['generation', 'creationTimestamp', 'deletionTimestamp'] as const;

/** Creates an object as a POST would. */
export function create(action: CreateAction, write: Write): void {
  const object = read(action.object, write);
  if (object === undefined) return;
  const { store, diagnostics } = write;
  const { metadata } = object;
  if (!metadata.name && metadata.generateName) metadata.name = store.generateName(refOf(object));
  const ref = refOf(object);
  const report = createReporter(diagnostics, ref);
  if (store.get(ref)) report.error('already-exists', ['metadata', 'name'], 'The name is taken.', REPLAN);
  if (metadata.resourceVersion) {
    const path = ['metadata', 'resourceVersion'];
    report.error('object-invalid', path, 'A new object has no version.', 'Leave it out.');
  }
  if (object.status !== undefined) {
    report.warning('write-ignored', ['status'], 'The status of a new object is dropped.', USE_SUBRESOURCE);
    delete object.status;
  }
  admit(object, undefined, report.error);
  if (hasErrors(diagnostics)) return;
  for (const field of SERVER_FIELDS) delete metadata[field];
  metadata.uid = store.nextUid(ref);
  metadata.creationTimestamp = write.timestamp;
  if (object.spec !== undefined) metadata.generation = 1;
  store.put(object);
}

/** Patches an object, or its status, as a PATCH would. */
export function patch(action: PatchAction, write: Write): void {
  const stored = find(action.target, write);
  if (stored === undefined) return;
  const report = createReporter(write.diagnostics, action.target);
  const outcome = applyJsonPatch(stored, action.patch);
  if ('refused' in outcome) {
    const { op, path } = outcome.refused;
    if (op === 'test')
      report.error('precondition-failed', parsePointer(path), 'The value has changed.', REPLAN);
    else report.error('patch-invalid', parsePointer(path), 'The patch cannot be applied here.', REPLAN);
    return;
  }
  const patched = read(outcome.patched, write);
  if (patched === undefined) return;
  if (keyOf(refOf(patched)) !== keyOf(refOf(stored)) || patched.metadata.uid !== stored.metadata.uid) {
    report.error(
      'field-immutable',
      ['metadata'],
      'The identity of an object cannot change.',
      'Create another.',
    );
  }
  const { resourceVersion = stored.metadata.resourceVersion } = patched.metadata;
  if (resourceVersion !== stored.metadata.resourceVersion) {
    report.error('precondition-failed', ['metadata', 'resourceVersion'], 'The object has changed.', REPLAN);
  }
  const next = action.subresource ? withStatus(stored, patched.status) : withStatus(patched, stored.status);
  if (!jsonEqual(next, patched)) {
    report.warning('write-ignored', ['status'], 'Part of the patch has no effect.', USE_SUBRESOURCE);
  }
  admit(next, stored, report.error);
  if (!hasErrors(write.diagnostics)) update(stored, next, write.store);
}

/** Deletes an object as a DELETE would: one with finalizers is only marked. */
export function remove({ target, preconditions = {} }: DeleteAction, write: Write): void {
  const stored = find(target, write);
  if (stored === undefined) return;
  const report = createReporter(write.diagnostics, target);
  const { metadata } = stored;
  for (const field of ['uid', 'resourceVersion'] as const) {
    if (preconditions[field] !== undefined && preconditions[field] !== metadata[field]) {
      report.error('precondition-failed', ['metadata', field], 'The object has changed.', REPLAN);
    }
  }
  if (hasErrors(write.diagnostics)) return;
  if (!metadata.finalizers?.length) {
    write.store.delete(target);
  } else if (!metadata.deletionTimestamp) {
    metadata.deletionTimestamp = write.timestamp;
    if (metadata.generation !== undefined) metadata.generation++;
    write.store.put(stored);
  }
}

function update(stored: ClusterObject, next: ClusterObject, store: Store): void {
  for (const field of [...SERVER_FIELDS, 'resourceVersion'] as const) {
    if (stored.metadata[field] === undefined) delete next.metadata[field];
    else Object.assign(next.metadata, { [field]: stored.metadata[field] });
  }
  if (jsonEqual(stored, next)) return;
  const { metadata } = next;
  if (metadata.generation !== undefined && !jsonEqual(stored.spec, next.spec)) metadata.generation++;
  if (metadata.deletionTimestamp && !metadata.finalizers?.length) store.delete(refOf(next));
  else store.put(next);
}

function withStatus({ status: _, metadata, ...object }: ClusterObject, status: unknown): ClusterObject {
  return { ...object, metadata: { ...metadata }, ...(status !== undefined && { status }) };
}

function find(target: ObjectRef, { store, diagnostics }: Write): ClusterObject | undefined {
  const stored = store.get(target);
  if (!stored) createReporter(diagnostics, target).error('not-found', [], 'There is no such object.', REPLAN);
  return stored;
}

function read(input: unknown, { limits, diagnostics }: Write): ClusterObject | undefined {
  const result = readObject(input, limits);
  for (const diagnostic of result.diagnostics) diagnostics.push(diagnostic);
  return result.ok ? result.value : undefined;
}

import { type Diagnostic, type NewObject, type ObjectLike, type Result, refOf } from '@pureplane/core';
import {
  CappedList,
  type ClusterObject,
  conclude,
  createReporter,
  fail,
  isRecord,
  jsonEqual,
  type KindFilter,
  readObject,
  readObjects,
  succeed,
} from '@pureplane/core/internal';
import type { AuthzCode, Findings } from '../model/codes.js';
import type { AuthzLimits } from '../model/limits.js';
import { reviewAggregate, reviewRbacObject, type Target } from './findings.js';
import { identify, readRbacObject } from './read.js';
import type { RbacStore } from './store.js';

/** One event of a Kubernetes watch. */
export interface WatchEvent {
  /** `ADDED`, `MODIFIED`, `DELETED` or `BOOKMARK`. */
  readonly type: string;
  readonly object: ObjectLike;
}

/** How an object reaches a store: as one of a list, or by an event. */
export type Change = 'list' | 'put' | 'delete';

/** A check that has to wait until all objects are in. */
export type Review = () => void;

/** Takes objects into an authorizer's stores. */
export interface Loader {
  readonly isWanted: KindFilter;
  apply(object: ClusterObject, change: Change, diagnostics: Findings): Review | undefined;
}

/** Takes a list into the stores. The caller runs the `reviews` that it adds once every list is in. */
export function loadObjects(
  objects: unknown,
  loader: Loader,
  limits: AuthzLimits,
  diagnostics: Findings,
  reviews: Review[],
): boolean {
  const read = readObjects(objects, loader.isWanted, limits);
  for (const diagnostic of read.diagnostics) diagnostics.push(diagnostic);
  for (const object of read.ok ? read.value : []) {
    const review = loader.apply(object, 'list', diagnostics);
    if (review) reviews.push(review);
  }
  return read.ok;
}

/** Takes one watch event into the stores. */
export function loadEvent(event: unknown, loader: Loader, limits: AuthzLimits): Result<undefined, AuthzCode> {
  const { type, object } = isRecord(event) ? event : { type: undefined, object: undefined };
  if (type === 'BOOKMARK') return succeed(undefined);
  if (type !== 'ADDED' && type !== 'MODIFIED' && type !== 'DELETED') {
    const remedy = 'After an ERROR event, list the objects again and create a new authorizer.';
    return fail([
      {
        code: 'input-invalid',
        severity: 'error',
        path: ['type'],
        message: 'Expected ADDED, MODIFIED, DELETED or BOOKMARK.',
        hint: remedy,
      },
    ]);
  }
  const diagnostics = new CappedList<Diagnostic<AuthzCode>>(limits);
  const read = readObject(object, limits);
  if (!read.ok) return read;
  if (loader.isWanted(read.value.apiVersion, read.value.kind)) {
    loader.apply(read.value, type === 'DELETED' ? 'delete' : 'put', diagnostics)?.();
  }
  return conclude(undefined, diagnostics.items);
}

/** Applies one role or binding to a store. */
export function applyRbacObject(
  object: ClusterObject,
  change: Change,
  target: Target,
  diagnostics: Findings,
): Review | undefined {
  const { store, options } = target;
  const read = change === 'delete' ? undefined : readRbacObject(object, options, store.limits, diagnostics);
  if (read === undefined) {
    // A version that cannot be read must not leave the one before it in force.
    const id = change === 'list' ? undefined : identify(object, options);
    if (id) store.remove(id);
    return undefined;
  }
  const previous = store.put(read);
  // The index of objects knows copies by their metadata, and not those that a default puts in one place.
  if (
    change === 'list' &&
    previous &&
    !jsonEqual({ ...previous, manifest: null }, { ...read, manifest: null })
  ) {
    const message = 'It is given more than once, with different content. The last one counts.';
    createReporter(diagnostics, refOf(object)).warning('object-duplicate', [], message, 'Remove the other.');
  }
  const isEdit =
    change === 'put' &&
    object.kind === 'ClusterRole' &&
    previous?.type === 'role' &&
    previous.stored &&
    !object.metadata.resourceVersion;
  return () => {
    reviewRbacObject(read, target, diagnostics);
    // No controller will follow an edit that did not come from the server.
    for (const role of isEdit ? store.aggregation.roles : [])
      if (role.stored && role.selectors.length > 0) reviewAggregate(role, store, diagnostics);
  };
}

/** Adds the default roles and bindings of which a store has no namesake. */
export function addMissing(store: RbacStore, defaults: readonly NewObject[]): void {
  for (const object of defaults) {
    const read = readRbacObject({ ...object, metadata: { ...object.metadata } }, {}, store.limits, []);
    if (read && !store.get(read)) store.put(read);
  }
}

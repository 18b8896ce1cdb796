import type { NewObject, ObjectRef } from '../objects/object.js';

/** One step of a JSON Patch (RFC 6902). */
export type Operation =
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; path: string; from: string };

/** Create an object. The server refuses a name that exists. */
export interface CreateAction {
  type: 'create';
  object: NewObject;
}

/** Send a JSON Patch. Its `test` steps make the server refuse it if the object has changed. */
export interface PatchAction {
  type: 'patch';
  target: ObjectRef;
  subresource?: 'status';
  patch: Operation[];
}

/** Delete an object, provided that it is still the one that was seen. */
export interface DeleteAction {
  type: 'delete';
  target: ObjectRef;
  preconditions?: { uid?: string; resourceVersion?: string };
}

/** One write to the API server. */
export type Action = CreateAction | PatchAction | DeleteAction;

/** Writes to make in order. Stop at the first that fails, read the objects again, and plan again. */
export interface Plan {
  actions: Action[];
  /** When to plan again even if nothing changes. */
  requeueAfterSeconds?: number;
}

import type { NewObject, ObjectRef } from '../objects/object.js';

/** One step of a JSON Patch (RFC 6902). */
export type Operation =
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; path: string; from: string };

/** The object that an action writes, with the name of its resource, which a client needs for the URL. */
export interface ActionTarget extends ObjectRef {
  /** Such as `secrets` or `apirules`. */
  plural: string;
}

/** Create an object. The server refuses a name that exists. */
export interface CreateAction {
  type: 'create';
  object: NewObject;
}

/** Send a JSON Patch. Its `test` steps make the server refuse it if the object has changed. */
export interface PatchAction<Target = ObjectRef> {
  type: 'patch';
  target: Target;
  subresource?: 'status';
  patch: Operation[];
}

/** Delete an object, provided that it is still the one that was seen. */
export interface DeleteAction<Target = ObjectRef> {
  type: 'delete';
  target: Target;
  preconditions?: { uid?: string; resourceVersion?: string };
}

/** One write to the API server. */
export type Action<Target = ObjectRef> = CreateAction | PatchAction<Target> | DeleteAction<Target>;

/** An action as our planners give it. One that you write yourself, for `applyPlan`, needs no `plural`. */
export type PlannedAction = Action<ActionTarget>;

/** Writes to make in order. Stop at the first that fails, read the objects again, and plan again. */
export interface Plan<Step extends Action = Action> {
  actions: Step[];
  /** When to plan again even if nothing changes. */
  requeueAfterSeconds?: number;
}

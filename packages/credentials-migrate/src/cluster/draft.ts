import {
  type NewObject,
  type Operation,
  type PlannedAction,
  planDelete,
  planPatch,
  targetOf,
} from '@pureplane/core';
import { type ClusterObject, jsonEqual } from '@pureplane/core/internal';
import { type Snapshot, scopedKey } from './snapshot.js';

/**
 * The actions planned so far, and the objects as they will then be. Later steps read through it, so one
 * plan goes as far as a controller would in many rounds.
 */
export class Draft {
  readonly actions: PlannedAction[] = [];
  /** A written object has no `resourceVersion`, since only the server knows it. `null` is a deleted one. */
  private readonly written = new Map<string, ClusterObject | null>();

  constructor(private readonly snapshot: Snapshot) {}

  get(kind: string, namespace: string, name: string): ClusterObject | undefined {
    const written = this.written.get(keyOf({ kind, metadata: { namespace, name } }));
    return written === undefined ? this.snapshot.get(kind, namespace, name) : (written ?? undefined);
  }

  /** An object with the writes planned so far. */
  latest(object: ClusterObject): ClusterObject {
    return this.written.get(keyOf(object)) ?? object;
  }

  isWritten(object: ClusterObject): boolean {
    return this.written.has(keyOf(object));
  }

  create(object: NewObject & ClusterObject): ClusterObject {
    this.actions.push({ type: 'create', object });
    this.written.set(keyOf(object), object);
    return object;
  }

  /** Patches an object, or its status, unless `change` leaves it as it is. */
  update(
    object: ClusterObject,
    change: (latest: ClusterObject) => ClusterObject,
    subresource?: 'status',
  ): void {
    const current = this.latest(object);
    const desired = change(current);
    const guard = this.isWritten(object) ? 'fields' : 'version';
    const action = planPatch(current, desired, { guard, ...(subresource && { subresource }) });
    if (!action) return;
    this.actions.push(action);
    const { resourceVersion: _, ...metadata } = desired.metadata;
    if (metadata.generation !== undefined && !jsonEqual(current.spec, desired.spec)) metadata.generation++;
    this.written.set(keyOf(object), { ...desired, metadata });
  }

  delete(object: ClusterObject): void {
    this.actions.push(planDelete(this.latest(object)));
    this.written.set(keyOf(object), null);
  }

  /**
   * Stops the plan here if an object that the next step relies on has changed. The patch holds only
   * tests, so it writes nothing and the object keeps its version.
   */
  requireUnchanged(object: ClusterObject): void {
    const { uid, resourceVersion } = object.metadata;
    if (this.isWritten(object) || !resourceVersion) return;
    const test = (field: string, value: string): Operation => ({
      op: 'test',
      path: `/metadata/${field}`,
      value,
    });
    const patch = [...(uid ? [test('uid', uid)] : []), test('resourceVersion', resourceVersion)];
    this.actions.push({ type: 'patch', target: targetOf(object), patch });
  }
}

function keyOf({ kind, metadata }: Pick<ClusterObject, 'kind' | 'metadata'>): string {
  return `${kind}/${scopedKey(metadata.namespace ?? '', metadata.name ?? '')}`;
}

import { type FieldPath, formatPath, formatRef, type ObjectRef, refOf } from '@pureplane/core';
import { type ClusterObject, compareUtf8, groupOf, listAt } from '@pureplane/core/internal';
import { check, type Findings } from '../fields/check.js';
import type { Checked } from '../fields/shape.js';
import { type FIELDS, shapeOf } from '../fields/table.js';

/** An object that has been checked against the table of fields. */
export interface Resource<Spec = unknown> {
  /** `<group>/<kind>`. */
  readonly type: string;
  readonly object: ClusterObject;
  readonly namespace: string;
  readonly name: string;
  /** What explanations call it: the object in the user's files that it is, or that it was made from. */
  readonly ref: ObjectRef;
  readonly spec: Spec;
  /** The fields that are set and not modelled. For a kind that is not modelled, it is `spec`. */
  readonly unread: readonly Readonly<FieldPath>[];
  /** The APIRule or Function that it was made from. */
  readonly origin?: Resource | undefined;
}

/** A kind in the table of fields. */
export type ResourceType = keyof typeof FIELDS;

/** The checked spec of a kind. */
export type SpecOf<Type extends ResourceType> = Checked<(typeof FIELDS)[Type]>;

/** A resource of a known kind. */
export type Typed<Type extends ResourceType> = Type extends unknown ? Resource<SpecOf<Type>> : never;

/** The item of a list that a spec may have. */
export type ItemOf<List> = NonNullable<List> extends readonly (infer Item)[] ? Item : never;

/** A place in an object. */
export interface Source {
  readonly resource: Resource;
  readonly path: Readonly<FieldPath>;
}

/** Whether a resource is of one of some kinds. */
export function isOfType<Type extends ResourceType>(
  resource: Resource,
  ...types: readonly Type[]
): resource is Typed<Type> {
  return types.some((type) => type === resource.type);
}

/** Checks an object. It is a resource only if `faults` is empty. */
export function toResource(
  object: ClusterObject,
  origin?: Resource,
  type = `${groupOf(object.apiVersion)}/${object.kind}`,
): { resource: Resource; faults: Findings['faults'] } {
  const hasNoPatch = object.kind === 'EnvoyFilter' && listAt(object, 'spec', 'configPatches').length === 0;
  const { value, faults, unread } = check(hasNoPatch ? 'harmless' : shapeOf(type), object.spec ?? {}, [
    'spec',
  ]);
  const namespace = object.metadata.namespace || 'default';
  const own = refOf(object);
  const isClusterWide = type === '/Namespace' || object.kind === 'GatewayClass';
  const ref = origin?.ref ?? (isClusterWide || own.namespace ? own : { ...own, namespace });
  return { resource: { type, object, namespace, name: own.name, ref, spec: value, unread, origin }, faults };
}

/** Istio's order of objects: the oldest first, then by name and namespace. One that is yet to be created is last. */
export function byAge(a: Resource, b: Resource): number {
  const created = ({ object }: Resource): string => object.metadata.creationTimestamp ?? '~';
  return (
    compareUtf8(created(a), created(b)) ||
    compareUtf8(a.name, b.name) ||
    compareUtf8(a.namespace, b.namespace)
  );
}

/** The question that an unread field raises. */
export function unreadAt(resource: Resource, path: Readonly<FieldPath>): { unknown: string; source: Source } {
  const field = path.length > 1 ? `${formatPath([...path])} in ` : '';
  return { unknown: `${field}${formatRef(resource.ref)}, which is not modelled`, source: { resource, path } };
}

/** The questions that the unread fields under a path raise. */
export function unreadUnder(resource: Resource, ...start: FieldPath): { unknown: string; source: Source }[] {
  return resource.unread
    .filter((path) => start.every((step, index) => path[index] === step))
    .map((path) => unreadAt(resource, path));
}

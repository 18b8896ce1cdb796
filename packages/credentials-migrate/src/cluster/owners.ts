import type { NewObjectMeta, OwnerReference } from '@pureplane/core';
import type { ClusterObject } from '@pureplane/core/internal';
import { ownerReferenceTo } from '@pureplane/vcap-services-builder/internal';

/** Whether an object has this owner. An owner from a manifest has no uid, and goes by its name. */
export function isOwnedBy(object: ClusterObject, owner: ClusterObject): boolean {
  const { uid } = owner.metadata;
  return ownersOf(object).some((reference) => names(reference, owner) && (!uid || reference.uid === uid));
}

/** Whether something else owns an object. A reference to an earlier object of the owner's name does not count. */
export function hasOtherOwner(object: ClusterObject, owner: ClusterObject): boolean {
  return ownersOf(object).some((reference) => !names(reference, owner));
}

/** Metadata with a reference to the owner, in place of any earlier one to an object of that name. */
export function withOwner<Meta extends NewObjectMeta>(
  metadata: Meta,
  owner: ClusterObject,
  role: 'owner' | 'controller',
): Meta {
  const plain = ownerReferenceTo(owner);
  if (!plain) return metadata;
  const references = metadata.ownerReferences ?? [];
  const canControl = !references.some((other) => other.controller && !names(other, owner));
  const reference =
    role === 'controller' && canControl ? { ...plain, controller: true, blockOwnerDeletion: true } : plain;
  const index = references.findIndex((other) => names(other, owner));
  return {
    ...metadata,
    ownerReferences: index < 0 ? [...references, reference] : references.with(index, reference),
  };
}

/** The metadata of a new object in its owner's namespace. */
export function ownedMetadata(
  name: string,
  owner: ClusterObject,
  role: 'owner' | 'controller',
): NewObjectMeta {
  const { namespace } = owner.metadata;
  return withOwner<NewObjectMeta>({ name, ...(namespace && { namespace }) }, owner, role);
}

function ownersOf({ metadata }: ClusterObject): OwnerReference[] {
  return metadata.ownerReferences ?? [];
}

function names(reference: OwnerReference, owner: ClusterObject): boolean {
  return reference.kind === owner.kind && reference.name === owner.metadata.name;
}

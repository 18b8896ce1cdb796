import type { ObjectRef } from '../diagnostics/result.js';

export type { ObjectRef };

/** Ties an object's life to its owner's. */
export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** The metadata that a client writes. */
export interface NewObjectMeta {
  name?: string;
  generateName?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
}

/** Metadata as the API server sends it. */
export interface ObjectMeta extends NewObjectMeta {
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string | null;
  deletionTimestamp?: string | null;
}

/** An object of any kind, as plain JSON. */
export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata?: ObjectMeta;
  [field: string]: unknown;
}

/** An object to create. It has no timestamps, so it also fits clients that type those as `Date`. */
export interface NewObject extends KubernetesObject {
  metadata?: NewObjectMeta;
}

interface TypedObjectLike {
  readonly apiVersion?: string | undefined;
  readonly kind?: string | undefined;
  readonly metadata?: object | undefined;
}

/**
 * What functions accept as an object: wire JSON, a literal, or a client's class such as `V1Secret`.
 * A list (`List`, `SecretList`) stands for its items.
 */
export type ObjectLike = TypedObjectLike | (TypedObjectLike & { readonly [field: string]: unknown });

/** The API group of an `apiVersion`; the core group is `''`. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/**
 * The reference to an object. One that has no name yet goes by its `generateName`.
 *
 * @example
 * refOf(secret); // { apiVersion: 'v1', kind: 'Secret', namespace: 'shop', name: 'db' }
 */
export function refOf(object: Pick<KubernetesObject, 'apiVersion' | 'kind' | 'metadata'>): ObjectRef {
  const { apiVersion, kind, metadata } = object;
  const name = textOf(metadata?.name) || textOf(metadata?.generateName);
  const namespace = textOf(metadata?.namespace);
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

/** A key that is equal for references to the same object, in whichever version it was read. */
export function keyOf({ apiVersion, kind, namespace = '', name }: ObjectRef): string {
  return JSON.stringify([groupOf(apiVersion), kind, namespace, name]);
}

// A reference must be had even for an object whose metadata is the fault being reported.
function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

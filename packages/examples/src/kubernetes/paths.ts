import type { ObjectRef } from '@pureplane/core';
import { targetOf } from '@pureplane/core';

/** The path of a kind's objects, in one namespace or in all. */
export function collectionPath({ apiVersion, kind, namespace }: Omit<ObjectRef, 'name'>): string {
  const { plural } = targetOf({ apiVersion, kind });
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${scope}/${plural}`;
}

/** The path of one object. */
export function objectPath(ref: ObjectRef): string {
  return `${collectionPath(ref)}/${encodeURIComponent(ref.name)}`;
}

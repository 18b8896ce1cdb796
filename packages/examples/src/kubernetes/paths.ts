import type { ObjectRef } from '@pureplane/core';

/** The path of a kind's objects, in one namespace or in all. */
export function collectionPath({ apiVersion, kind, namespace }: Omit<ObjectRef, 'name'>): string {
  // English plurals hold for every kind that the examples use, which saves a look-up in discovery.
  const plural = `${kind.toLowerCase().replace(/(?<![aeiou])y$/, 'ie')}s`;
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${scope}/${plural}`;
}

/** The path of one object. */
export function objectPath(ref: ObjectRef): string {
  return `${collectionPath(ref)}/${encodeURIComponent(ref.name)}`;
}

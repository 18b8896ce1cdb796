import assert from 'node:assert/strict';
import { type KubernetesObject, type ObjectRef, refOf } from '@pureplane/core';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { collectionPath, objectPath } from '../../examples/src/kubernetes/paths.js';
import { eventually } from './process.js';

interface Crd {
  spec: { group: string; names: { plural: string }; versions: { name: string; served: boolean }[] };
}

const CONCURRENCY = 16;

/** Creates an object. An unknown field is an error. */
export function create(client: Client, object: KubernetesObject): Promise<KubernetesObject> {
  const query = { fieldValidation: 'Strict' };
  return client.call('POST', collectionPath(refOf(object)), { query, body: object });
}

/** Reads an object, in the version that the reference names. */
export function read(client: Client, ref: ObjectRef): Promise<KubernetesObject> {
  return client.call('GET', objectPath(ref));
}

/** Sends a merge patch. */
export function merge(
  client: Client,
  ref: ObjectRef,
  body: object,
  subresource = '',
): Promise<KubernetesObject> {
  const path = objectPath(ref) + (subresource && `/${subresource}`);
  return client.call('PATCH', path, { body, contentType: 'application/merge-patch+json' });
}

/** Creates or updates an object by server-side apply. */
export function apply(client: Client, object: KubernetesObject): Promise<KubernetesObject> {
  return client.call('PATCH', objectPath(refOf(object)), {
    query: { fieldManager: 'suite', fieldValidation: 'Strict', force: 'true' },
    body: object,
    contentType: 'application/apply-patch+yaml',
  });
}

/** A Namespace. */
export function namespaceNamed(name: string): KubernetesObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

/** Stands in for another project's CRD, where a test only needs the kind to exist. The first version is stored. */
export function schemalessCrd(group: string, kind: string, names = ['v1alpha1']): KubernetesObject {
  const plural = `${kind.toLowerCase().replace(/cy$/, 'cie')}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = names.map((name, index) => ({
    name,
    served: true,
    storage: index === 0,
    subresources: { status: {} },
    schema,
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

/** Maps items a few at a time, keeping their order. */
export async function mapConcurrently<T, U>(items: readonly T[], map: (item: T) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await map(item);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, work));
  return results;
}

/** Applies CRDs, and waits until discovery has every version that they serve. */
export async function installCrds(client: Client, crds: readonly KubernetesObject[]): Promise<void> {
  await mapConcurrently(crds, async (crd) => {
    await apply(client, crd);
    const { group, names, versions } = (await client.call<Crd>('GET', objectPath(refOf(crd)))).spec;
    for (const version of versions.filter(({ served }) => served)) {
      await eventually(async () => {
        const path = `/apis/${group}/${version.name}`;
        const { resources } = await client.call<{ resources: { name: string }[] }>('GET', path);
        assert(resources.some(({ name }) => name === names.plural));
      });
    }
  });
}

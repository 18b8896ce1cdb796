import { type KubernetesObject, refOf } from '@pureplane/core';
import type { KorifiVersion } from '@pureplane/vcap-services-builder';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { create, installCrds, merge, schemalessCrd } from './cluster-objects.js';
import { readDataManifests } from './conformance-data.js';

/** Installs the CRDs of a release of Korifi, such as `0.14`. */
export function installKorifiCrds(client: Client, release: KorifiVersion): Promise<void> {
  const files = [
    `releases/v${release}.0/cfserviceinstances`,
    `releases/v${release}.0/cfservicebindings`,
    'servicebinding/servicebindings-runtime-v0.8.0',
  ];
  return installCrds(client, [
    schemalessCrd('korifi.cloudfoundry.org', 'CFApp'),
    ...files.flatMap((file) => readDataManifests(`korifi/crds/${file}.yaml`)),
  ]);
}

/** Creates objects that were made up as stored ones, with their status. Owners must come before what they own. */
export async function restore(client: Client, objects: readonly KubernetesObject[]): Promise<void> {
  const uids = new Map<string | undefined, string | undefined>();
  for (const { status, metadata = {}, ...object } of objects) {
    const { uid, resourceVersion: _, ownerReferences = [], ...rest } = metadata;
    const owners = ownerReferences.map((owner) => ({ ...owner, uid: uids.get(owner.uid) ?? owner.uid }));
    const created = await create(client, { ...object, metadata: { ...rest, ownerReferences: owners } });
    uids.set(uid, created.metadata?.uid);
    if (status !== undefined) await merge(client, refOf(created), { status }, 'status');
  }
}

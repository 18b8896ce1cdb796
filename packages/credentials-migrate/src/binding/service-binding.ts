import type { NewObject, NewObjectMeta } from '@pureplane/core';
import { type ClusterObject, isRecord, jsonEqual } from '@pureplane/core/internal';
import type { Projection } from '@pureplane/vcap-services-builder';
import {
  KORIFI_API_VERSION,
  KORIFI_GROUP,
  type KorifiBinding,
} from '@pureplane/vcap-services-builder/internal';
import { isOwnedBy, ownedMetadata, withOwner } from '../cluster/owners.js';
import { textAt } from '../cluster/snapshot.js';
import type { Planning } from '../planning/planning.js';

/** The label by which a ServiceBinding finds an app's StatefulSets. */
export const APP_LABEL = 'korifi.cloudfoundry.org/app-guid';

/** The fields of a ServiceBinding that the runtime copies into the pod template. */
export type MountSpec = Projection['serviceBinding'] & { name: string };

/** The name of the ServiceBinding that mounts a binding's Secret. */
export function serviceBindingNameOf({ name }: Pick<KorifiBinding, 'name'>): string {
  return `cf-binding-${name}`;
}

/** That ServiceBinding, as the plan so far leaves it. */
export function serviceBindingOf({ draft }: Planning, binding: KorifiBinding): ClusterObject | undefined {
  return draft.get('ServiceBinding', binding.namespace, serviceBindingNameOf(binding));
}

/** What a ServiceBinding mounts today. */
export function mountSpecOf(
  serviceBinding: ClusterObject,
): Partial<Record<keyof MountSpec, string | undefined>> {
  const [name, type, provider] = ['name', 'type', 'provider'].map((field) =>
    textAt(serviceBinding, 'spec', field),
  );
  return { name, type, provider };
}

/** Whether writing `spec` changes the pod template. */
export function changesMount(serviceBinding: ClusterObject, spec: MountSpec): boolean {
  return !jsonEqual(mountSpecOf(serviceBinding), spec);
}

/** A binding's ServiceBinding, as Korifi writes it. */
export function buildServiceBinding(
  binding: Pick<KorifiBinding, 'name' | 'appName' | 'object'>,
  spec: MountSpec,
): NewObject & { metadata: NewObjectMeta } {
  const labels = {
    [`${KORIFI_GROUP}/service-binding-guid`]: binding.name,
    [APP_LABEL]: binding.appName,
    [`${KORIFI_GROUP}/service-credential-binding-type`]: 'app',
  };
  return {
    apiVersion: 'servicebinding.io/v1beta1',
    kind: 'ServiceBinding',
    metadata: { ...ownedMetadata(serviceBindingNameOf(binding), binding.object, 'owner'), labels },
    spec: {
      ...spec,
      service: { apiVersion: KORIFI_API_VERSION, kind: 'CFServiceBinding', name: binding.name },
      workload: {
        apiVersion: 'apps/v1',
        kind: 'StatefulSet',
        selector: { matchLabels: { [APP_LABEL]: binding.appName } },
      },
    },
  };
}

/** Creates the ServiceBinding, or patches it. Others' labels and spec fields stay, since they may shape the pods too. */
export function writeServiceBinding(planning: Planning, binding: KorifiBinding, spec: MountSpec): void {
  const current = serviceBindingOf(planning, binding);
  const desired = buildServiceBinding(binding, spec);
  if (!current) {
    planning.draft.create(desired);
    return;
  }
  const metadata = {
    ...current.metadata,
    labels: { ...current.metadata.labels, ...desired.metadata.labels },
  };
  planning.draft.update(current, () => ({
    ...current,
    metadata: isOwnedBy(current, binding.object) ? metadata : withOwner(metadata, binding.object, 'owner'),
    spec: { ...(isRecord(current.spec) && current.spec), provider: undefined, ...spec },
  }));
}

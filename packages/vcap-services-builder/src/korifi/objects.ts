import {
  type Diagnostic,
  type InputCode,
  type KubernetesObject,
  type OwnerReference,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  compareUtf8,
  createReporter,
  Fields,
  type Selection,
} from '@pureplane/core/internal';
import { Budget, type VcapLimits } from '../limits.js';
import type { Binding } from '../vcap/binding.js';
import { spendSecret } from './secrets.js';

export const KORIFI_GROUP = 'korifi.cloudfoundry.org';
export const KORIFI_API_VERSION = 'korifi.cloudfoundry.org/v1alpha1';
export const INSTANCE_GUID_LABEL = 'korifi.cloudfoundry.org/service-instance-guid';

interface Resource {
  object: ClusterObject;
  name: string;
  /** Empty in a manifest that leaves it out. */
  namespace: string;
  deleting: boolean;
}

/** What is read of a CFServiceInstance. */
export interface KorifiInstance extends Resource {
  displayName: string;
  secretName: string;
  isManaged: boolean;
  label: string | undefined;
  tags: string[];
  /** The Secret with the JSON document, once a controller has found it. */
  credentialsName: string | undefined;
}

/** What is read of a CFServiceBinding, under its old or its new status field names. */
export interface KorifiBinding extends Resource {
  instanceName: string;
  /** Empty for a service key. */
  appName: string;
  displayName: string | undefined;
  /** The flat Secret that the app mounts. */
  mountName: string | undefined;
  credentialsName: string | undefined;
}

/** The objects of a selection, less the Secrets that are past the limits on a document, which get a warning. */
export function withoutOversized(
  { objects }: Selection,
  limits: VcapLimits,
  diagnostics: Diagnostic<InputCode>[],
): ClusterObject[] {
  return objects.filter((object) => {
    const excess = object.kind === 'Secret' && spendSecret(object, new Budget(limits));
    if (!excess) return true;
    const message = `${excess.message} The object was ignored.`;
    diagnostics.push({
      ...excess,
      code: 'object-ignored',
      severity: 'warning',
      message,
      object: refOf(object),
    });
    return false;
  });
}

/** Reads a CFServiceInstance, or warns and returns `undefined`. */
export function readInstance(
  object: ClusterObject,
  diagnostics: Diagnostic<InputCode>[],
): KorifiInstance | undefined {
  return readResource(object, diagnostics, (spec, status) => ({
    displayName: spec.requiredText('displayName'),
    secretName: spec.text('secretName'),
    isManaged: spec.optionalText('type') === 'managed',
    label: spec.optionalText('serviceLabel'),
    tags: spec.texts('tags'),
    credentialsName: nameIn(status, 'credentials'),
  }));
}

/** Reads a CFServiceBinding, or warns and returns `undefined`. */
export function readBinding(
  object: ClusterObject,
  diagnostics: Diagnostic<InputCode>[],
): KorifiBinding | undefined {
  return readResource(object, diagnostics, (spec, status) => ({
    instanceName: spec.child('service').requiredText('name'),
    appName: spec.optionalText('type') === 'key' ? '' : spec.child('appRef').requiredText('name'),
    displayName: spec.optionalText('displayName'),
    mountName: nameIn(status, 'mountSecretRef') ?? nameIn(status, 'binding'),
    credentialsName: nameIn(status, 'envSecretRef') ?? nameIn(status, 'credentials'),
  }));
}

/** Oldest first. Korifi's own order is that of a cache, and would change the variable for no reason. */
export function compareByAge(a: KorifiBinding, b: KorifiBinding): number {
  const createdAt = ({ object }: KorifiBinding): string => object.metadata.creationTimestamp ?? '';
  return compareUtf8(createdAt(a), createdAt(b)) || compareUtf8(a.name, b.name);
}

/** Korifi's pair of objects as a plain binding. */
export function toBinding(
  binding: KorifiBinding,
  instance: KorifiInstance,
  credentialsJson: string | undefined,
): Binding {
  const { name: guid, displayName: name, isManaged, label, tags } = instance;
  return {
    guid: binding.name,
    name: binding.displayName ?? null,
    instance: { guid, name, type: isManaged ? 'managed' : 'user-provided', ...(label && { label }), tags },
    ...(credentialsJson !== undefined && { credentialsJson }),
  };
}

/** The reference to an owner. An object from a manifest has no uid, and so can own nothing yet. */
export function ownerReferenceTo({
  apiVersion,
  kind,
  metadata,
}: KubernetesObject): OwnerReference | undefined {
  return metadata?.uid && metadata.name
    ? { apiVersion, kind, name: metadata.name, uid: metadata.uid }
    : undefined;
}

function nameIn(fields: Fields, key: string): string | undefined {
  return fields.child(key).optionalText('name') || undefined;
}

function readResource<T>(
  object: ClusterObject,
  diagnostics: Diagnostic<InputCode>[],
  read: (spec: Fields, status: Fields) => T,
): (Resource & T) | undefined {
  const before = diagnostics.length;
  const root = new Fields(object, (path, message) => {
    const report = createReporter(diagnostics, refOf(object));
    report.warning('object-ignored', path, `${message} The object was ignored.`, 'Correct the field.');
  });
  const name = root.child('metadata').requiredText('name');
  const { namespace = '', deletionTimestamp } = object.metadata;
  const fields = read(root.child('spec'), root.child('status'));
  return diagnostics.length > before
    ? undefined
    : { object, name, namespace, deleting: Boolean(deletionTimestamp), ...fields };
}

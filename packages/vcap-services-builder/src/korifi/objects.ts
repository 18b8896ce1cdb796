import {
  type Diagnostic,
  type InputCode,
  type KubernetesObject,
  type OwnerReference,
  type Result,
  refOf,
} from '@pureplane/core';
import { type ClusterObject, compareUtf8, createReporter, readObjects } from '@pureplane/core/internal';
import { Fields } from '../fields.js';
import { withFirstFindings } from '../findings.js';
import { Budget, type VcapLimits } from '../limits.js';
import type { Binding } from '../vcap/binding.js';
import { spendSecret } from './secrets.js';

export const KORIFI_GROUP = 'korifi.cloudfoundry.org';
export const KORIFI_API_VERSION = 'korifi.cloudfoundry.org/v1alpha1';
export const INSTANCE_GUID_LABEL = 'korifi.cloudfoundry.org/service-instance-guid';

/**
 * The CRDs that a cluster has. `0.12` is the release that brought JSON credentials and the migration.
 * `0.18` has neither the migration nor ServiceBindings, renames status fields and requires more in specs.
 */
export type KorifiVersion = '0.12' | '0.18';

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

/** `readObjects`, which here also leaves out, with a warning, a Secret past the limits on a document. */
export function readKorifiObjects(
  objects: unknown,
  isWanted: (apiVersion: string, kind: string) => boolean,
  limits: VcapLimits,
): Result<ClusterObject[], InputCode> {
  const read = readObjects(objects, isWanted, limits);
  if (!read.ok) return withFirstFindings(read, limits);
  const value = read.value.filter((object) => {
    const excess = object.kind === 'Secret' && spendSecret(object, new Budget(limits));
    if (!excess) return true;
    const message = `${excess.message} The object was ignored.`;
    createReporter(read.diagnostics, refOf(object)).warning(
      'object-ignored',
      excess.path,
      message,
      excess.hint,
    );
    return false;
  });
  return { ...read, value };
}

/** Reads a CFServiceInstance, or warns and returns `undefined`. */
export function readInstance(
  object: ClusterObject,
  diagnostics: Diagnostic<InputCode>[],
): KorifiInstance | undefined {
  return readResource(object, diagnostics, (spec, status) => ({
    displayName: spec.requiredText('displayName'),
    secretName: spec.text('secretName') ?? '',
    isManaged: spec.text('type') === 'managed',
    label: spec.text('serviceLabel'),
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
    appName: spec.text('type') === 'key' ? '' : spec.child('appRef').requiredText('name'),
    displayName: spec.text('displayName'),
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
  return fields.child(key).text('name') || undefined;
}

function readResource<T>(
  object: ClusterObject,
  diagnostics: Diagnostic<InputCode>[],
  read: (spec: Fields, status: Fields) => T,
): (Resource & T) | undefined {
  const before = diagnostics.length;
  const root = new Fields(object, [], (path, message) => {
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

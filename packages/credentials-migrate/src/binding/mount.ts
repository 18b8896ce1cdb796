import { type ClusterObject, type Hint, isLabelValue, quote } from '@pureplane/core/internal';
import type { Projection } from '@pureplane/vcap-services-builder';
import {
  type KorifiBinding,
  type KorifiInstance,
  staysInDirectory,
} from '@pureplane/vcap-services-builder/internal';
import { hasOtherOwner, isOwnedBy, ownedMetadata, withOwner } from '../cluster/owners.js';
import { textAt } from '../cluster/snapshot.js';
import type { Planning } from '../planning/planning.js';
import { createSecret, holdsEntries, withEntries } from '../planning/secrets.js';
import { hintOf, type Obstacle } from '../planning/state.js';
import { serviceBindingNameOf, serviceBindingOf } from './service-binding.js';

/** Whether a binding mounts its instance's Secret, whatever that is called, and not one of its own. */
export function isLegacyBinding({ name, mountName }: KorifiBinding, instance: KorifiInstance): boolean {
  return mountName !== undefined && (mountName !== name || mountName === instance.secretName);
}

/** Why a binding cannot get a Secret of its own with this document. */
export function findMountObstacles(
  planning: Planning,
  binding: KorifiBinding,
  instance: KorifiInstance,
  json: string,
): Obstacle[] {
  const projection = planning.project(json, instance);
  const { name, displayName, appName } = binding;
  const obstacles: Obstacle[] = [];
  const add = (code: Obstacle['code'], path: string[], problem: string, hint: Hint): void => {
    obstacles.push({ code, path, message: `The binding ${quote(name)} cannot be mounted. ${problem}`, hint });
  };
  for (const found of projection.diagnostics) {
    if (found.severity === 'error') add(found.code, ['spec', 'service'], found.message, hintOf(found));
  }
  if (displayName && !staysInDirectory(displayName)) {
    const problem = `Its name ${quote(displayName)} leads out of the bindings directory.`;
    add('binding-name-invalid', ['spec', 'displayName'], problem, 'Bind again under another name.');
  }
  if (isSecretTaken(planning, binding, projection.ok ? projection.value : undefined)) {
    const problem = `The Secret ${quote(name)} is not its own.`;
    add('name-taken', ['metadata', 'name'], problem, 'Rename or delete that Secret, or bind again.');
  }
  if (!planning.release.hasServiceBindings) return obstacles;
  if (!isLabelValue(name) || !isLabelValue(appName)) {
    const problem = "Its name or its app's cannot be a label of the ServiceBinding.";
    add('name-too-long', ['metadata', 'name'], problem, 'Use names of at most 63 characters.');
  }
  if (isServiceBindingTaken(planning, binding)) {
    const problem = `The ServiceBinding ${quote(serviceBindingNameOf(binding))} is not its own.`;
    add('name-taken', ['metadata', 'name'], problem, 'Rename or delete that ServiceBinding, or bind again.');
  }
  return obstacles;
}

/** The binding's own Secret, as the plan so far leaves it. */
export function ownSecretOf(
  { draft }: Planning,
  { namespace, name }: KorifiBinding,
): ClusterObject | undefined {
  return draft.get('Secret', namespace, name);
}

/** Creates the binding's Secret or brings it up to date. Only a change that the server forbids replaces it. */
export function writeOwnSecret(
  planning: Planning,
  binding: KorifiBinding,
  { secretType, entries }: Projection,
): void {
  const { name, object } = binding;
  const secret = ownSecretOf(planning, binding);
  const isCurrent = secret !== undefined && holdsEntries(secret, entries);
  if (secret?.type === secretType && (isCurrent || secret.immutable !== true)) {
    planning.draft.update(secret, (latest) => ({
      ...(isCurrent ? latest : withEntries(planning, latest, entries)),
      metadata: isOwnedBy(secret, object)
        ? latest.metadata
        : withOwner(latest.metadata, object, 'controller'),
    }));
    return;
  }
  if (secret) {
    planning
      .about(object)
      .info(
        'secret-replaced',
        ['metadata', 'name'],
        `The Secret ${quote(name)} is deleted and created again, since its type changes or it is immutable.`,
        'No new pod can start between the two actions. If the second fails, plan again at once.',
      );
    planning.draft.delete(secret);
  }
  const { labels, annotations } = secret?.metadata ?? {};
  const metadata = {
    ...ownedMetadata(name, object, 'controller'),
    ...(labels && { labels }),
    ...(annotations && { annotations }),
  };
  createSecret(planning, metadata, secretType, entries);
}

function isSecretTaken(
  planning: Planning,
  binding: KorifiBinding,
  projection: Projection | undefined,
): boolean {
  const { snapshot } = planning;
  const { namespace, name, object, mountName } = binding;
  if (snapshot.isUnreadable('Secret', namespace, name) || snapshot.instancesUsing(namespace, name).length > 0)
    return true;
  const secret = ownSecretOf(planning, binding);
  if (!secret || isOwnedBy(secret, object)) return false;
  const isInterruptedWrite = projection !== undefined && holdsEntries(secret, projection.entries);
  return hasOtherOwner(secret, object) || !(mountName === name || isInterruptedWrite);
}

function isServiceBindingTaken(planning: Planning, binding: KorifiBinding): boolean {
  const serviceBinding = serviceBindingOf(planning, binding);
  if (!serviceBinding)
    return planning.snapshot.isUnreadable('ServiceBinding', binding.namespace, serviceBindingNameOf(binding));
  return (
    textAt(serviceBinding, 'spec', 'service', 'name') !== binding.name &&
    !isOwnedBy(serviceBinding, binding.object)
  );
}

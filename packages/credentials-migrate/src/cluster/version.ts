import { type ClusterObject, valueAt } from '@pureplane/core/internal';
import type { KorifiVersion } from '@pureplane/vcap-services-builder';
import type { KorifiBinding, KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import { memoize } from '../memoize.js';
import { findCondition, isConditionTrue } from './conditions.js';
import type { Snapshot } from './snapshot.js';

/**
 * Tells from the objects which CRDs an instance lives under. Status fields decide where there are any,
 * since the server hides those that its CRD lacks. Otherwise one recent object speaks for the cluster.
 */
export function detectVersions(snapshot: Snapshot): (instance: KorifiInstance) => KorifiVersion {
  const isRecent =
    snapshot.instances.some(({ object }) => has(object, 'spec', 'planGuid') || hasReady(object)) ||
    snapshot.bindings.some(isRecentBinding);
  return memoize((instance) => {
    const bindings = snapshot.bindingsOf(instance).map(({ object }) => object);
    if (bindings.some(hasRenamedFields)) return '0.18';
    const hasOldFields =
      has(instance.object, 'status', 'binding') ||
      bindings.some((binding) => has(binding, 'status', 'binding') || has(binding, 'status', 'credentials'));
    return isRecent && !hasOldFields ? '0.18' : '0.12';
  });
}

/** Whether a controller that has only the one `Ready` condition has seen the object. */
export function hasReady(object: ClusterObject): boolean {
  return findCondition(object, 'Ready') !== undefined;
}

function isRecentBinding({ object, mountName }: KorifiBinding): boolean {
  const isMountHidden = mountName === undefined && isConditionTrue(object, 'BindingSecretAvailable');
  return has(object, 'spec', 'type') || hasRenamedFields(object) || hasReady(object) || isMountHidden;
}

function hasRenamedFields(binding: ClusterObject): boolean {
  return has(binding, 'status', 'mountSecretRef') || has(binding, 'status', 'envSecretRef');
}

function has(object: ClusterObject, ...path: string[]): boolean {
  return valueAt(object, path) != null;
}

import { type ClusterObject, isDnsSubdomain, isLabelValue, isRecord, quote } from '@pureplane/core/internal';
import {
  CREDENTIALS_KEY,
  entriesOf,
  formatOf,
  INSTANCE_GUID_LABEL,
  type KorifiInstance,
} from '@pureplane/vcap-services-builder/internal';
import { hasOtherOwner, isOwnedBy, ownedMetadata, withOwner } from '../cluster/owners.js';
import type { MigrationCode } from '../codes.js';
import type { Planning } from '../planning/planning.js';
import { createSecret, documentOf, isSameDocument, withEntries } from '../planning/secrets.js';
import type { Obstacle } from '../planning/state.js';
import { findSizeObstacles } from './source.js';

/** The name of the Secret that holds a legacy instance's credentials as JSON. */
export function copyNameOf({ name }: KorifiInstance): string {
  return `${name}-migrated`;
}

/** That Secret, as the plan so far leaves it. */
export function copyOf({ draft }: Planning, instance: KorifiInstance): ClusterObject | undefined {
  return draft.get('Secret', instance.namespace, copyNameOf(instance));
}

/** Why the copy cannot hold `json`. A Secret of that name that holds it, or `previous`, is an interrupted copy. */
export function findCopyObstacles(
  planning: Planning,
  instance: KorifiInstance,
  json: string,
  previous?: string,
): Obstacle[] {
  const name = copyNameOf(instance);
  const obstacles = findSizeObstacles(json);
  const add = (code: MigrationCode, problem: string, hint: string): void => {
    obstacles.push({
      code,
      path: ['metadata', 'name'],
      message: `The Secret ${quote(name)} ${problem}`,
      hint,
    });
  };
  const copy = copyOf(planning, instance);
  const held = documentOf(copy, planning);
  const isCurrent = isSameDocument(held, json);
  if (!isDnsSubdomain(name)) {
    add(
      'name-too-long',
      'cannot be created: its name would be too long or invalid.',
      'Recreate the instance under a name of at most 244 characters.',
    );
  } else if (isTaken(planning, instance, copy, isCurrent || isSameDocument(held, previous))) {
    add('name-taken', 'exists and is not a copy made for this instance.', 'Rename or delete that Secret.');
  } else if (copy?.immutable === true && !isCurrent) {
    add(
      'secret-immutable',
      'is out of date and immutable.',
      'Delete it; it is made again from the legacy Secret.',
    );
  }
  return obstacles;
}

/** Creates the copy, or brings it up to date. An equal document is left in whichever encoding it has. */
export function writeCopy(planning: Planning, instance: KorifiInstance, json: string): ClusterObject {
  const copy = copyOf(planning, instance);
  const entries = { [CREDENTIALS_KEY]: json };
  if (!copy)
    return createSecret(
      planning,
      ownedMetadata(copyNameOf(instance), instance.object, 'owner'),
      'Opaque',
      entries,
    );
  const isCurrent = entriesOf(copy)?.size === 1 && isSameDocument(documentOf(copy, planning), json);
  planning.draft.update(copy, (latest) => ({
    ...(isCurrent || copy.immutable === true ? latest : withEntries(planning, latest, entries)),
    metadata: isOwnedBy(copy, instance.object)
      ? latest.metadata
      : withOwner(latest.metadata, instance.object, 'owner'),
  }));
  return copy;
}

/** Points an instance at its copy for good. From then on the legacy Secret is no longer read. */
export function switchToCopy(
  planning: Planning,
  instance: KorifiInstance,
  legacy: ClusterObject,
  copy: ClusterObject,
): void {
  const { draft, release } = planning;
  if (isLabelValue(instance.name)) {
    draft.update(copy, (latest) => ({
      ...latest,
      metadata: {
        ...latest.metadata,
        labels: { ...latest.metadata.labels, [INSTANCE_GUID_LABEL]: instance.name },
      },
    }));
  }
  draft.requireUnchanged(copy);
  // A password rotated since the plan was made would otherwise be left behind.
  draft.requireUnchanged(legacy);
  draft.update(instance.object, (latest) => ({
    ...latest,
    spec: {
      // The CRD refuses any change to a spec that lacks this field.
      ...(release.planField && { [release.planField]: '' }),
      ...(isRecord(latest.spec) && latest.spec),
      secretName: copyNameOf(instance),
    },
  }));
}

function isTaken(
  { snapshot }: Planning,
  instance: KorifiInstance,
  copy: ClusterObject | undefined,
  holdsDocument: boolean,
): boolean {
  const { namespace, object } = instance;
  const name = copyNameOf(instance);
  if (snapshot.isUnreadable('Secret', namespace, name) || name === instance.secretName) return true;
  if (snapshot.instancesUsing(namespace, name).some((other) => other !== instance)) return true;
  if (!copy) return false;
  // With such a type it would be taken for a legacy Secret as soon as the instance names it.
  if (formatOf(copy.type, []) === 'legacy') return true;
  if (isOwnedBy(copy, object)) return false;
  const isOnlyDocument = holdsDocument && entriesOf(copy)?.size === 1;
  return hasOtherOwner(copy, object) || !(isOnlyDocument || instance.credentialsName === name);
}

import { formatRef, refOf } from '@pureplane/core';
import { type ClusterObject, capDiagnostics, type Hint, hint, option, quote } from '@pureplane/core/internal';
import {
  entriesOf,
  formatOf,
  type KorifiInstance,
  keysOf,
  membersOf,
} from '@pureplane/vcap-services-builder/internal';
import { hasOtherOwner, isOwnedBy } from '../cluster/owners.js';
import { copyNameOf } from '../instance/copy.js';
import { binaryKeysOf, readSource, SECRET_NAME } from '../instance/source.js';
import { memoize } from '../memoize.js';
import { SWITCH } from '../options.js';
import type { Planning } from '../planning/planning.js';
import type { Obstacle, Source } from '../planning/state.js';
import type { Usage } from './usage.js';

const USERS_SHOWN = 5;

/** The flat Secrets that an instance names or shares its name with, and those of its own that it came from. */
export function legacySecretsOf(planning: Planning, usage: Usage, instance: KorifiInstance): ClusterObject[] {
  const { namespace, name, secretName } = instance;
  const source = readSource(planning, instance);
  const { json } = source;
  const named = planning.snapshot.get('Secret', namespace, name);
  const copied = memoize((json: string) => new Set(membersOf(json).map(([key]) => key)));
  // An instance may own other Secrets. Without its name or a legacy type, only the keys show that one was its source.
  const wasCopied = (keys: string[]): boolean =>
    json !== undefined && secretName === copyNameOf(instance) && keys.every((key) => copied(json).has(key));
  const earlier = [...new Set([...(named ? [named] : []), ...usage.secretsOwnedBy(instance)])].filter(
    (secret) =>
      secret.metadata.name !== secretName &&
      isFlat(planning, secret) &&
      (secret === named || formatOf(secret.type, []) === 'legacy' || wasCopied(keysOf(secret))),
  );
  return [...(source.format === 'legacy' ? [source.secret] : []), ...earlier].filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
}

function isFlat({ options }: Planning, secret: ClusterObject): boolean {
  const format = formatOf(secret.type, keysOf(secret));
  return (format === 'ambiguous' ? options.ambiguousSecrets : format) === 'legacy';
}

/** Plans the deletion of those of an instance's legacy Secrets that provably nothing needs. */
export function cleanUpInstance(planning: Planning, usage: Usage, instance: KorifiInstance): void {
  const { draft } = planning;
  const { object } = instance;
  const source = readSource(planning, instance);
  for (const secret of planning.within(legacySecretsOf(planning, usage, instance))) {
    const name = quote(secret.metadata.name ?? '');
    if (hasOtherOwner(secret, object) || !isOwnedBy(secret, object)) {
      const message = `The Secret ${name} is kept: it does not belong to the instance alone, so it may have other users.`;
      planning
        .about(object)
        .warning('secret-not-owned', SECRET_NAME, message, 'Delete it yourself once nothing needs it.');
      continue;
    }
    const obstacles = findObstacles(usage, instance, secret, source);
    planning.block(object, capDiagnostics(obstacles, planning.limits));
    if (obstacles.length > 0 || source.format !== 'document') continue;
    const unseen = (['Pod', 'StatefulSet'] as const).find((kind) => !usage.sees(kind, instance));
    if (unseen) {
      const message = `The Secret ${name} is deleted without a look at ${unseen}s, since none were given.`;
      planning
        .about(object)
        .warning('objects-incomplete', SECRET_NAME, message, 'Pass both Pods and StatefulSets.');
    }
    // The deletion cannot be undone, so what makes it safe is checked once more just before it.
    draft.requireUnchanged(source.secret);
    draft.requireUnchanged(object);
    draft.delete(secret);
  }
}

function findObstacles(
  usage: Usage,
  instance: KorifiInstance,
  secret: ClusterObject,
  source: Source,
): Obstacle[] {
  const name = secret.metadata.name ?? '';
  const obstacles: Obstacle[] = [];
  const keep = (code: Obstacle['code'], cause: string, hint: Hint): void => {
    obstacles.push({
      code,
      path: SECRET_NAME,
      message: `The Secret ${quote(name)} is kept: ${cause}.`,
      hint,
    });
  };
  const users = usage
    .usersOf(instance, name)
    .map((user) => formatRef(refOf(user)))
    .sort();
  if (users.length > 0) {
    const more = users.length > USERS_SHOWN ? ` and ${users.length - USERS_SHOWN} more` : '';
    const remedy = hint`Run ${SWITCH}, and wait for the apps to finish rolling.`;
    keep(
      'secret-in-use',
      `it may still be needed by ${users.slice(0, USERS_SHOWN).join(', ')}${more}`,
      remedy,
    );
  }
  if (name !== instance.secretName && (source.format !== 'document' || source.json === undefined)) {
    keep(
      'credentials-invalid',
      `its replacement ${quote(instance.secretName)} is missing or invalid`,
      'Repair that first.',
    );
  }
  const entries = entriesOf(secret);
  for (const key of binaryKeysOf(entries)) {
    keep(
      'value-not-text',
      `the key ${quote(key)} holds bytes that a JSON copy cannot`,
      'Save them, then delete it yourself.',
    );
  }
  const gap = entries ? usage.findGap(instance) : 'its entries could not be read';
  if (gap) {
    keep(
      'objects-incomplete',
      gap,
      hint`Pass the Pods, StatefulSets and bindings. If there are none of a kind, name it in ${option('listed')}.`,
    );
  }
  return obstacles;
}

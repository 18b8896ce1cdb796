import { type ClusterObject, hint, isSecretKey, quote } from '@pureplane/core/internal';
import {
  CREDENTIALS_KEY,
  entriesOf,
  formatOf,
  type KorifiInstance,
  membersOf,
  sortJson,
  stringOf,
  textEntry,
  USER_PROVIDED,
} from '@pureplane/vcap-services-builder/internal';
import { findUnseenObstacles } from '../app/unseen.js';
import { isOwnedBy } from '../cluster/owners.js';
import { SWITCH } from '../options.js';
import type { Planning } from '../planning/planning.js';
import { findReleaseDoubts, OUTDATED } from '../planning/release.js';
import { holdsEntries, isSameDocument, type TextEntries, withEntries } from '../planning/secrets.js';
import type { InstanceState, Obstacle } from '../planning/state.js';
import { writeStatus } from '../planning/status.js';
import { copyNameOf, copyOf, findCopyObstacles, switchToCopy, writeCopy } from './copy.js';
import { publish, reconcileInstance } from './reconcile.js';
import { findSizeObstacles, readSource, SECRET_NAME } from './source.js';

/**
 * Plans the writes that give an instance a new document. Returns `undefined` if there is nothing to pass on
 * to its bindings: either it was refused, or nothing changes.
 *
 * Each way first leaves a mark that the instance is under way, its copy or its status. So when a later call
 * finds the document unchanged, it knows whether there may be an interrupted update to finish.
 */
export function updateInstance(
  planning: Planning,
  instance: KorifiInstance,
  json: string,
): InstanceState | undefined {
  const source = readSource(planning, instance);
  if (source.format !== 'legacy' && source.format !== 'document')
    return refuse(planning, instance, source.obstacles);
  const isLegacy = source.format === 'legacy';
  const doubts = findReleaseDoubts(planning, instance, { isLegacy, maySwitch: false });
  if (doubts.length > 0) return refuse(planning, instance, doubts);
  // Writing in place would destroy a binary value, which no copy holds.
  const isBinary = source.obstacles.some(({ code }) => code === 'value-not-text');
  const entries = isLegacy && !isBinary ? flatEntriesFor(planning, instance, source.secret, json) : undefined;
  if (!planning.release.documentField) {
    if (!entries) return refuse(planning, instance, [OUTDATED]);
    if (!holdsEntries(source.secret, entries))
      planning.draft.update(source.secret, (latest) => withEntries(planning, latest, entries));
    return { instance, credentialsName: undefined, json: sortJson(json), isSwitched: false };
  }
  if (isSameDocument(source.json, json)) {
    return isUnderWay(planning, instance, json) ? reconcileInstance(planning, instance, false) : undefined;
  }
  if (source.format === 'document') return replaceDocument(planning, instance, source.secret, json);
  return entries
    ? updateInPlace(planning, instance, source.secret, entries, sortJson(json), source.json)
    : switchAndReplace(planning, instance, source.secret, json, source.json);
}

function isUnderWay(planning: Planning, instance: KorifiInstance, json: string): boolean {
  if (instance.credentialsName !== undefined || instance.secretName === copyNameOf(instance)) return true;
  return copyOf(planning, instance) !== undefined && findCopyObstacles(planning, instance, json).length === 0;
}

function replaceDocument(
  planning: Planning,
  instance: KorifiInstance,
  secret: ClusterObject,
  json: string,
): InstanceState | undefined {
  const obstacles = findSizeObstacles(json);
  const name = quote(instance.secretName);
  const hint = 'Point spec.secretName at a mutable Secret of its own.';
  if (secret.immutable === true) {
    obstacles.push({
      code: 'secret-immutable',
      path: SECRET_NAME,
      message: `The Secret ${name} is immutable.`,
      hint,
    });
  }
  if (isShared(planning, instance)) {
    const message = `Another instance uses the Secret ${name}, and would change too.`;
    obstacles.push({ code: 'secret-shared', path: SECRET_NAME, message, hint });
  }
  if (obstacles.length > 0) return refuse(planning, instance, obstacles);
  if (instance.credentialsName === undefined)
    writeStatus(planning, instance.object, { credentials: { name: instance.secretName } }, []);
  planning.draft.update(secret, (latest) => withEntries(planning, latest, { [CREDENTIALS_KEY]: json }));
  return publish(planning, instance, secret, json, true);
}

/** Legacy bindings see the new files without a restart. */
function updateInPlace(
  planning: Planning,
  instance: KorifiInstance,
  legacy: ClusterObject,
  entries: TextEntries,
  json: string,
  previous: string | undefined,
): InstanceState | undefined {
  const obstacles = findCopyObstacles(planning, instance, json, previous);
  if (obstacles.length > 0) return refuse(planning, instance, obstacles);
  if (!isOwnedBy(legacy, instance.object)) {
    const message = `The Secret ${quote(instance.secretName)} was made by hand. Whatever else uses it gets the new values too.`;
    planning
      .about(instance.object)
      .warning('secret-not-owned', SECRET_NAME, message, hint`To avoid that, run ${SWITCH} first.`);
  }
  if (!copyOf(planning, instance)) writeCopy(planning, instance, json);
  planning.draft.update(legacy, (latest) => withEntries(planning, latest, entries));
  return publish(planning, instance, writeCopy(planning, instance, json), json, false);
}

function switchAndReplace(
  planning: Planning,
  instance: KorifiInstance,
  legacy: ClusterObject,
  json: string,
  previous: string | undefined,
): InstanceState | undefined {
  const obstacles = [
    ...findReleaseDoubts(planning, instance, { isLegacy: true, maySwitch: true }),
    ...findUnseenObstacles(planning, instance),
    ...findCopyObstacles(planning, instance, json, previous),
  ];
  if (obstacles.length > 0) return refuse(planning, instance, obstacles);
  // Until the switch, Korifi's controller overwrites the copy from the legacy Secret. So the new document goes in after it.
  const canCopy =
    previous !== undefined && findCopyObstacles(planning, instance, previous, json).length === 0;
  const copy = canCopy
    ? writeCopy(planning, instance, previous)
    : (copyOf(planning, instance) ?? writeCopy(planning, instance, json));
  switchToCopy(planning, instance, legacy, copy);
  return publish(planning, instance, writeCopy(planning, instance, json), json, true);
}

/** The document as entries of the legacy Secret, if it can go there with nothing lost and no pod template changed. */
function flatEntriesFor(
  planning: Planning,
  instance: KorifiInstance,
  legacy: ClusterObject,
  json: string,
): TextEntries | undefined {
  const { migrates, documentField } = planning.release;
  if (legacy.immutable === true || isShared(planning, instance) || (documentField && !migrates))
    return undefined;
  const entries = new Map<string, string>();
  for (const [key, value] of membersOf(json)) {
    const text = stringOf(value);
    if (text === undefined || !isSecretKey(key) || /\p{Cs}/u.test(text)) return undefined;
    entries.set(key, text);
  }
  const old = entriesOf(legacy);
  // The ServiceBinding supplies the default type, so the app has that file with or without the entry.
  const keeps = (key: string, fallback: string): boolean =>
    (textEntry(old, key) || fallback) === (entries.get(key) || fallback);
  const fits =
    keeps('type', USER_PROVIDED) &&
    keeps('provider', '') &&
    formatOf(legacy.type, [...entries.keys()]) === 'legacy';
  return fits && findSizeObstacles(sortJson(json)).length === 0 ? Object.fromEntries(entries) : undefined;
}

function isShared({ snapshot }: Planning, { namespace, secretName }: KorifiInstance): boolean {
  return snapshot.instancesUsing(namespace, secretName).length > 1;
}

function refuse(planning: Planning, { object }: KorifiInstance, obstacles: readonly Obstacle[]): undefined {
  planning.block(object, obstacles);
  return undefined;
}

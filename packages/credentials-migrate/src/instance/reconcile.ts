import {
  type ClusterObject,
  capDiagnostics,
  createReporter,
  hint,
  OBJECTS,
  option,
  quote,
} from '@pureplane/core/internal';
import {
  CREDENTIALS_KEY,
  entriesOf,
  type KorifiInstance,
  textEntry,
  USER_PROVIDED,
} from '@pureplane/vcap-services-builder/internal';
import { findUnseenObstacles } from '../app/unseen.js';
import { findMountObstacles, isLegacyBinding } from '../binding/mount.js';
import { type Condition, isConditionTrue, READY } from '../cluster/conditions.js';
import { SWITCH } from '../options.js';
import type { Planning } from '../planning/planning.js';
import { findReleaseDoubts, OUTDATED } from '../planning/release.js';
import { documentOf } from '../planning/secrets.js';
import type { InstanceState, Obstacle, Source } from '../planning/state.js';
import { conditionsFor, writeStatus } from '../planning/status.js';
import { copyOf, findCopyObstacles, switchToCopy, writeCopy } from './copy.js';
import { binaryKeysOf, readSource, SECRET_NAME } from './source.js';

const AVAILABLE = 'CredentialSecretAvailable';

/** Whether enough is known of the release to plan for an instance. If not, it reports why. */
export function checkRelease(planning: Planning, instance: KorifiInstance, maySwitch: boolean): boolean {
  const isLegacy = readSource(planning, instance).format === 'legacy';
  const doubts = findReleaseDoubts(planning, instance, { isLegacy, maySwitch });
  const obstacles = doubts.length > 0 || planning.release.documentField ? doubts : [OUTDATED];
  planning.block(instance.object, obstacles);
  return obstacles.length === 0;
}

/** Plans an instance's Secrets and status. With `maySwitch`, a legacy instance is also pointed at its copy. */
export function reconcileInstance(
  planning: Planning,
  instance: KorifiInstance,
  maySwitch: boolean,
): InstanceState {
  const source = readSource(planning, instance);
  if (source.format === 'document' && source.json !== undefined) {
    return publish(planning, instance, source.secret, source.json, true);
  }
  if (source.format !== 'legacy' || source.json === undefined)
    return refuse(planning, instance, source, source.obstacles);
  const { secret, json } = source;
  const obstacles = findCopyObstacles(planning, instance, json);
  if (obstacles.length > 0) return refuse(planning, instance, source, obstacles);

  const isNew = copyOf(planning, instance) === undefined;
  explainCopy(planning, instance, secret, isNew);
  const copy = writeCopy(planning, instance, json);
  const isSwitched = maySwitch && canMoveBindings(planning, instance, json);
  if (isSwitched && !planning.knows('CFServiceBinding')) planning.once(warnOfNoBindings);
  if (isSwitched) switchToCopy(planning, instance, secret, copy);
  else if (!planning.release.migrates) {
    planning
      .about(instance.object)
      .warning(
        'instance-stranded',
        SECRET_NAME,
        'This Korifi no longer reads legacy Secrets, so the instance is not ready and cannot be updated.',
        hint`Run ${SWITCH}.`,
      );
  }
  return publish(planning, instance, copy, json, isSwitched);
}

/** What an instance offers as it stands, for a plan that does not write it. */
export function observeInstance(planning: Planning, instance: KorifiInstance): InstanceState {
  const { credentialsName, secretName } = instance;
  const source = readSource(planning, instance);
  const json = trustedDocument(planning, instance, source, source.obstacles);
  return {
    instance,
    credentialsName,
    json,
    isSwitched: json !== undefined && credentialsName === secretName,
  };
}

/** Plans the status of an instance whose document is in `secret`. */
export function publish(
  planning: Planning,
  instance: KorifiInstance,
  secret: ClusterObject,
  json: string,
  isSwitched: boolean,
): InstanceState {
  const { object } = instance;
  const { name, resourceVersion } = planning.draft.latest(secret).metadata;
  // Only the server knows the version of a Secret that this plan writes, so the next plan records it.
  if (planning.draft.isWritten(secret)) planning.requeueAfter(1);
  if (instance.credentialsName === undefined && isConditionTrue(object, AVAILABLE)) {
    const message = 'The server seems to drop status.credentials, so the migration cannot finish.';
    planning.about(object).warning(OUTDATED.code, OUTDATED.path, message, OUTDATED.hint);
  }
  const found: Condition = { type: AVAILABLE, status: 'True', reason: 'SecretFound', message: '' };
  const conditions = conditionsFor(
    planning,
    object,
    [found],
    isSwitched || planning.release.migrates ? READY : undefined,
  );
  const observed = resourceVersion && { credentialsObservedVersion: resourceVersion };
  writeStatus(planning, object, { binding: undefined, credentials: { name }, ...observed }, conditions);
  return { instance, credentialsName: name, json, isSwitched };
}

/** Reports why an instance cannot go on, and says so in its condition. Nothing else of it is written. */
function refuse(
  planning: Planning,
  instance: KorifiInstance,
  source: Source,
  obstacles: readonly Obstacle[],
): InstanceState {
  const { object, credentialsName } = instance;
  planning.block(object, obstacles);
  if (source.format === 'missing') planning.requeueAfter(2);
  if (source.format !== 'unreadable') {
    const reasons = {
      missing: 'CredentialsSecretNotAvailable',
      legacy: 'FailedReconcilingCredentialsSecret',
      document: 'SecretInvalid',
      ambiguous: 'SecretInvalid',
    };
    const message = obstacles[0]?.message ?? '';
    const failure: Condition = { type: AVAILABLE, status: 'False', reason: reasons[source.format], message };
    writeStatus(
      planning,
      object,
      { binding: undefined },
      conditionsFor(planning, object, [failure], { ...failure, type: READY.type }),
    );
  }
  return {
    instance,
    credentialsName,
    json: trustedDocument(planning, instance, source, obstacles),
    isSwitched: false,
  };
}

/** The last good document stays in use when its source is gone. The copy of a blocked source may be damaged. */
function trustedDocument(
  planning: Planning,
  instance: KorifiInstance,
  source: Source,
  obstacles: readonly Obstacle[],
): string | undefined {
  const { namespace, credentialsName } = instance;
  const isBlocked = obstacles.length > 0 && source.format !== 'missing' && source.format !== 'document';
  if (isBlocked || credentialsName === undefined) return undefined;
  return documentOf(planning.draft.get('Secret', namespace, credentialsName), planning);
}

/** After a switch the legacy Secret goes stale, so no binding may be left on it. */
function canMoveBindings(planning: Planning, instance: KorifiInstance, json: string): boolean {
  const obstacles = planning.snapshot
    .bindingsOf(instance)
    .filter((binding) => isLegacyBinding(binding, instance))
    .flatMap((binding) => findMountObstacles(planning, binding, instance, json))
    .concat(findUnseenObstacles(planning, instance));
  planning.block(
    instance.object,
    obstacles.map((obstacle) => ({ ...obstacle, path: SECRET_NAME })),
  );
  return obstacles.length === 0;
}

function warnOfNoBindings({ diagnostics }: Planning): true {
  const message = 'No CFServiceBinding was given, so the plan cannot name the apps that the switch restarts.';
  const remedy = hint`Add them to ${OBJECTS}. If there are none, say so with ${option('listed')}.`;
  createReporter(diagnostics).warning('objects-incomplete', [], message, remedy);
  return true;
}

function explainCopy(
  planning: Planning,
  { object, secretName }: KorifiInstance,
  legacy: ClusterObject,
  isNew: boolean,
): void {
  const report = planning.about(object);
  const { binaryValues = 'block', dropAddedType } = planning.options;
  if (!isNew && binaryValues === 'block') return;
  const entries = entriesOf(legacy);
  const fate = binaryValues === 'base64' ? 'is copied as base64' : 'is damaged in the copy';
  const losses = binaryKeysOf(binaryValues === 'block' ? undefined : entries).map((key) => ({
    code: 'value-not-text' as const,
    message: `The binary value of ${quote(key)} ${fate}.`,
  }));
  for (const { code, message } of capDiagnostics(losses, planning.limits))
    report.warning(code, SECRET_NAME, message, 'Keep the legacy Secret.');
  if (!isNew) return;
  if (textEntry(entries, 'type') === USER_PROVIDED) {
    if (dropAddedType) report.info('key-dropped', SECRET_NAME, 'The copy leaves out "type":"user-provided".');
    else {
      const message =
        'The copy keeps "type":"user-provided", which Korifi may have added: running apps see it already.';
      report.info(
        'type-added',
        SECRET_NAME,
        message,
        hint`Set ${option('dropAddedType')}, or update the credentials, to remove it.`,
      );
    }
  }
  if (entries?.size === 1 && entries.has(CREDENTIALS_KEY)) {
    const message = `By its type the Secret ${quote(secretName)} is a legacy one, so its only key, "credentials", is copied as a string.`;
    report.warning(
      'secret-ambiguous',
      SECRET_NAME,
      message,
      'If that is the whole document, recreate the Secret as Opaque.',
    );
  }
}

import {
  DEFAULT_LIMITS,
  type Diagnostic,
  type InputCode,
  type LimitOptions,
  type ObjectLike,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  conclude,
  createReporter,
  groupOf,
  quote,
  readObjects,
  resolveLimits,
  valueAt,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { sortJson } from '../json/go.js';
import { joinMembers, type Member } from '../json/members.js';
import type { Binding } from '../vcap/binding.js';
import {
  compareByAge,
  KORIFI_GROUP,
  type KorifiBinding,
  readBinding,
  readInstance,
  toBinding,
} from './objects.js';
import { CREDENTIALS_KEY, entriesOf, textEntry } from './secrets.js';

/** Options of {@link collectBindings}. */
export interface CollectBindingsOptions extends LimitOptions {
  /** The space's namespace. Leave it out for manifests that have none. */
  readonly namespace?: string | undefined;
  /** The app's guid, which is the name of its CFApp. */
  readonly app: string;
}

/**
 * Finds an app's bindings among Korifi's CFServiceBindings, CFServiceInstances and Secrets, oldest first.
 * It reads the objects of every release, from before the migration to today's.
 *
 * @example
 * const bindings = unwrap(collectBindings(objects, { namespace: 'space-1', app: 'app-1' }));
 * buildVcapServices(bindings, { platform: 'korifi' });
 */
export function collectBindings(
  objects: readonly ObjectLike[],
  { namespace = '', app, limits }: CollectBindingsOptions,
): Result<Binding[], VcapCode> {
  const read = readObjects(objects, isWanted, resolveLimits(DEFAULT_LIMITS, limits));
  if (!read.ok) return read;
  const local = read.value.filter(({ metadata }) => (metadata.namespace ?? '') === namespace);
  const byName = (kind: string): Map<string | undefined, ClusterObject> =>
    new Map(local.filter((object) => object.kind === kind).map((object) => [object.metadata.name, object]));
  const [instances, secrets] = [byName('CFServiceInstance'), byName('Secret')];
  // An unreadable binding in the namespace may be the app's.
  const isLocalBinding = ({ object }: Diagnostic): boolean =>
    object?.kind === 'CFServiceBinding' && (object.namespace ?? '') === namespace;
  const ignored: Diagnostic<InputCode>[] = read.diagnostics.filter(isLocalBinding);
  const ofApp = [...byName('CFServiceBinding').values()]
    .filter((object) => valueAt(object, ['spec', 'appRef', 'name']) === app)
    .flatMap((object) => readBinding(object, ignored) ?? [])
    .filter(({ deleting, appName }) => !deleting && appName === app);

  const diagnostics: Diagnostic<VcapCode>[] = read.diagnostics.filter((found) => !isLocalBinding(found));
  const bindings: Binding[] = [];
  for (const binding of ofApp.sort(compareByAge)) {
    const object = instances.get(binding.instanceName);
    const instance = object && readInstance(object, ignored);
    if (instance) {
      bindings.push(toBinding(binding, instance, credentialsOf(binding, instance.secretName, secrets)));
    } else {
      createReporter(diagnostics, refOf(binding.object)).error(
        'instance-not-found',
        ['spec', 'service', 'name'],
        `There is no readable CFServiceInstance ${quote(binding.instanceName)}.`,
        'Pass it with the objects, or delete the binding.',
      );
    }
  }
  // Going on without one of the app's own bindings would take its credentials away.
  for (const diagnostic of ignored)
    diagnostics.push({ ...diagnostic, code: 'input-invalid', severity: 'error' });
  return conclude(bindings, diagnostics);
}

function isWanted(apiVersion: string, kind: string): boolean {
  if (groupOf(apiVersion) !== KORIFI_GROUP) return apiVersion === 'v1' && kind === 'Secret';
  return kind === 'CFServiceInstance' || kind === 'CFServiceBinding';
}

function credentialsOf(
  { credentialsName, mountName }: KorifiBinding,
  instanceSecretName: string,
  secrets: ReadonlyMap<string | undefined, ClusterObject>,
): string | undefined {
  const isUnmigrated = credentialsName === undefined && mountName === instanceSecretName;
  const name = isUnmigrated ? mountName : credentialsName;
  const secret = name === undefined ? undefined : secrets.get(name);
  const entries = secret && entriesOf(secret);
  if (!isUnmigrated || !entries) return textEntry(entries, CREDENTIALS_KEY);
  const members: Member[] = [];
  for (const key of entries.keys()) {
    const text = textEntry(entries, key);
    if (text === undefined) return undefined;
    members.push([key, JSON.stringify(text)]);
  }
  return sortJson(joinMembers(members));
}

import {
  type Diagnostic,
  type InputCode,
  type LimitOptions,
  type Objects,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  capDiagnostics,
  checkOptions,
  conclude,
  createReporter,
  hint,
  kindFilter,
  OBJECTS,
  quote,
  required,
  selectObjects,
  valueAt,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { sortJson } from '../json/go.js';
import { joinMembers, type Member } from '../json/members.js';
import { Budget, limitsOf, type VcapLimits } from '../limits.js';
import type { Binding } from '../vcap/binding.js';
import {
  compareByAge,
  KORIFI_GROUP,
  type KorifiBinding,
  readBinding,
  readInstance,
  toBinding,
  withoutOversized,
} from './objects.js';
import { CREDENTIALS_KEY, entriesOf, spendSecret, textEntry } from './secrets.js';

const KINDS = /* @__PURE__ */ kindFilter({
  Secret: '',
  CFApp: KORIFI_GROUP,
  CFServiceInstance: KORIFI_GROUP,
  CFServiceBinding: KORIFI_GROUP,
});

/** Options of {@link collectBindings}. */
export interface CollectBindingsOptions extends LimitOptions<VcapLimits> {
  /** The space's namespace. Leave it out for manifests that have none. */
  readonly namespace?: string | undefined;
  /** The app's guid, which is the name of its CFApp. */
  readonly app: string;
}

/**
 * Finds an app's bindings among Korifi's CFServiceBindings, CFServiceInstances and Secrets, oldest first.
 * It reads the objects of every release, from before the migration to today's. An app without bindings
 * needs its CFApp among them, so that a mistyped guid does not pass for one.
 *
 * @example
 * const bindings = unwrap(collectBindings(objects, { namespace: 'space-1', app: 'app-1' }));
 * buildVcapServices(bindings, { platform: 'korifi' });
 */
export function collectBindings(
  objects: Objects,
  options: CollectBindingsOptions,
): Result<Binding[], VcapCode> {
  checkOptions(options, { app: required() });
  const { namespace = '', app } = options;
  const limits = limitsOf(options);
  const read = selectObjects(objects, KINDS, limits);
  if (!read.ok) return read;
  const local = withoutOversized(read.value, limits, read.diagnostics).filter(
    ({ metadata }) => (metadata.namespace ?? '') === namespace,
  );
  const byName = (kind: string): Map<string | undefined, ClusterObject> =>
    new Map(local.filter((object) => object.kind === kind).map((object) => [object.metadata.name, object]));
  const [instances, secrets] = [byName('CFServiceInstance'), byName('Secret')];
  // An unreadable binding in the namespace may be the app's, and so may an item without a kind.
  const isLocalBinding = ({ code, object }: Diagnostic): boolean =>
    code === 'object-ignored' &&
    (!object || (object.kind === 'CFServiceBinding' && (object.namespace ?? '') === namespace));
  const ignored: Diagnostic<InputCode>[] = read.diagnostics.filter(isLocalBinding);
  const naming = [...byName('CFServiceBinding').values()].filter(
    (object) => valueAt(object, ['spec', 'appRef', 'name']) === app,
  );
  const ofApp = naming
    .flatMap((object) => readBinding(object, ignored) ?? [])
    .filter(({ deleting, appName }) => !deleting && appName === app);

  const diagnostics: Diagnostic<VcapCode>[] = read.diagnostics.filter((found) => !isLocalBinding(found));
  if (naming.length === 0 && !byName('CFApp').has(app)) {
    createReporter(diagnostics).error(
      'app-not-found',
      ['app'],
      `There is no CFApp ${quote(app)} in the namespace ${quote(namespace)}, and no binding of it.`,
      hint`Give the app's guid, and pass its CFApp with ${OBJECTS}.`,
    );
  }
  const bindings: Binding[] = [];
  // Many bindings can name one Secret, so each use counts.
  const budget = new Budget(limits);
  for (const binding of ofApp.sort(compareByAge)) {
    const object = instances.get(binding.instanceName);
    const instance = object && readInstance(object, ignored);
    if (instance) {
      const json = credentialsOf(binding, instance.secretName, secrets, budget);
      if (budget.spend(0, 1 + instance.tags.length)) break;
      bindings.push(toBinding(binding, instance, json));
    } else {
      createReporter(diagnostics, refOf(binding.object)).error(
        'instance-not-found',
        ['spec', 'service', 'name'],
        `There is no readable CFServiceInstance ${quote(binding.instanceName)}.`,
        'Pass it with the objects, or delete the binding.',
      );
    }
  }
  if (budget.refusal) diagnostics.push(budget.refusal);
  // Going on without one of the app's own bindings would take its credentials away.
  for (const diagnostic of ignored)
    diagnostics.push({ ...diagnostic, code: 'input-invalid', severity: 'error' });
  return conclude(bindings, capDiagnostics(diagnostics, limits));
}

function credentialsOf(
  { credentialsName, mountName }: KorifiBinding,
  instanceSecretName: string,
  secrets: ReadonlyMap<string | undefined, ClusterObject>,
  budget: Budget,
): string | undefined {
  const isUnmigrated = credentialsName === undefined && mountName === instanceSecretName;
  const name = isUnmigrated ? mountName : credentialsName;
  const secret = name === undefined ? undefined : secrets.get(name);
  if (!secret || spendSecret(secret, budget)) return undefined;
  const entries = entriesOf(secret);
  if (!isUnmigrated || !entries) return textEntry(entries, CREDENTIALS_KEY);
  const members: Member[] = [];
  for (const key of entries.keys()) {
    const text = textEntry(entries, key);
    if (text === undefined) return undefined;
    members.push([key, JSON.stringify(text)]);
  }
  return sortJson(joinMembers(members));
}

import { type ClusterObject, isDnsSubdomain, isRecord, quote } from '@pureplane/core/internal';
import {
  type Binding,
  buildVcapServices,
  parseServices,
  type Service,
} from '@pureplane/vcap-services-builder';
import {
  entriesOf,
  type KorifiBinding,
  keysOf,
  sortJson,
  textEntry,
  toBinding,
  USER_PROVIDED,
} from '@pureplane/vcap-services-builder/internal';
import { hasOtherOwner, ownedMetadata } from '../cluster/owners.js';
import { textAt } from '../cluster/snapshot.js';
import type { Planning } from '../planning/planning.js';
import { createSecret, dataOf, documentOf } from '../planning/secrets.js';
import type { InstanceState } from '../planning/state.js';

const KEY = 'VCAP_SERVICES';
const FIELD = ['status', 'vcapServicesSecretName'];

/** The bindings that a plan is about, each with its instance. */
export type PlannedBindings = ReadonlyMap<KorifiBinding, InstanceState>;

/** The name of the Secret from which an app's pods get the variable. */
export function vcapSecretNameOf(app: ClusterObject): string | undefined {
  return textAt(app, ...FIELD);
}

/** The services in an app's variable today; none if it is missing or unreadable. */
export function servicesIn({ limits }: Planning, secret: ClusterObject | undefined): Service[] | undefined {
  const text = secret && keysOf(secret).includes(KEY) ? textEntry(entriesOf(secret), KEY) : undefined;
  const parsed = text === undefined ? undefined : parseServices(text, { limits });
  return parsed?.ok ? parsed.value : undefined;
}

/**
 * Plans an app's VCAP_SERVICES Secret. A binding that is blocked or outside the plan keeps the entry that it
 * has. So does one that is not among the objects, unless they are known to hold `allBindings`.
 */
export function reconcileVcap(
  planning: Planning,
  app: ClusterObject,
  planned: PlannedBindings,
  allBindings: boolean,
): void {
  const { namespace = '', name: appName = '' } = app.metadata;
  const name = vcapSecretNameOf(app);
  if (!name || app.metadata.deletionTimestamp) return;
  const secret = planning.draft.get('Secret', namespace, name);
  const bindings = planning.snapshot.bindingsOfApp(namespace, appName);
  const current = servicesIn(planning, secret);
  const known = new Set<string | null>(bindings.map(({ name }) => name));
  const unknown = current?.filter(({ bindingGuid }) => !known.has(bindingGuid)) ?? [];
  const { chosen, isComplete } = chooseEntries(planning, bindings, current ?? [], planned);
  const entries = [...(allBindings ? [] : unknown.map(fromService)), ...chosen];
  // With nothing to fall back on, a partial value would start the app without some of its credentials.
  if (!current && (!isComplete || bindings.length === 0)) return;

  const { encoding } = planning.options;
  const built = buildVcapServices(entries, { platform: 'korifi', encoding, limits: planning.limits });
  const report = planning.about(app);
  if (!built.ok) {
    // Nothing is written, but thousands of apps could repeat the work.
    for (const { credentialsJson = '', instance } of planning.within(entries)) {
      for (const text of [credentialsJson, instance.name, instance.label ?? '', ...(instance.tags ?? [])])
        planning.spend(text);
    }
    for (const { severity, code, message, hint } of built.diagnostics) {
      if (severity === 'error') report.error(code, FIELD, `${message} The old value stays.`, hint);
    }
    return;
  }
  const { text } = built.value;
  if (secret && current?.length === entries.length && isUpToDate(planning, secret, current, text)) return;
  for (const { severity, code, message, hint } of built.diagnostics)
    report[severity](code, FIELD, message, hint);
  if (!isFree(planning, namespace, name) || (secret && hasOtherOwner(secret, app))) {
    report.error(
      'name-taken',
      FIELD,
      `The Secret ${quote(name)} cannot be used for VCAP_SERVICES.`,
      'Correct the name.',
    );
  } else if (secret?.immutable === true) {
    report.error(
      'secret-immutable',
      FIELD,
      `The Secret ${quote(name)} is out of date and immutable.`,
      'Delete it.',
    );
  } else if (secret) {
    planning.draft.update(secret, (latest) => withVariable(planning, latest, text));
    for (const { name, bindingGuid } of allBindings ? unknown : []) {
      const message = `The entry ${quote(name)} is removed from VCAP_SERVICES, since there is no CFServiceBinding ${quote(bindingGuid ?? '')}.`;
      report.warning(
        'vcap-entry-dropped',
        FIELD,
        message,
        'If the app is still bound, pass all the bindings.',
      );
    }
  } else {
    createSecret(planning, ownedMetadata(name, app, 'controller'), 'Opaque', { [KEY]: text });
  }
}

function chooseEntries(
  planning: Planning,
  bindings: readonly KorifiBinding[],
  current: readonly Service[],
  planned: PlannedBindings,
): { chosen: Binding[]; isComplete: boolean } {
  const byGuid = new Map(current.map((service) => [service.bindingGuid, service]));
  const chosen: Binding[] = [];
  let isComplete = true;
  for (const binding of planning.within(bindings.filter(({ deleting }) => !deleting))) {
    const state = planned.get(binding);
    const old = byGuid.get(binding.name);
    const entry =
      state?.json !== undefined ? toBinding(binding, state.instance, state.json) : old && fromService(old);
    const found = entry ?? (state ? undefined : fromStatus(planning, binding));
    if (found) chosen.push(found);
    else isComplete = false;
    if (state && state.json === undefined && old) {
      const message = `The app ${quote(binding.appName)} keeps the credentials that it has for this binding.`;
      planning.about(binding.object).info('vcap-entry-kept', ['spec', 'service'], message);
    }
  }
  return { chosen, isComplete };
}

function fromService(service: Service): Binding {
  const { bindingGuid, bindingName, instanceGuid, instanceName, name, label, tags, credentialsJson } =
    service;
  const instance = {
    guid: instanceGuid ?? '',
    name: instanceName ?? name,
    type: USER_PROVIDED,
    label,
    tags,
  } as const;
  return { guid: bindingGuid ?? '', name: bindingName, instance, credentialsJson };
}

function fromStatus(planning: Planning, binding: KorifiBinding): Binding | undefined {
  const { namespace, instanceName, credentialsName } = binding;
  const instance = planning.snapshot.instance(namespace, instanceName);
  const json =
    credentialsName && documentOf(planning.draft.get('Secret', namespace, credentialsName), planning);
  // Many bindings can name one Secret, and each reads it anew.
  planning.spend(json ?? '');
  return instance && json ? toBinding(binding, instance, json) : undefined;
}

/** Korifi orders entries and keys in its own way. A value that differs only in that is left to it. */
function isUpToDate(
  planning: Planning,
  secret: ClusterObject,
  current: readonly Service[],
  text: string,
): boolean {
  if (textEntry(entriesOf(secret), KEY) === text) return true;
  const desired = parseServices(text, { limits: planning.limits });
  return desired.ok && fingerprint(current) === fingerprint(desired.value);
}

function fingerprint(services: readonly Service[]): string {
  return services
    .map(({ credentials: _, credentialsJson, ...rest }) => JSON.stringify(rest) + sortJson(credentialsJson))
    .sort()
    .join();
}

function isFree({ snapshot }: Planning, namespace: string, name: string): boolean {
  return (
    isDnsSubdomain(name) &&
    !snapshot.isUnreadable('Secret', namespace, name) &&
    snapshot.instancesUsing(namespace, name).length === 0
  );
}

function withVariable(
  planning: Planning,
  { stringData: _, ...secret }: ClusterObject,
  text: string,
): ClusterObject {
  return {
    ...secret,
    data: { ...(isRecord(secret.data) && secret.data), ...dataOf(planning, { [KEY]: text }) },
  };
}

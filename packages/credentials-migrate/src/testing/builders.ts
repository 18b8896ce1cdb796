import { hasErrors, type KubernetesObject, type NewObjectMeta, unwrap } from '@pureplane/core';
import { type ClusterObject, encodeBase64 } from '@pureplane/core/internal';
import { applyPlan } from '@pureplane/core/testing';
import { buildVcapServices, collectBindings, parseCredentials } from '@pureplane/vcap-services-builder';
import {
  BINDING_TYPE_PREFIX,
  CREDENTIALS_KEY,
  encodeEntries,
  INSTANCE_GUID_LABEL,
  KORIFI_API_VERSION,
  USER_PROVIDED,
} from '@pureplane/vcap-services-builder/internal';
import { buildServiceBinding } from '../binding/service-binding.js';
import { ownedMetadata } from '../cluster/owners.js';
import type { MigrationPhase } from '../options.js';
import { planCredentialsMigration } from '../planners/migration.js';

const CREATED = '2024-01-10T00:00:00Z';
const NAMESPACE = 'space-1';

/** What the instance builders share. */
export interface MakeInstanceOptions<Credentials = string | object> {
  /** The instance's guid and its name. By default `db`. */
  readonly name?: string;
  /** By default `space-1`. */
  readonly namespace?: string;
  /** By default a made-up user name and password. */
  readonly credentials?: Credentials;
  /**
   * The apps to create and bind, by default `['app-1']`. Each binding is called `<app>-<name>`.
   * When you combine several instances in a namespace, give each its own apps.
   */
  readonly apps?: readonly string[];
  /** The name of each binding, and so of its directory. By default they have none. */
  readonly bindingName?: string;
}

/** Options of {@link makeLegacyInstance}. */
export type MakeLegacyInstanceOptions = MakeInstanceOptions<Readonly<Record<string, string>>>;

/** Options of {@link makeMigratedInstance}. */
export interface MakeMigratedInstanceOptions extends MakeLegacyInstanceOptions {
  /** The last phase that has been run. By default `copy`. */
  readonly phase?: MigrationPhase;
}

/** Options of {@link makeNewBinding}. */
export interface MakeNewBindingOptions extends Pick<MakeInstanceOptions, 'namespace' | 'bindingName'> {
  /** By default `db`. */
  readonly instance?: string;
  readonly app: string;
}

/**
 * A user-provided instance as Korifi 0.11 left it: a flat Secret, and bound apps that mount it.
 *
 * @example
 * planCredentialsMigration(makeLegacyInstance({ credentials: { password: 'x' } }), { now });
 */
export function makeLegacyInstance(options: MakeLegacyInstanceOptions = {}): KubernetesObject[] {
  const { name = 'db', namespace = NAMESPACE, apps = ['app-1'], bindingName } = options;
  const { credentials = { username: 'app', password: 'not-a-secret' } } = options;
  const { type = USER_PROVIDED, provider } = credentials;
  const status = (...conditions: string[]): object => ({
    binding: { name },
    observedGeneration: 1,
    conditions: conditions.map(found),
  });
  const instance = { ...instanceObject(name, namespace), status: status('BindingSecretAvailable') };
  const secret = instanceSecret(instance, BINDING_TYPE_PREFIX + type, { ...credentials, type });
  const bound = apps.flatMap((appName) => {
    const app = appObject(appName, namespace);
    const fresh = bindingObject(name, appName, namespace, bindingName);
    const binding = {
      ...fresh,
      metadata: { ...fresh.metadata, ...ownedMetadata(`${appName}-${name}`, instance, 'controller') },
      status: status('BindingSecretAvailable', 'VCAPServicesSecretAvailable'),
    };
    const mount = { name: bindingName ?? name, type: type || USER_PROVIDED, ...(provider && { provider }) };
    const serviceBinding = buildServiceBinding(
      { name: `${appName}-${name}`, appName, object: binding },
      mount,
    );
    const bindings = unwrap(collectBindings([instance, secret, binding], { namespace, app: appName }));
    const { text } = unwrap(
      buildVcapServices(bindings, { platform: 'korifi', maxBytes: Number.POSITIVE_INFINITY }),
    );
    return [app, vcapSecret(app, text), binding, stored(serviceBinding)];
  });
  return [instance, secret, ...bound];
}

/**
 * A legacy instance after one or more phases of the migration.
 *
 * @throws An `Error` if its credentials block the migration.
 * @example
 * buildMigrationReport(makeMigratedInstance({ phase: 'switch' }));
 */
export function makeMigratedInstance(options: MakeMigratedInstanceOptions = {}): KubernetesObject[] {
  const phases: MigrationPhase[] = ['copy', 'switch', 'cleanup'];
  return phases
    .slice(0, phases.indexOf(options.phase ?? 'copy') + 1)
    .reduce(settle, makeLegacyInstance(options));
}

/**
 * An instance created with JSON credentials, given as text or as a value, with its apps bound and ready.
 *
 * @throws An `Error` if the credentials cannot be mounted.
 * @example
 * makeInstance({ credentials: { a: 'b', c: { d: 'e' } }, apps: ['web', 'worker'] });
 */
export function makeInstance(options: MakeInstanceOptions = {}): KubernetesObject[] {
  const {
    name = 'db',
    namespace = NAMESPACE,
    apps = ['app-1'],
    credentials = { username: 'app', password: 'not-a-secret' },
  } = options;
  const instance = instanceObject(name, namespace);
  const secret = instanceSecret(instance, 'Opaque', {
    [CREDENTIALS_KEY]: unwrap(parseCredentials(credentials)),
  });
  return settle(
    [instance, secret, ...apps.flatMap((app) => makeNewBinding({ ...options, instance: name, app }))],
    'copy',
  );
}

/**
 * A new app, and a binding of it that no controller has seen yet.
 *
 * @example
 * const objects = [...makeMigratedInstance(), ...makeNewBinding({ app: 'app-2' })];
 */
export function makeNewBinding({
  instance = 'db',
  namespace = NAMESPACE,
  app,
  bindingName,
}: MakeNewBindingOptions): KubernetesObject[] {
  const object = appObject(app, namespace);
  return [object, vcapSecret(object, '{}'), bindingObject(instance, app, namespace, bindingName)];
}

function settle(objects: KubernetesObject[], phase: MigrationPhase): KubernetesObject[] {
  const now = new Date(CREATED);
  const planned = planCredentialsMigration(objects, { now, phase, listed: ['Pod', 'StatefulSet'] });
  const plan = unwrap(
    hasErrors(planned.diagnostics) ? { ok: false, diagnostics: planned.diagnostics } : planned,
  );
  return plan.actions.length === 0 ? objects : settle(unwrap(applyPlan(objects, plan, { now })), phase);
}

/** An object as the server hands it back. */
function stored(object: KubernetesObject & { metadata: NewObjectMeta }): ClusterObject {
  const { kind, metadata, spec } = object;
  const uid = `uid-${kind.toLowerCase()}-${metadata.namespace}-${metadata.name}`;
  return {
    ...object,
    metadata: {
      ...metadata,
      uid,
      resourceVersion: '1',
      creationTimestamp: CREATED,
      ...(spec !== undefined && { generation: 1 }),
    },
  };
}

function found(type: string): object {
  return {
    type,
    status: 'True',
    reason: 'SecretFound',
    message: '',
    observedGeneration: 1,
    lastTransitionTime: CREATED,
  };
}

function instanceObject(name: string, namespace: string): ClusterObject {
  const spec = { displayName: name, secretName: name, type: USER_PROVIDED };
  return stored({
    apiVersion: KORIFI_API_VERSION,
    kind: 'CFServiceInstance',
    metadata: { name, namespace },
    spec,
  });
}

function instanceSecret(
  instance: ClusterObject,
  type: string,
  entries: Record<string, string>,
): ClusterObject {
  const { name = '' } = instance.metadata;
  const metadata = { ...ownedMetadata(name, instance, 'owner'), labels: { [INSTANCE_GUID_LABEL]: name } };
  return stored({ apiVersion: 'v1', kind: 'Secret', metadata, type, data: encodeEntries(entries) });
}

function appObject(name: string, namespace: string): ClusterObject {
  const status = { vcapServicesSecretName: `${name}-vcap-services` };
  return stored({ apiVersion: KORIFI_API_VERSION, kind: 'CFApp', metadata: { name, namespace }, status });
}

function vcapSecret(app: ClusterObject, text: string): ClusterObject {
  const metadata = ownedMetadata(`${app.metadata.name}-vcap-services`, app, 'controller');
  return stored({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata,
    type: 'Opaque',
    data: { VCAP_SERVICES: encodeBase64(text) },
  });
}

function bindingObject(
  instance: string,
  app: string,
  namespace: string,
  displayName: string | undefined,
): ClusterObject {
  return stored({
    apiVersion: KORIFI_API_VERSION,
    kind: 'CFServiceBinding',
    metadata: {
      name: `${app}-${instance}`,
      namespace,
      labels: { 'servicebinding.io/provisioned-service': 'true' },
    },
    spec: {
      service: { apiVersion: KORIFI_API_VERSION, kind: 'CFServiceInstance', name: instance },
      appRef: { name: app },
      ...(displayName !== undefined && { displayName }),
    },
  });
}

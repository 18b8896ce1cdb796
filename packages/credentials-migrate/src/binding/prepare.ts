import { hint, isDnsLabel, option, quote } from '@pureplane/core/internal';
import type { Projection } from '@pureplane/vcap-services-builder';
import { isBindingDirectory, type KorifiBinding } from '@pureplane/vcap-services-builder/internal';
import { SWITCH } from '../options.js';
import type { Planning } from '../planning/planning.js';
import type { InstanceState } from '../planning/state.js';
import { findMountObstacles, isLegacyBinding, ownSecretOf, writeOwnSecret } from './mount.js';
import { changesMount, type MountSpec, mountSpecOf, serviceBindingOf } from './service-binding.js';

const MOUNT = ['status', 'binding'];
const FAILED = 'FailedReconcilingCredentialsSecret';

/** What a binding's app is to mount. */
export type Mount =
  /** The binding's own Secret, which is then up to date. */
  | { kind: 'own'; spec: MountSpec }
  /** Whatever it mounts today. */
  | { kind: 'unchanged' }
  | { kind: 'failed'; reason: string; message: string };

/** A binding whose Secret is planned, and whose ServiceBinding and status are yet to be. */
export interface PreparedBinding {
  binding: KorifiBinding;
  state: InstanceState;
  mount: Mount;
}

/** Plans a binding's Secret. Without `mayRestart`, an app that mounts something keeps its pod template. */
export function prepareBinding(
  planning: Planning,
  binding: KorifiBinding,
  state: InstanceState,
  mayRestart: boolean,
): PreparedBinding {
  return { binding, state, mount: chooseMount(planning, binding, state, mayRestart) };
}

function chooseMount(
  planning: Planning,
  binding: KorifiBinding,
  state: InstanceState,
  mayRestart: boolean,
): Mount {
  const { instance, json } = state;
  const isLegacy = isLegacyBinding(binding, instance);
  if (isLegacy && !(mayRestart && state.isSwitched)) return keepLegacyMount(planning, binding, state);
  if (json === undefined) {
    const reason = state.credentialsName === undefined ? 'CredentialsSecretNotAvailable' : FAILED;
    const message = `The credentials of the instance ${quote(instance.name)} are not available.`;
    planning
      .about(binding.object)
      .warning('credentials-unavailable', ['spec', 'service'], message, 'Migrate or repair it.');
    return { kind: 'failed', reason, message };
  }
  const projection = planning.project(json, instance);
  const obstacles = findMountObstacles(planning, binding, instance, json);
  if (!projection.ok || obstacles.length > 0) {
    planning.block(binding.object, obstacles);
    return isLegacy
      ? { kind: 'unchanged' }
      : { kind: 'failed', reason: FAILED, message: obstacles[0]?.message ?? '' };
  }
  for (const { severity, code, message, hint } of projection.diagnostics) {
    planning.about(binding.object)[severity](code, ['spec', 'service'], message, hint);
  }
  return mountOwnSecret(planning, binding, projection.value, mayRestart);
}

function mountOwnSecret(
  planning: Planning,
  binding: KorifiBinding,
  projection: Projection,
  mayRestart: boolean,
): Mount {
  const { displayName, mountName } = binding;
  const isRecent = !planning.release.hasServiceBindings;
  // Korifi 0.15 and later pay no heed to a ServiceBinding left from before.
  const serviceBinding = isRecent ? undefined : serviceBindingOf(planning, binding);
  const current = serviceBinding && mountSpecOf(serviceBinding);
  // Korifi passes an empty name on, and the runtime then chooses one. That choice stays.
  const name = displayName || (displayName === '' && current?.name) || binding.name;
  const spec = {
    name,
    ...projection.serviceBinding,
    ...keptByKorifi(planning, binding, projection, current),
  };
  const report = planning.about(binding.object);
  if (!(isRecent ? isDnsLabel : isBindingDirectory)(name)) {
    const message = `${quote(name)} is not a valid name for the binding's directory or volume.`;
    report.warning(
      'binding-name-invalid',
      ['spec', 'displayName'],
      message,
      'Use lower-case letters, digits and "-".',
    );
  }
  const isDeferred =
    !mayRestart && mountName !== undefined && serviceBinding && changesMount(serviceBinding, spec);
  // Files of another type under the old ServiceBinding would be a mix that no one asked for.
  const keepsKind = current?.type === spec.type && current.provider === spec.provider;
  if (!isDeferred || keepsKind || !ownSecretOf(planning, binding))
    writeOwnSecret(planning, binding, projection);
  if (!isDeferred) return { kind: 'own', spec };
  deferRestart(planning, binding, "The binding's name, type or provider has changed.");
  return { kind: 'unchanged' };
}

/** Korifi 0.12 and 0.13 never take a `type` or `provider` off a ServiceBinding. Their encoding does the same. */
function keptByKorifi(
  planning: Planning,
  { object }: KorifiBinding,
  { entries }: Projection,
  current: ReturnType<typeof mountSpecOf> | undefined,
): Partial<MountSpec> {
  if (!planning.release.keepsMountSpec || planning.detection.isAssumed) return {};
  const kept = {
    ...(current?.type && !entries.type && { type: current.type }),
    ...(current?.provider && !entries.provider && { provider: current.provider }),
  };
  if (planning.options.encoding === 'korifi') return kept;
  if (kept.provider) {
    const message =
      'The ServiceBinding loses its provider, which restarts the app. This Korifi would keep the old one.';
    planning
      .about(object)
      .warning(
        'controller-disagrees',
        MOUNT,
        message,
        hint`To keep it, use ${option('encoding', 'korifi')}.`,
      );
  }
  return {};
}

function keepLegacyMount(
  planning: Planning,
  binding: KorifiBinding,
  { instance, json, isSwitched }: InstanceState,
): Mount {
  const { namespace, mountName = '', object } = binding;
  const { draft, snapshot } = planning;
  if (!draft.get('Secret', namespace, mountName) && !snapshot.isUnreadable('Secret', namespace, mountName)) {
    const message = `The mounted Secret ${quote(mountName)} does not exist, so no new pod of the app can start.`;
    planning
      .about(object)
      .error('secret-not-found', MOUNT, message, 'Restore it, or switch the instance to its copy.');
    return { kind: 'failed', reason: FAILED, message };
  }
  if (json === undefined || !planning.release.documentField) return { kind: 'unchanged' };
  if (isSwitched) {
    deferRestart(
      planning,
      binding,
      `The binding still mounts ${quote(mountName)}, which no longer gets updates.`,
    );
  } else if (mountName !== instance.name || !planning.release.migrates) {
    planning
      .about(object)
      .warning(
        'controller-disagrees',
        MOUNT,
        `The binding stays on ${quote(mountName)}. Korifi's controller, if it runs, moves it to a Secret of its own, which restarts the app.`,
        hint`Run ${SWITCH} when a restart suits you.`,
      );
  } else if (!serviceBindingOf(planning, binding) && planning.knows('ServiceBinding')) {
    deferRestart(planning, binding, 'The binding has no ServiceBinding.');
  }
  return { kind: 'unchanged' };
}

function deferRestart(planning: Planning, { object, appName }: KorifiBinding, cause: string): void {
  const message = `${cause} Putting that right restarts the app ${quote(appName)}, so it waits.`;
  planning.about(object).warning('restart-deferred', MOUNT, message, hint`Run ${SWITCH}.`);
}

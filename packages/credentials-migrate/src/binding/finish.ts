import { refOf } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import type { KorifiBinding } from '@pureplane/vcap-services-builder/internal';
import { vcapSecretNameOf } from '../app/vcap.js';
import { type Condition, isConditionTrue, READY } from '../cluster/conditions.js';
import { withOwner } from '../cluster/owners.js';
import { appRefOf, type Planning } from '../planning/planning.js';
import { writeStatus } from '../planning/status.js';
import type { PreparedBinding } from './prepare.js';
import {
  changesMount,
  type MountSpec,
  mountSpecOf,
  serviceBindingOf,
  writeServiceBinding,
} from './service-binding.js';

const SECRET_AVAILABLE = 'BindingSecretAvailable';
const VCAP_AVAILABLE = 'VCAPServicesSecretAvailable';

/** Plans a binding's owner, its ServiceBinding and, last of all, the status that calls it ready. */
export function finishBinding(planning: Planning, prepared: PreparedBinding): void {
  // A binding that works stays untouched while its instance is blocked.
  if (prepared.mount.kind === 'unchanged' && prepared.state.json === undefined) return;
  if (planning.versionOf(prepared.state.instance) === '0.18') finishRecent(planning, prepared);
  else finishWithServiceBinding(planning, prepared);
}

/** Today's Korifi mounts the Secret itself, at the app's next restart, and causes none. */
function finishRecent(planning: Planning, { binding, state, mount }: PreparedBinding): void {
  const { object, name, displayName, mountName } = binding;
  // The new CRD hides what an old binding mounts, but its ServiceBinding may still tell.
  const leftover = serviceBindingOf(planning, binding);
  const directory =
    mountName === undefined ? leftover && mountSpecOf(leftover).name : displayName || mountName;
  if (mount.kind === 'own' && directory) noteMove(planning, binding, directory, mount.spec.name);
  const fields = {
    ...(state.credentialsName && { envSecretRef: { name: state.credentialsName } }),
    ...(mount.kind === 'own' && { mountSecretRef: { name } }),
  };
  const condition: Condition =
    mount.kind === 'failed'
      ? { type: READY.type, status: 'False', reason: mount.reason, message: mount.message }
      : READY;
  writeStatus(planning, object, fields, [condition]);
}

function finishWithServiceBinding(planning: Planning, { binding, state, mount }: PreparedBinding): void {
  const { object, name } = binding;
  planning.draft.update(object, (latest) => ({
    ...latest,
    metadata: withOwner(latest.metadata, state.instance.object, 'owner'),
  }));
  const credentials = state.credentialsName && { credentials: { name: state.credentialsName } };
  if (mount.kind === 'failed') {
    const { reason, message } = mount;
    writeStatus(planning, object, { ...credentials }, [
      { type: SECRET_AVAILABLE, status: 'False', reason, message },
    ]);
    return;
  }
  const conditions: Condition[] = [];
  if (mount.kind === 'own' || !isConditionTrue(object, SECRET_AVAILABLE)) {
    const reason = mount.kind === 'own' ? 'SecretAvailable' : 'SecretFound';
    conditions.push({ type: SECRET_AVAILABLE, status: 'True', reason, message: '' });
  }
  const vcap = checkApp(planning, binding);
  if (vcap) conditions.push(vcap);
  if (mount.kind === 'own') mountInApp(planning, binding, mount.spec, vcap?.status === 'True');
  writeStatus(
    planning,
    object,
    { ...credentials, ...(mount.kind === 'own' && { binding: { name } }) },
    conditions,
  );
}

function checkApp(planning: Planning, { object, namespace, appName }: KorifiBinding): Condition | undefined {
  const app = planning.snapshot.get('CFApp', namespace, appName);
  if (!app) {
    const message = `There is no CFApp ${quote(appName)}, so its VCAP_SERVICES is not rebuilt and no ServiceBinding is created.`;
    planning
      .about(object)
      .warning('app-not-found', ['spec', 'appRef'], message, 'Pass the CFApps with the objects.');
    return undefined;
  }
  if (vcapSecretNameOf(app))
    return { type: VCAP_AVAILABLE, status: 'True', reason: 'SecretFound', message: '' };
  planning.requeueAfter(2);
  return {
    type: VCAP_AVAILABLE,
    status: 'False',
    reason: 'SecretNotFound',
    message: 'The app has no VCAP_SERVICES Secret yet.',
  };
}

function mountInApp(planning: Planning, binding: KorifiBinding, spec: MountSpec, isAppReady: boolean): void {
  const { name, displayName, mountName } = binding;
  const current = serviceBindingOf(planning, binding);
  const changesSecret = mountName !== name;
  // A binding that mounts something has a ServiceBinding, even if the caller did not pass it.
  const restarts = current
    ? changesSecret || changesMount(current, spec)
    : isAppReady || (changesSecret && mountName !== undefined);
  if (restarts) planning.announceRestart(binding);
  const directory = (current && mountSpecOf(current).name) ?? (displayName || mountName);
  if (mountName !== undefined && directory !== undefined) noteMove(planning, binding, directory, spec.name);
  if (current || isAppReady) writeServiceBinding(planning, binding, spec);
}

function noteMove(planning: Planning, binding: KorifiBinding, from: string, to: string): void {
  if (from === to) return;
  planning.moves.push({
    app: appRefOf(binding),
    binding: refOf(binding.object),
    from: `/bindings/${from}`,
    to: `/bindings/${to}`,
  });
}

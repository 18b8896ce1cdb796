import { refOf } from '@pureplane/core';
import { isRecord, quote } from '@pureplane/core/internal';
import type { KorifiBinding } from '@pureplane/vcap-services-builder/internal';
import { vcapSecretNameOf } from '../app/vcap.js';
import { type Condition, findCondition, isConditionTrue, READY } from '../cluster/conditions.js';
import { withOwner } from '../cluster/owners.js';
import { textAt } from '../cluster/snapshot.js';
import { appRefOf, type Planning } from '../planning/planning.js';
import { isUntyped } from '../planning/release.js';
import { conditionsFor, writeStatus } from '../planning/status.js';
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

/** Plans a binding's spec, its owner, its ServiceBinding and, last of all, the status that calls it ready. */
export function finishBinding(planning: Planning, prepared: PreparedBinding, mayRestart: boolean): void {
  const { binding, state, mount } = prepared;
  const { object, name } = binding;
  const { mountField, documentField, hasServiceBindings, hasTypedBindings } = planning.release;
  // A binding that works stays untouched while its instance is blocked.
  if (!documentField || (mount.kind === 'unchanged' && state.json === undefined)) return;
  planning.draft.update(object, (latest) => ({
    ...latest,
    ...(hasServiceBindings && { metadata: withOwner(latest.metadata, state.instance.object, 'owner') }),
    ...(hasTypedBindings &&
      mayRestart &&
      isUntyped(binding) && {
        spec: { parameters: {}, ...(isRecord(latest.spec) && latest.spec), type: 'app' },
      }),
  }));
  const fields = {
    ...(state.credentialsName && { [documentField]: { name: state.credentialsName } }),
    ...(mount.kind === 'own' && { [mountField]: { name } }),
  };
  const found = checkMount(prepared);
  if (mount.kind !== 'failed' && hasServiceBindings) {
    const vcap = checkApp(planning, binding);
    if (vcap) found.push(vcap);
    if (mount.kind === 'own') mountInApp(planning, binding, mount.spec, vcap?.status === 'True');
  } else if (mount.kind === 'own') {
    noteLaterMove(planning, binding, mount.spec);
  }
  writeStatus(planning, object, fields, conditionsFor(planning, object, found, summarize(binding, found)));
}

function checkMount({ binding, mount }: PreparedBinding): Condition[] {
  if (mount.kind === 'failed')
    return [{ type: SECRET_AVAILABLE, status: 'False', reason: mount.reason, message: mount.message }];
  if (mount.kind === 'unchanged' && isConditionTrue(binding.object, SECRET_AVAILABLE)) return [];
  const reason = mount.kind === 'own' ? 'SecretAvailable' : 'SecretFound';
  return [{ type: SECRET_AVAILABLE, status: 'True', reason, message: '' }];
}

/** The one `Ready` condition. While Korifi waits for the ServiceBinding's own controller, its word stands. */
function summarize({ object }: KorifiBinding, found: readonly Condition[]): Condition | undefined {
  const failure = found.find(({ status }) => status === 'False');
  if (failure) return { ...failure, type: READY.type };
  return textAt(findCondition(object, READY.type), 'reason') === 'ServiceBindingNotReady' ? undefined : READY;
}

/** Without ServiceBindings, Korifi mounts the Secret itself at the app's next restart, and causes none. */
function noteLaterMove(planning: Planning, binding: KorifiBinding, spec: MountSpec): void {
  const { displayName, mountName } = binding;
  // The new CRD hides what an old binding mounts, but its ServiceBinding may still tell.
  const leftover = serviceBindingOf(planning, binding);
  const directory =
    mountName === undefined ? leftover && mountSpecOf(leftover).name : displayName || mountName;
  if (directory) noteMove(planning, binding, directory, spec.name);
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

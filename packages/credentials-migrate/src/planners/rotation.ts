import { capDiagnostics, quote } from '@pureplane/core/internal';
import { type KorifiInstance, membersOf, USER_PROVIDED } from '@pureplane/vcap-services-builder/internal';
import { findUnseenObstacles, unseenBindingsOf } from '../app/unseen.js';
import { vcapSecretNameOf } from '../app/vcap.js';
import { droppedKeys } from '../instance/document.js';
import { type CredentialsPlan, type NamedApp, namedAppsOf, type Planning } from '../planning/planning.js';
import { isSameDocument } from '../planning/secrets.js';

/** A plan that changes one instance's credentials. */
export interface CredentialsUpdatePlan extends CredentialsPlan {
  /** The apps that keep the old VCAP_SERVICES until you restart them. They break if the old password is revoked first. */
  staleApps: NamedApp[];
}

/** Finishes the plan of an update with what it means for the instance's apps. */
export function describeRotation(
  planning: Planning,
  instance: KorifiInstance,
  before: string | undefined,
  after: string,
  isPatch: boolean,
): CredentialsUpdatePlan {
  const plan = planning.toPlan();
  const isChanged = plan.actions.length > 0 && !isSameDocument(before, after);
  if (isChanged) {
    reportDroppedKeys(planning, instance, before ?? '{}', after, isPatch);
    reportUnseenBindings(planning, instance, before ?? '{}', after);
  }
  const restarted = new Set(plan.restarts.map(({ name }) => name));
  const bindings = [
    ...planning.snapshot.bindingsOf(instance),
    ...(isChanged ? unseenBindingsOf(planning, instance) : []),
  ];
  const stale = bindings.filter(
    ({ namespace, appName }) =>
      !restarted.has(appName) && (isChanged || isVariableWritten(planning, namespace, appName)),
  );
  return { ...plan, staleApps: namedAppsOf(planning, stale) };
}

/** A plan that finishes an interrupted update finds the document unchanged, and still writes the variable. */
function isVariableWritten({ snapshot, draft }: Planning, namespace: string, appName: string): boolean {
  const app = snapshot.get('CFApp', namespace, appName);
  const secret = app && snapshot.get('Secret', namespace, vcapSecretNameOf(app) ?? '');
  return secret !== undefined && draft.isWritten(secret);
}

function reportDroppedKeys(
  planning: Planning,
  { object }: KorifiInstance,
  before: string,
  after: string,
  isPatch: boolean,
): void {
  const hasAddedType = memberOf(before, 'type') === `"${USER_PROVIDED}"`;
  const dropped = droppedKeys(before, after).map((path) => ({
    code: 'key-dropped' as const,
    // A patch removes only what it names, and Korifi itself added that type.
    severity: isPatch || (hasAddedType && path[0] === 'type') ? ('info' as const) : ('warning' as const),
    path: ['credentials', ...path],
    message: `The new credentials lack the key ${quote(path.join('.'))}, so the apps lose it.`,
  }));
  for (const { severity, code, path, message } of capDiagnostics(dropped, planning.limits))
    planning
      .about(object)
      [severity](code, path, message, 'To keep it, put it in the new document, or give a merge patch.');
}

/** An unseen binding's app restarts if the type or provider changes. Otherwise it only misses this plan's writes. */
function reportUnseenBindings(
  planning: Planning,
  instance: KorifiInstance,
  before: string,
  after: string,
): void {
  const mountOf = (json: string): string =>
    `${memberOf(json, 'type') ?? `"${USER_PROVIDED}"`}${memberOf(json, 'provider')}`;
  const severity = mountOf(before) === mountOf(after) ? 'warning' : 'error';
  for (const { code, path, message, hint } of capDiagnostics(
    findUnseenObstacles(planning, instance),
    planning.limits,
  ))
    planning.about(instance.object)[severity](code, path, message, hint);
}

function memberOf(json: string, key: string): string | undefined {
  return json.startsWith('{') ? new Map(membersOf(json)).get(key) : undefined;
}

import { hasErrors, type Objects, type Result } from '@pureplane/core';
import { checkOptions, FLAG, fail, quote, required, TIME } from '@pureplane/core/internal';
import { parseCredentials } from '@pureplane/vcap-services-builder';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import type { MigrationCode } from '../codes.js';
import { updateInstance } from '../instance/update.js';
import type { WriteOptions } from '../options.js';
import { WRITE_RULES } from '../options.js';
import { type CredentialsPlan, type Planning, startPlanning } from '../planning/planning.js';
import { hintOf } from '../planning/state.js';
import { propagate } from './propagate.js';
import { isMigratable, notFound } from './target.js';

/** Options of {@link planCredentialsUpdate}. */
export interface PlanCredentialsUpdateOptions extends WriteOptions {
  readonly now: Date;
  /** Leave it out for manifests that have none. */
  readonly namespace?: string | undefined;
  /** The name of the CFServiceInstance, which is the instance's guid. */
  readonly instance: string;
  /** The whole new document, as JSON text. */
  readonly credentialsJson: string;
  /** Set it to `false` to fail when the update cannot be made without restarting an app. */
  readonly allowRestart?: boolean | undefined;
}

/**
 * Plans the replacement of one instance's credentials, through to its bindings and their apps.
 * It plans nothing for an unchanged document and restarts no app where it can avoid it. It fails as a whole,
 * with nothing to apply, if any part of it would fail.
 *
 * @example
 * const credentialsJson = '{"password":"rotated"}';
 * unwrap(planCredentialsUpdate(objects, { now, namespace: 'space-1', instance: 'si-1', credentialsJson })).restarts; // []
 */
export function planCredentialsUpdate(
  objects: Objects,
  options: PlanCredentialsUpdateOptions,
): Result<CredentialsPlan, MigrationCode> {
  checkOptions(options, { ...WRITE_RULES, now: required(TIME), allowRestart: FLAG });
  const { now, namespace = '', korifi, encoding, skipInvalidKeys, limits } = options;
  const started = startPlanning(objects, { now, korifi, encoding, skipInvalidKeys, limits });
  if (!started.ok) return started;
  const planning = started.value;
  const instance = planning.snapshot.instance(namespace, options.instance);
  if (!instance) return notFound(planning, 'instance', namespace, options.instance);
  const report = planning.about(instance.object);
  if (!isMigratable(instance)) {
    const message = `The instance is ${instance.deleting ? 'being deleted' : 'managed by a broker'}.`;
    report.error('input-invalid', ['spec'], message, 'Only a live user-provided instance takes credentials.');
  }
  const json = readDocument(planning, instance, options.credentialsJson);
  if (json === undefined || hasErrors(planning.diagnostics)) return fail(planning.diagnostics);

  const state = updateInstance(planning, instance, json);
  if (state) {
    // A first mount restarts the app, except on today's Korifi, and is the migration's work.
    const isRecent = planning.versionOf(instance) === '0.18';
    const mounted = planning.snapshot
      .bindingsOf(instance)
      .filter(({ mountName }) => isRecent || mountName !== undefined);
    propagate(planning, new Map(mounted.map((binding) => [binding, state])), { mayRestart: true });
  }
  const plan = planning.toPlan();
  for (const app of options.allowRestart === false ? plan.restarts : []) {
    const message = `The update cannot be made without restarting the app ${quote(app.name)}.`;
    report.error(
      'restart-required',
      ['spec'],
      message,
      'Allow the restart, or keep type and provider, and give only strings.',
    );
  }
  const result = planning.conclude(plan);
  return hasErrors(result.diagnostics) ? fail(result.diagnostics) : result;
}

/** The new document, checked for what Korifi and the instance's bindings can take. */
function readDocument(
  planning: Planning,
  instance: KorifiInstance,
  credentialsJson: string,
): string | undefined {
  const report = planning.about(instance.object);
  const parsed = parseCredentials(credentialsJson, {
    encoding: planning.options.encoding,
    limits: planning.limits,
  });
  for (const { severity, code, path, message, hint } of parsed.diagnostics) {
    report[code === 'number-out-of-range' ? 'error' : severity](
      code,
      ['credentials', ...path],
      message,
      hint,
    );
  }
  if (!parsed.ok) return undefined;
  const json = parsed.value === 'null' ? '{}' : parsed.value;
  // Without a binding nothing is projected, and such keys are fine in VCAP_SERVICES.
  const unprojectable = planning.snapshot.bindingsOf(instance).length > 0 ? report.error : report.warning;
  for (const found of planning.project(json).diagnostics) {
    const { severity, code, path, message } = found;
    if (severity === 'error')
      unprojectable(
        code,
        ['credentials', ...path],
        `${message} No app can mount this document.`,
        hintOf(found),
      );
  }
  return json;
}

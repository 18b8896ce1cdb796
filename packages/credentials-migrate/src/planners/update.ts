import { hasErrors, type Objects, type Result } from '@pureplane/core';
import { checkOptions, FLAG, fail, quote, required, TIME } from '@pureplane/core/internal';
import { parseCredentials } from '@pureplane/vcap-services-builder';
import type { KorifiInstance } from '@pureplane/vcap-services-builder/internal';
import type { MigrationCode } from '../codes.js';
import { mergePatch } from '../instance/document.js';
import { readSource } from '../instance/source.js';
import { updateInstance } from '../instance/update.js';
import type { WriteOptions } from '../options.js';
import { WRITE_RULES } from '../options.js';
import { type Planning, startPlanning } from '../planning/planning.js';
import { hintOf, type Source } from '../planning/state.js';
import { propagate } from './propagate.js';
import { type CredentialsUpdatePlan, describeRotation } from './rotation.js';
import { findByName, isMigratable, notFound } from './target.js';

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

/** Options of {@link planCredentialsRotation}. Give either `credentialsJson` or `patchJson`. */
export interface PlanCredentialsRotationOptions
  extends Omit<PlanCredentialsUpdateOptions, 'namespace' | 'instance' | 'credentialsJson'> {
  /** The instance's display name, as `cf services` shows it, or its guid. */
  readonly name: string;
  /** Needed only if instances in several namespaces have that name. */
  readonly namespace?: string | undefined;
  /** The whole new document, as JSON text. */
  readonly credentialsJson?: string | undefined;
  /** A JSON merge patch of the present document, in which `null` removes a key. */
  readonly patchJson?: string | undefined;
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
): Result<CredentialsUpdatePlan, MigrationCode> {
  const started = start(objects, options);
  if (!started.ok) return started;
  const { namespace = '' } = options;
  const instance = started.value.snapshot.instance(namespace, options.instance);
  if (!instance) return notFound(started.value, 'instance', namespace, options.instance);
  return planUpdate(started.value, instance, options);
}

/**
 * {@link planCredentialsUpdate} in a user's terms: the instance goes by its display name, and the change
 * may be a merge patch.
 *
 * @example
 * const plan = unwrap(planCredentialsRotation(objects, { now, name: 'orders-db', patchJson: '{"password":"new"}' }));
 * plan.staleApps.map(({ displayName }) => displayName); // ['shop']: restart it before you revoke the old password
 */
export function planCredentialsRotation(
  objects: Objects,
  options: PlanCredentialsRotationOptions,
): Result<CredentialsUpdatePlan, MigrationCode> {
  const started = start(objects, options);
  if ((options.credentialsJson === undefined) === (options.patchJson === undefined))
    throw new RangeError('Give one of the options credentialsJson and patchJson.');
  if (!started.ok) return started;
  const instance = findByName(started.value, options.name, options.namespace);
  return instance ? planUpdate(started.value, instance, options) : fail(started.diagnostics);
}

type Change = Omit<PlanCredentialsRotationOptions, 'name'>;

function start(objects: Objects, options: Change): Result<Planning, MigrationCode> {
  checkOptions(options, { ...WRITE_RULES, now: required(TIME), allowRestart: FLAG });
  const { now, korifi, encoding, skipInvalidKeys, limits } = options;
  return startPlanning(objects, { now, korifi, encoding, skipInvalidKeys, limits });
}

function planUpdate(
  planning: Planning,
  instance: KorifiInstance,
  options: Change,
): Result<CredentialsUpdatePlan, MigrationCode> {
  const report = planning.about(instance.object);
  if (!isMigratable(instance)) {
    const message = `The instance is ${instance.deleting ? 'being deleted' : 'managed by a broker'}.`;
    report.error('input-invalid', ['spec'], message, 'Only a live user-provided instance takes credentials.');
  }
  const source = readSource(planning, instance);
  const json = readDocument(planning, instance, source, options);
  if (json === undefined || hasErrors(planning.diagnostics)) return fail(planning.diagnostics);

  const state = updateInstance(planning, instance, json);
  if (state) {
    // A first mount restarts the app, except without ServiceBindings, and is the migration's work.
    const isRecent = !planning.release.hasServiceBindings;
    const mounted = planning.snapshot
      .bindingsOf(instance)
      .filter(({ mountName }) => isRecent || mountName !== undefined);
    propagate(planning, new Map(mounted.map((binding) => [binding, state])), { mayRestart: true });
  }
  const plan = describeRotation(planning, instance, source.json, json, options.patchJson !== undefined);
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
  source: Source,
  { credentialsJson, patchJson }: Change,
): string | undefined {
  const report = planning.about(instance.object);
  const parsed = parseCredentials(patchJson ?? credentialsJson ?? '', {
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
  if (patchJson !== undefined && source.json === undefined) {
    planning.block(instance.object, source.obstacles);
    return undefined;
  }
  const given = parsed.value === 'null' ? '{}' : parsed.value;
  const json = patchJson === undefined ? given : mergePatch(source.json, given);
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

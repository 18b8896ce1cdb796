import { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { type Diagnostic, hasErrors, type Result, refOf } from '@pureplane/core';
import {
  CappedList,
  checkOptions,
  conclude,
  createReporter,
  fail,
  hint,
  option,
  resolveLimits,
  succeed,
  WorkBudget,
} from '@pureplane/core/internal';
import { type Snapshot, toSnapshot } from '../cluster/snapshot.js';
import type { TranslateCode } from '../codes.js';
import { adviseOnCallers, checkCallers } from './advice/callers.js';
import { checkGateways, checkNames } from './advice/gateways.js';
import { adviseOnHeaders } from './advice/headers.js';
import { adviseOnInjection, checkNativeSidecars } from './advice/injection.js';
import { adviseOnNeighbours, adviseOnOryNeighbours } from './advice/neighbours.js';
import { adviseOnOathkeeper } from './advice/oathkeeper.js';
import { adviseOnPorts } from './advice/ports.js';
import { adviseOnTokens } from './advice/tokens.js';
import type { Context, ContextOptions } from './context.js';
import { expose } from './exposure/expose.js';
import type { Exposure } from './exposure/exposure.js';
import { readSubject, translatorOf, validate } from './exposure/subject.js';
import { buildAuthentications } from './objects/authentications.js';
import { createLabeller } from './objects/labels.js';
import { buildOathkeeperRules } from './objects/oathkeeper-rules.js';
import { buildPolicies, needsPolicies } from './objects/policies.js';
import { buildVirtualService } from './objects/virtual-service.js';
import { findWorkloads, requireSelector } from './objects/workloads.js';
import { TRANSLATE_OPTIONS, type TranslateApiRuleOptions } from './options.js';
import type { FullTranslation, Translation } from './translation.js';
import { createController } from './upstream/controller.js';

/**
 * Turns an APIRule of any version into the Istio and Oathkeeper objects that enforce it. The first rule that
 * matches a request decides it; an APIRule for which no objects can ensure that is refused.
 *
 * @example
 * const result = translateApiRule(apiRule, { objects: [service, gateway] });
 * if (result.ok) console.log(result.value.virtualService, result.value.authorizationPolicies);
 */
export function translateApiRule(
  apiRule: unknown,
  options: TranslateApiRuleOptions & { readonly migrationStep?: undefined },
): Result<FullTranslation, TranslateCode>;
/** With a `migrationStep`, the objects that the step leaves alone are `null`. */
export function translateApiRule(
  apiRule: unknown,
  options: TranslateApiRuleOptions,
): Result<Translation, TranslateCode>;
export function translateApiRule(
  apiRule: unknown,
  options: TranslateApiRuleOptions,
): Result<Translation, TranslateCode> {
  const result = translateAmong(apiRule, options);
  return result.ok ? succeed(result.value.translation, result.diagnostics) : result;
}

/** A translation, with the reading of the APIRule that it was made from. */
export interface Translated {
  readonly exposure: Exposure;
  readonly translation: Translation;
}

/** Reads the objects of the options, then translates. */
export function translateAmong(
  apiRule: unknown,
  options: TranslateApiRuleOptions & ContextOptions,
): Result<Translated, TranslateCode> {
  checkOptions<TranslateApiRuleOptions>(options, TRANSLATE_OPTIONS, TypeError);
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const snapshot = toSnapshot(options.objects, options.complete ?? false, limits);
  if (!snapshot.ok) return snapshot;
  const result = translate(apiRule, snapshot.value, options, { limits, isForCluster: false });
  return snapshot.diagnostics.length > 0
    ? { ...result, diagnostics: [...snapshot.diagnostics, ...result.diagnostics] }
    : result;
}

/**
 * Translates against a snapshot. With `isForCluster`, every failure of the controller's checks is an error.
 */
export function translate(
  input: unknown,
  snapshot: Snapshot,
  options: ContextOptions,
  { limits, isForCluster }: { limits: ApiRuleLimits; isForCluster: boolean },
): Result<Translated, TranslateCode> {
  const subject = readSubject(input, limits);
  if (!subject.ok) return subject;
  const { jwtHandler } = options;
  const apiRule = subject.value;
  const found = new CappedList<Diagnostic<TranslateCode>>(limits);
  const report = createReporter(found, refOf(apiRule));
  const { traits, settle, reproduces } = createController(options.emulate, report.warning);
  const budget = new WorkBudget(limits);
  const checked = subject.diagnostics.concat(
    validate(apiRule, snapshot, traits, { jwtHandler, limits, budget, isForCluster }),
  );
  const translator = translatorOf(apiRule, snapshot, jwtHandler);
  if (translator === 'v2' && !traits.knowsV2) {
    report.error(
      'version-unsupported',
      ['apiVersion'],
      'That revision knows only v1beta1 and v1beta2.',
      hint`Set ${option('emulate', '3.10')}.`,
    );
  }
  if (hasErrors(checked) || hasErrors(found.items)) return fail(checked.concat(found.items));
  const context = { snapshot, options, report, budget, traits, settle, reproduces };
  const exposure = expose(apiRule, translator, context);
  const translation = buildObjects(exposure, context);
  if (!budget.isExhausted) return conclude({ exposure, translation }, checked.concat(found.items));
  const refusal = budget.refusal('Keeping the rules apart from the workload’s other APIRules', [
    'spec',
    'rules',
  ]);
  return fail([{ ...refusal, object: refOf(apiRule) }]);
}

function buildObjects(exposure: Exposure, context: Context): Translation {
  const labeller = createLabeller(exposure, context);
  const virtualService = buildVirtualService(exposure, labeller, context);
  const workloads = exposure.translator === 'ory' ? [] : findWorkloads(exposure, context);
  const guarded = needsPolicies(exposure, workloads, context) ? workloads : [];
  const step = exposure.translator === 'v2' ? (context.options.migrationStep ?? 3) : 3;
  checkGateways(exposure, context);
  checkNames(exposure, context);
  checkCallers(context);
  adviseOnOathkeeper(exposure, context);
  for (const workload of guarded) {
    requireSelector(workload, context);
    checkNativeSidecars(workload, context);
    adviseOnInjection(workload, context);
    adviseOnPorts(workload, context);
    adviseOnTokens(workload, context);
    adviseOnHeaders(workload, exposure, context);
    adviseOnNeighbours(workload, exposure, context);
    adviseOnOryNeighbours(workload, exposure, context);
    adviseOnCallers(workload, context);
  }
  return {
    virtualService: step > 1 ? virtualService : null,
    requestAuthentications: buildAuthentications(exposure, guarded, labeller, context),
    authorizationPolicies: guarded.length > 0 ? buildPolicies(exposure, guarded, labeller, context) : [],
    oathkeeperRules: step > 2 ? buildOathkeeperRules(exposure, labeller, context) : null,
  };
}

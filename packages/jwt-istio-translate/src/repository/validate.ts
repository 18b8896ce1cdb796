import {
  type ApiRuleVersion,
  convertApiRule,
  createApiRuleValidator,
  DEFAULT_APIRULE_LIMITS,
  originalVersionOf,
  parseApiRule,
  type ValidateApiRuleOptions,
} from '@pureplane/apirule-convert';
import { versionOf } from '@pureplane/apirule-convert/internal';
import { type Diagnostic, hasErrors, type Result, refOf } from '@pureplane/core';
import { createReporter, isKubernetesObject, resolveLimits, succeed } from '@pureplane/core/internal';
import type { TranslateCode } from '../codes.js';
import { translateApiRule } from '../translate/translate.js';
import { assume, eachOf, notAList, type Progress } from './assume.js';

/** Options of {@link validateApiRules}. */
export interface ValidateApiRulesOptions extends ValidateApiRuleOptions, Progress {}

/** The verdict on one APIRule. */
export interface ApiRuleVerdict {
  readonly valid: boolean;
  /** The version that it really is, if it is shown in another: `kubectl get` shows an unmigrated one as v2. */
  readonly stillIn?: ApiRuleVersion;
  readonly diagnostics: Diagnostic<TranslateCode | 'migration-required'>[];
}

/** What every translation says, or what is about its options and not about the manifest. */
const ROUTINE: readonly TranslateCode[] = ['callers-cut-off', 'policy-host-unscoped', 'sidecar-unverified'];

/**
 * Finds all that keeps APIRules from working: what the API server refuses, what the controller refuses, and what
 * both accept that Istio then does not serve as written. Give the APIRules among `objects` too, so that they are
 * checked against each other.
 *
 * @example
 * const verdicts = unwrap(validateApiRules(apiRules, { objects: repository, complete: true }));
 */
export function validateApiRules(
  apiRules: readonly unknown[],
  options: ValidateApiRulesOptions = {},
): Result<ApiRuleVerdict[], TranslateCode> {
  const validator = createApiRuleValidator(options);
  if (!validator.ok) return validator;
  if (!Array.isArray(apiRules)) return notAList();
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  // The checks above report what is missing. The translation only needs something to work with.
  const assumed = assume(options.objects ?? [], apiRules, 'example.com', limits);
  if (!assumed.ok) return assumed;
  const verdicts = eachOf(apiRules, options, (given): ApiRuleVerdict => {
    const diagnostics: ApiRuleVerdict['diagnostics'] = [];
    const isView =
      isKubernetesObject(given) &&
      originalVersionOf(given) === 'v1beta1' &&
      versionOf(given) !== 'v1beta1' &&
      !Reflect.get(Object(given.spec), 'rules');
    const original = isView ? convertApiRule(given, 'v1beta1', { limits }) : undefined;
    if (isView) {
      const message = 'The APIRule is still v1beta1. This version of it cannot show its rules.';
      createReporter(diagnostics, refOf(given)).warning(
        'migration-required',
        [],
        message,
        'Migrate it to v2.',
      );
    }
    const parsed = parseApiRule(original?.ok ? original.value : given, { limits });
    const checked = parsed.ok ? validator.value.validate(parsed.value) : undefined;
    diagnostics.push(...parsed.diagnostics, ...(checked?.diagnostics ?? []));
    const valid = !hasErrors(diagnostics);
    if (valid && parsed.ok) {
      const told = new Set(diagnostics.map(({ code }) => code));
      const translated = translateApiRule(parsed.value, {
        objects: assumed.value.index,
        jwtHandler: options.jwtHandler,
        limits,
      });
      // The controller accepts the APIRule, so even what we would refuse to translate is a warning here.
      for (const found of translated.diagnostics)
        if (found.severity !== 'info' && !told.has(found.code) && !ROUTINE.includes(found.code))
          diagnostics.push({ ...found, severity: 'warning' });
    }
    return { valid, ...(isView && { stillIn: 'v1beta1' }), diagnostics };
  });
  return succeed(verdicts, validator.diagnostics);
}

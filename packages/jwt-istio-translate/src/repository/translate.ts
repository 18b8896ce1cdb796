import { DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import type { Diagnostic, Result } from '@pureplane/core';
import {
  checkOptions,
  FLAG,
  hint,
  hintMembers,
  OBJECTS,
  option,
  resolveLimits,
  succeed,
} from '@pureplane/core/internal';
import type { TranslateCode } from '../codes.js';
import { TRANSLATE_OPTIONS, type TranslateApiRuleOptions } from '../translate/options.js';
import { translateApiRule } from '../translate/translate.js';
import type { Translation } from '../translate/translation.js';
import { type AssumeOptions, assume, eachOf, notAList, type Progress } from './assume.js';

/** Options of {@link translateApiRules}. */
export interface TranslateApiRulesOptions extends TranslateApiRuleOptions, AssumeOptions, Progress {
  /** Take each Service that is not given to select `app: <its name>`. If it does not, the policies guard nothing. */
  readonly assumeServices?: boolean | undefined;
}

/**
 * Translates many APIRules against one reading of the objects, with a result for each. The outer result fails only
 * if the objects cannot be read, so check each inner one too.
 *
 * @example
 * const [preview] = unwrap(translateApiRules([apiRule], { objects: [], assumeServices: true, domain: 'example.com' }));
 */
export function translateApiRules(
  apiRules: readonly unknown[],
  options: TranslateApiRulesOptions,
): Result<Result<Translation, TranslateCode>[], TranslateCode> {
  checkOptions(options, { ...TRANSLATE_OPTIONS, assumeServices: FLAG });
  if (!Array.isArray(apiRules)) return notAList();
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const assumed = assume(options.objects, options.assumeServices ? apiRules : [], options.domain, limits);
  if (!assumed.ok) return assumed;
  const results = eachOf(apiRules, options, (apiRule) => {
    const result = translateApiRule(apiRule, { ...options, objects: assumed.value.index });
    return { ...result, diagnostics: result.diagnostics.map(withRemedy) };
  });
  return succeed(results, assumed.diagnostics);
}

function withRemedy(found: Diagnostic<TranslateCode>): Diagnostic<TranslateCode> {
  if (found.code === 'service-not-found')
    return {
      ...found,
      ...hintMembers(hint`Pass the Service in ${OBJECTS}, or for a preview use ${option('assumeServices')}.`),
    };
  if (found.code === 'host-domain-unknown')
    return { ...found, ...hintMembers(hint`Pass the Gateway in ${OBJECTS}, or give ${option('domain')}.`) };
  return found;
}

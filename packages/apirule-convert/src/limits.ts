import { DEFAULT_LIMITS, type Diagnostic, type Limits, refOf } from '@pureplane/core';
import { limitExceeded } from '@pureplane/core/internal';
import type { ApiRule } from './schema/types.js';

/** Bounds for validation and migration, which compare every rule with every other. */
export interface ApiRuleLimits extends Limits {
  /** Rules in one APIRule, and rules that a migration may produce. */
  maxRules: number;
  /** Characters in one rule's path. */
  maxPathLength: number;
}

/** The limits in force unless a caller overrides them. */
export const DEFAULT_APIRULE_LIMITS: Readonly<ApiRuleLimits> = /* @__PURE__ */ Object.freeze({
  ...DEFAULT_LIMITS,
  maxRules: 1000,
  maxPathLength: 2048,
});

/** The refusal for an APIRule with too many rules or too long a path. */
export function findRuleLimitFault(
  apiRule: ApiRule,
  limits: ApiRuleLimits,
): Diagnostic<'limit-exceeded'> | undefined {
  const rules = apiRule.spec?.rules ?? [];
  const long = rules.findIndex(({ path }) => path.length > limits.maxPathLength);
  if (rules.length <= limits.maxRules && long < 0) return undefined;
  const fault =
    rules.length > limits.maxRules
      ? limitExceeded('The number of rules', 'maxRules', limits, ['spec', 'rules'])
      : limitExceeded('The length of the path', 'maxPathLength', limits, ['spec', 'rules', long, 'path']);
  return { ...fault, object: refOf(apiRule) };
}

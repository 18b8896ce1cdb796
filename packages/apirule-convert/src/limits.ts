import { DEFAULT_LIMITS, type Diagnostic, type FieldPath, type Limits, refOf } from '@pureplane/core';
import { boundJsonBytes, limitExceeded } from '@pureplane/core/internal';
import type { ApiRule } from './schema/types.js';

/** Bounds for validation, migration and translation, which compare every rule with every other. */
export interface ApiRuleLimits extends Limits {
  /** Rules in one APIRule, and rules that a migration may produce. */
  maxRules: number;
  /** Characters in one rule's path. */
  maxPathLength: number;
  /** Characters in the spec as JSON. */
  maxSpecLength: number;
  /** The work of ordering rules that overlap. Validation holds it against an estimate, in comparisons of two short paths. */
  maxPathComparisons: number;
  /** Objects that one APIRule becomes. Like the next two, it is held against an estimate that errs upwards. */
  maxOutputObjects: number;
  /** Bytes of JSON in the largest of them. The default is what etcd stores. */
  maxObjectBytes: number;
  /** Bytes of JSON in all of them. */
  maxOutputBytes: number;
}

/** The limits in force unless a caller overrides them. */
export const DEFAULT_APIRULE_LIMITS: Readonly<ApiRuleLimits> = /* @__PURE__ */ Object.freeze({
  ...DEFAULT_LIMITS,
  maxRules: 1000,
  maxPathLength: 2048,
  maxSpecLength: 512 * 1024,
  maxPathComparisons: 4_000_000,
  maxOutputObjects: 10_000,
  maxObjectBytes: 1_572_864,
  maxOutputBytes: 67_108_864,
});

/** The refusal for an APIRule with too many rules, too long a path or too large a spec. */
export function findRuleLimitFault(
  apiRule: ApiRule,
  limits: ApiRuleLimits,
): Diagnostic<'limit-exceeded'> | undefined {
  const refuse = (
    what: string,
    limit: keyof ApiRuleLimits,
    ...path: FieldPath
  ): Diagnostic<'limit-exceeded'> => ({
    ...limitExceeded(what, limit, limits, ['spec', ...path]),
    object: refOf(apiRule),
  });
  const rules = apiRule.spec?.rules ?? [];
  if (rules.length > limits.maxRules) return refuse('The number of rules', 'maxRules', 'rules');
  const long = rules.findIndex(({ path }) => path.length > limits.maxPathLength);
  if (long >= 0) return refuse('The length of the path', 'maxPathLength', 'rules', long, 'path');
  const { spec = {} } = apiRule;
  const isTooLarge =
    boundJsonBytes(spec) > limits.maxSpecLength && JSON.stringify(spec).length > limits.maxSpecLength;
  return isTooLarge ? refuse('The size of the spec', 'maxSpecLength') : undefined;
}

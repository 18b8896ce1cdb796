import type { LimitOptions } from '@pureplane/core';
import { checkOptions, resolveLimits, valueAt } from '@pureplane/core/internal';
import type { UserInfo } from '../model/attributes.js';
import type { AsyncAuthorizer } from '../model/authorizer.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { joinErrors } from '../model/verdict.js';
import { createRuleCopier, type PolicyRule } from '../policy/objects.js';
import { readBody } from '../review/body.js';
import { V1 } from '../review/read.js';
import { summarize } from '../review/status.js';
import { bindingsOfUser } from './inspect.js';

/** Options of {@link handleRulesReview}. */
export interface RulesReviewOptions extends LimitOptions<AuthzLimits> {
  /** The caller. */
  readonly user: UserInfo;
  readonly cluster?: string | undefined;
}

/** A SelfSubjectRulesReview with its answer. */
export type RulesReview = {
  apiVersion: string;
  kind: 'SelfSubjectRulesReview';
  spec: { namespace: string };
  status: {
    resourceRules: PolicyRule[];
    nonResourceRules: PolicyRule[];
    incomplete: boolean;
    evaluationError?: string;
  };
};

/**
 * Answers a SelfSubjectRulesReview, which is what `kubectl auth can-i --list` sends: the caller's rules in a
 * namespace, unmerged. An invalid review lists none, is `incomplete`, and has an `evaluationError`.
 *
 * @example
 * handleRulesReview(rbac, { spec: { namespace: 'shop' } }, { user }).status.resourceRules;
 */
export function handleRulesReview(
  authorizer: AsyncAuthorizer,
  review: unknown,
  options: RulesReviewOptions,
): RulesReview {
  checkOptions(options, {});
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const body = readBody(review, limits);
  const given = body.ok ? valueAt(body.value, ['spec', 'namespace']) : undefined;
  const namespace = typeof given === 'string' ? given : '';
  const answer = (
    rules: PolicyRule[],
    incomplete: boolean,
    evaluationError: string | undefined,
  ): RulesReview => ({
    apiVersion: V1,
    kind: 'SelfSubjectRulesReview',
    spec: { namespace },
    status: {
      resourceRules: rules.filter(({ resources }) => resources),
      nonResourceRules: rules.filter(({ nonResourceURLs }) => nonResourceURLs),
      incomplete,
      ...(evaluationError && { evaluationError }),
    },
  });
  if (!body.ok) return answer([], true, summarize(body.diagnostics));
  if (namespace === '') return answer([], true, 'no namespace on request');
  const bindings = bindingsOfUser(authorizer, options.user, { cluster: options.cluster, namespace }, limits);
  if (!bindings.ok) return answer([], true, summarize(bindings.diagnostics));
  const [found, copy] = [bindings.value, createRuleCopier()];
  const missing = found.flatMap(({ rules, policy, binding }) =>
    rules ? [] : [policy.describeMissing(binding)],
  );
  return answer(
    found.flatMap(({ rules = [] }) => rules.map(copy)),
    false,
    joinErrors(missing),
  );
}

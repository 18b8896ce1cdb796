import type { LimitOptions } from '@pureplane/core';
import { resolveLimits, valueAt } from '@pureplane/core/internal';
import { readAttributes, type UserInfo } from '../model/attributes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { joinErrors } from '../model/verdict.js';
import { INSPECTOR, type PolicyAuthorizer } from '../rbac/inspector.js';
import { type PolicyRule, toPolicyRule } from '../rbac/objects.js';
import { readBody } from '../review/body.js';
import { V1 } from '../review/read.js';
import { summarize } from '../review/status.js';
import { bindingsFor } from './survey.js';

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
  authorizer: PolicyAuthorizer,
  review: unknown,
  options: RulesReviewOptions,
): RulesReview {
  const body = readBody(review, resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits));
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
  const attributes = readAttributes({ user: options.user });
  if (typeof attributes === 'string') return answer([], true, attributes);
  const { policies, users } = authorizer[INSPECTOR].requirement(attributes, options);
  const found = [...bindingsFor(policies, users, namespace)];
  const missing = found.flatMap(({ rules, policy, binding }) =>
    rules ? [] : [policy.describeMissing(binding)],
  );
  return answer(
    found.flatMap(({ rules = [] }) => rules.map(toPolicyRule)),
    false,
    joinErrors(missing),
  );
}

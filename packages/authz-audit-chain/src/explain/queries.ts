import type { LimitOptions, Result } from '@pureplane/core';
import {
  checkOptions,
  createReporter,
  FLAG,
  fail,
  hint,
  limitExceeded,
  limitOption,
  option,
  remember,
  resolveLimits,
  succeed,
  WorkBudget,
} from '@pureplane/core/internal';
import type { Attributes, UserInfo } from '../model/attributes.js';
import type { AsyncAuthorizer, AuthorizationOptions } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { abridgeRule, coversName } from '../policy/match.js';
import {
  type Binding,
  createRuleCopier,
  type Origin,
  type PolicyRule,
  type Rule,
  type Subject,
} from '../policy/objects.js';
import { isNeverNamespaced, REQUEST_VERBS } from '../policy/resources.js';
import { createPermissionSizer, type Finding, grantsAllowing, type Reach } from '../policy/survey.js';
import { bindingsOfUser, inspectQuestion } from './inspect.js';
import { type QuestionOptions, toRealRequest } from './question.js';

/** One rule that one binding gives one subject. It holds in the binding's namespace, or else everywhere. */
export type Permission = Origin & {
  subject: Subject;
  rule: PolicyRule;
  /** The logical cluster of the binding, or `''`. */
  cluster: string;
};

/** Options of {@link whoCan}. */
export interface WhoCanOptions extends QuestionOptions, Reach, LimitOptions<AuthzLimits> {}

/** Options of {@link whatCan}. */
export interface WhatCanOptions extends AuthorizationOptions, LimitOptions<AuthzLimits> {
  /** Leaves out the RoleBindings of other namespaces; `''` leaves out all. */
  readonly namespace?: string | undefined;
}

/** The work of listing one grant. It keeps the result of one call within the heap. */
const GRANT_COST = 25;

function toPermission(
  { subject, binding, policy, cluster }: Finding,
  rule: Rule,
  copy: (rule: Rule) => PolicyRule,
): Permission {
  return { subject: { ...subject }, ...policy.originOf(binding, rule), rule: copy(rule), cluster };
}

/**
 * Every subject that RBAC allows an action, once for each binding that does. Without a namespace or a name
 * that means in all and for all; `anywhere` and `anyName` add the narrower grants. With kcp these are the 05
 * steps' answers: a gate may still refuse a user, which `explainDecision` tells.
 *
 * @example
 * unwrap(whoCan(rbac, { verb: 'get', resource: 'secrets', namespace: 'shop' })).map(({ subject }) => subject);
 */
export function whoCan(
  authorizer: AsyncAuthorizer,
  action: Omit<Attributes, 'user'>,
  options: WhoCanOptions = {},
): Result<Permission[], AuthzCode> {
  checkOptions<Reach>(options, { anywhere: FLAG, anyName: FLAG });
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const inspected = inspectQuestion(authorizer, action, options);
  if (!inspected.ok) return inspected;
  const { diagnostics } = inspected;
  const [report, copy, budget] = [createReporter(diagnostics), createRuleCopier(), new WorkBudget(limits)];
  const [
    {
      catalog,
      requirement: { attributes },
    },
  ] = inspected.value;
  toRealRequest(attributes, catalog, report.warning);
  const { resourceRequest, apiGroup, resource, namespace, name, verb, subresource } = attributes;
  const hasNamespaces =
    resourceRequest && !(REQUEST_VERBS.includes(verb) && isNeverNamespaced(catalog.get(apiGroup, resource)));
  const hasNames = resourceRequest && (verb !== 'create' || subresource !== '');
  const reach = {
    anywhere: hasNamespaces && (options.anywhere || namespace === ''),
    anyName: resourceRequest && (options.anyName || (hasNames && name === '')),
  };
  const grants: (Finding & { rule: Rule })[] = [];
  const narrower = { anywhere: new Set<Binding>(), anyName: new Set<Binding>() };
  for (const { requirement } of inspected.value) {
    for (const found of grantsAllowing(requirement.policies, requirement.attributes, reach)) {
      const { binding, rule } = found;
      if (!budget.charge(GRANT_COST)) return fail([budget.refusal('Listing the grants')]);
      if (!options.anywhere && binding.namespace !== '' && binding.namespace !== namespace)
        narrower.anywhere.add(binding);
      else if (!options.anyName && !coversName(rule, name)) narrower.anyName.add(binding);
      else grants.push(found);
    }
  }
  const sizeOf = createPermissionSizer();
  let shown = (rule: Rule): Rule => rule;
  const isTooLarge = (): boolean =>
    grants.reduce((bytes, found) => bytes + sizeOf(found, shown(found.rule)), 0) > limits.maxOutputBytes;
  // One tenant's huge role must not keep everybody from finding out who has access.
  if (isTooLarge()) {
    const abridged = new Map<Rule, Rule>();
    shown = (rule) => remember(abridged, rule, () => abridgeRule(rule, attributes));
    if (isTooLarge()) return fail([limitExceeded('The size of the grants', 'maxOutputBytes', limits)]);
    report.warning(
      'rules-abridged',
      [],
      'The rules are too large to repeat for each subject, so each shows only the entries that allow this action.',
      hint`Read the roles themselves, or raise ${limitOption('maxOutputBytes')}.`,
    );
  }
  for (const [key, where] of [
    ['anywhere', 'in one namespace'],
    ['anyName', 'for some names'],
  ] as const) {
    const { size } = narrower[key];
    if (size > 0)
      report.warning(
        'grants-narrower',
        [],
        `Bindings that allow this only ${where} are left out: ${size}.`,
        hint`Pass ${option(key)} to list them.`,
      );
  }
  return succeed(
    grants.map((found) => toPermission(found, found.rule, (rule) => copy(shown(rule)))),
    diagnostics,
  );
}

/**
 * Every rule that RBAC gives a user, by name or through a group. With kcp, scopes and warrants count and the
 * gates do not.
 *
 * @example
 * unwrap(whatCan(rbac, { name: 'ada', groups: ['system:authenticated'] }, { namespace: 'shop' }));
 */
export function whatCan(
  authorizer: AsyncAuthorizer,
  user: UserInfo,
  options: WhatCanOptions = {},
): Result<Permission[], AuthzCode> {
  const bindings = bindingsOfUser(
    authorizer,
    user,
    options,
    resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits),
  );
  if (!bindings.ok) return bindings;
  const copy = createRuleCopier();
  const permissions = bindings.value.flatMap((found) =>
    (found.rules ?? [])
      // A request for a URL has no namespace, so a RoleBinding never gives one.
      .filter((rule) => found.binding.namespace === '' || rule.nonResourceURLs.length === 0)
      .map((rule) => toPermission(found, rule, copy)),
  );
  return succeed(permissions, bindings.diagnostics);
}

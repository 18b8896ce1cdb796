import type { LimitOptions, ObjectRef, Result } from '@pureplane/core';
import { resolveLimits, succeed } from '@pureplane/core/internal';
import type { Attributes, UserInfo } from '../model/attributes.js';
import type { AsyncAuthorizer, AuthorizationOptions } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { createRuleCopier, type PolicyRule, rbacRef, roleRefOf, type Subject } from '../policy/objects.js';
import { bindingsOfUser, requirementsOf } from './inspect.js';
import { type Finding, grantsAllowing } from './survey.js';

/** One rule that one binding gives one subject. It holds in the binding's namespace, or else everywhere. */
export type Permission = {
  subject: Subject;
  binding: ObjectRef;
  role: ObjectRef;
  rule: PolicyRule;
  /** The logical cluster of the binding, or `''`. */
  cluster: string;
};

/** Options of {@link whatCan}. */
export interface WhatCanOptions extends AuthorizationOptions, LimitOptions<AuthzLimits> {
  /** Leaves out the RoleBindings of other namespaces; `''` leaves out all. */
  readonly namespace?: string | undefined;
}

function toPermission({ subject, binding, cluster }: Finding, rule: PolicyRule): Permission {
  return {
    subject: { ...subject },
    binding: rbacRef(binding),
    role: roleRefOf(binding),
    rule,
    cluster,
  };
}

/**
 * Every subject that RBAC allows an action, once for each binding that does. With kcp these are the 05
 * steps' answers: a gate may still refuse a user, which `explainDecision` tells.
 *
 * @example
 * unwrap(whoCan(rbac, { verb: 'get', resource: 'secrets', namespace: 'shop' })).map(({ subject }) => subject);
 */
export function whoCan(
  authorizer: AsyncAuthorizer,
  action: Omit<Attributes, 'user'>,
  options: AuthorizationOptions = {},
): Result<Permission[], AuthzCode> {
  const requirements = requirementsOf(authorizer, action, options);
  if (!requirements.ok) return requirements;
  const copy = createRuleCopier();
  return succeed(
    requirements.value.flatMap(({ policies, attributes }) =>
      Array.from(grantsAllowing(policies, attributes), (found) => toPermission(found, copy(found.rule))),
    ),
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
      .map((rule) => toPermission(found, copy(rule))),
  );
  return succeed(permissions);
}

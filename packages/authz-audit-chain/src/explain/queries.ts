import type { ObjectRef, Result } from '@pureplane/core';
import { succeed } from '@pureplane/core/internal';
import { type Attributes, parseAttributes, type UserInfo } from '../model/attributes.js';
import type { AuthorizationOptions } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { INSPECTOR, type PolicyAuthorizer } from '../rbac/inspector.js';
import {
  type PolicyRule,
  type Rule,
  rbacRef,
  roleRefOf,
  type Subject,
  toPolicyRule,
} from '../rbac/objects.js';
import { bindingsFor, type Finding, grantsAllowing } from './survey.js';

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
export interface WhatCanOptions extends AuthorizationOptions {
  /** Leaves out the RoleBindings of other namespaces; `''` leaves out all. */
  readonly namespace?: string | undefined;
}

function toPermission({ subject, binding, cluster }: Finding, rule: Rule): Permission {
  return {
    subject: { ...subject },
    binding: rbacRef(binding),
    role: roleRefOf(binding),
    rule: toPolicyRule(rule),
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
  authorizer: PolicyAuthorizer,
  action: Omit<Attributes, 'user'>,
  options: AuthorizationOptions = {},
): Result<Permission[], AuthzCode> {
  const request = parseAttributes(action);
  if (!request.ok) return request;
  const { policies } = authorizer[INSPECTOR].requirement(request.value, options);
  return succeed(
    Array.from(grantsAllowing(policies, request.value), (found) => toPermission(found, found.rule)),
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
  authorizer: PolicyAuthorizer,
  user: UserInfo,
  options: WhatCanOptions = {},
): Result<Permission[], AuthzCode> {
  const request = parseAttributes({ user });
  if (!request.ok) return request;
  const { policies, users } = authorizer[INSPECTOR].requirement(request.value, options);
  const permissions = [...bindingsFor(policies, users, options.namespace)].flatMap((found) =>
    (found.rules ?? [])
      // A request for a URL has no namespace, so a RoleBinding never gives one.
      .filter((rule) => found.binding.namespace === '' || rule.nonResourceURLs.length === 0)
      .map((rule) => toPermission(found, rule)),
  );
  return succeed(permissions);
}

import { type Diagnostic, formatRef } from '@pureplane/core';
import { createReporter } from '@pureplane/core/internal';
import type { AuthzCode } from '../model/codes.js';
import { type Binding, type Role, rbacRef, roleRefOf, ruleKey } from './objects.js';
import type { Policy } from './policy.js';
import type { RbacStore } from './store.js';

/** Reports a binding that grants nothing, or an aggregated role whose rules are not the ones that it lists. */
export function reviewRbacObject(
  object: Role | Binding,
  store: RbacStore,
  policy: Policy,
  diagnostics: Diagnostic<AuthzCode>[],
): void {
  if (object.type === 'role') {
    if (object.selectors.length > 0)
      reviewAggregate(object, store.aggregation.sourcesOf(object), diagnostics);
  } else if (!policy.hasRole(object)) {
    createReporter(diagnostics, rbacRef(object)).warning(
      'role-missing',
      ['roleRef'],
      `The binding grants nothing, since ${formatRef(roleRefOf(object))} is not in the policy.`,
      'Add the role, or correct roleRef. Only a RoleBinding can refer to a Role.',
    );
  }
}

/** Looks one level deep only, so that a long chain of roles loads in linear time. */
function reviewAggregate(role: Role, sources: readonly Role[], diagnostics: Diagnostic<AuthzCode>[]): void {
  const report = createReporter(diagnostics, rbacRef(role));
  const keysOf = (roles: readonly Role[]): string[] => roles.flatMap(({ rules }) => rules.map(ruleKey));
  if (role.stored) {
    const listed = new Set(keysOf([role]));
    if (keysOf(sources.filter(({ stored }) => stored)).every((key) => listed.has(key))) return;
    const message = 'It lacks rules of the roles that it selects. Its rules are used as the server has them.';
    const hint = "Check that the aggregation controller runs, or pass aggregation: 'compute'.";
    report.warning('aggregation-stale', ['rules'], message, hint);
  } else if (role.rules.length > 0) {
    const selected = new Set(keysOf(sources));
    if (keysOf([role]).every((key) => selected.has(key))) return;
    const message = 'It lists rules that the roles it selects do not. Aggregation overwrites its own rules.';
    const hint = "Move them to a selected role. For part of a cluster's dump, pass aggregation: 'stored'.";
    report.warning('rules-overwritten', ['rules'], message, hint);
  }
}

import { type Diagnostic, formatRef } from '@pureplane/core';
import { createReporter, hint, limitExceeded, option } from '@pureplane/core/internal';
import type { AuthzCode, Findings } from '../model/codes.js';
import { type Binding, type Role, rbacRef, roleRefOf } from './objects.js';
import type { Policy } from './policy.js';
import type { RbacStore } from './store.js';

/** Reports a binding that grants nothing, or an aggregated role whose rules are not the ones that it lists. */
export function reviewRbacObject(
  object: Role | Binding,
  store: RbacStore,
  policy: Policy,
  diagnostics: Findings,
): void {
  if (object.type === 'role') {
    if (object.selectors.length > 0) reviewAggregate(object, store, diagnostics);
  } else if (!policy.hasRole(object)) {
    createReporter(diagnostics, rbacRef(object)).warning(
      'role-missing',
      ['roleRef'],
      `The binding grants nothing, since ${formatRef(roleRefOf(object))} is not in the policy.`,
      'Add the role, or correct roleRef. Only a RoleBinding can refer to a Role.',
    );
  } else if (policy.rulesOf(object) === undefined) {
    diagnostics.push(pastLimit(object, store));
  }
}

/** A warning, since one tenant's roles must not keep a whole shard from loading. */
function pastLimit(object: Role | Binding, { limits }: RbacStore): Diagnostic<AuthzCode> {
  const excess = limitExceeded('It grants nothing, since aggregation', 'maxAggregationSteps', limits);
  return { ...excess, severity: 'warning', object: rbacRef(object) };
}

/** Looks one level deep only, so that a long chain of roles loads in linear time. */
function reviewAggregate(role: Role, store: RbacStore, diagnostics: Findings): void {
  if (!role.stored && role.rules.length === 0) return;
  const { aggregation } = store;
  const report = createReporter(diagnostics, rbacRef(role));
  const keysOf = (roles: readonly Role[]): Set<string> =>
    new Set(roles.flatMap((each) => aggregation.listedRules(each).map(([key]) => key)));
  const sources = aggregation.sourcesOf(role).filter(({ stored }) => stored || !role.stored);
  const [listed, selected] = [keysOf([role]), keysOf(sources)];
  if (aggregation.isPastLimit) {
    if (aggregation.rulesOf(role) === undefined) diagnostics.push(pastLimit(role, store));
    return;
  }
  if (role.stored) {
    if ([...selected].every((key) => listed.has(key))) return;
    const message = 'It lacks rules of the roles that it selects. Its rules are used as the server has them.';
    report.warning(
      'aggregation-stale',
      ['rules'],
      message,
      hint`Check that the aggregation controller runs, or pass ${option('aggregation', 'compute')}.`,
    );
  } else if (![...listed].every((key) => selected.has(key))) {
    const message = 'It lists rules that the roles it selects do not. Aggregation overwrites its own rules.';
    report.warning(
      'rules-overwritten',
      ['rules'],
      message,
      hint`Move them to a selected role. For part of a cluster's dump, pass ${option('aggregation', 'stored')}.`,
    );
  }
}

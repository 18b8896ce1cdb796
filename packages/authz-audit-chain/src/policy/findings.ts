import { type Diagnostic, formatRef } from '@pureplane/core';
import { createReporter, hint, limitExceeded, option } from '@pureplane/core/internal';
import type { AuthzCode, Findings } from '../model/codes.js';
import { isDefault, isDefaultRole } from './defaults.js';
import { reportDeadRules } from './lint.js';
import { type Binding, kindOf, type Role, type Rule, rbacRef, roleRefOf } from './objects.js';
import type { Policy } from './policy.js';
import { BOOTSTRAP_HINT, type PolicyOptions } from './read.js';
import type { ResourceCatalog } from './resources.js';
import type { RbacStore } from './store.js';

/** Where an object is kept, and what is needed to judge it. */
export interface Target {
  readonly store: RbacStore;
  /** Where the store's bindings find their roles. */
  readonly policy: Policy;
  readonly catalog: ResourceCatalog;
  readonly options: PolicyOptions;
}

/** Reports a binding or a rule that grants nothing, or an aggregated role whose rules are not those that it lists. */
export function reviewRbacObject(
  object: Role | Binding,
  { store, policy, catalog }: Target,
  diagnostics: Findings,
): void {
  if (object.type === 'role') {
    if (object.selectors.length > 0) reviewAggregate(object, store, diagnostics);
    else if (!isDefault(object.manifest))
      reportDeadRules(object, catalog, createReporter(diagnostics, rbacRef(object)).warning);
  } else if (!policy.hasRole(object)) {
    const role = roleRefOf(object);
    const isKnown =
      isDefaultRole(role.namespace ?? '', role.name) &&
      role.kind === kindOf({ type: 'role', namespace: role.namespace ?? '' });
    createReporter(diagnostics, rbacRef(object)).warning(
      'role-missing',
      ['roleRef'],
      isKnown
        ? `The binding grants nothing here, since ${formatRef(role)} is not in the policy. Every real cluster has that role.`
        : `The binding grants nothing, since ${formatRef(role)} is not in the policy.`,
      isKnown ? BOOTSTRAP_HINT : 'Add the role, or correct roleRef. Only a RoleBinding can refer to a Role.',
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
export function reviewAggregate(role: Role, store: RbacStore, diagnostics: Findings): void {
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
    const supplied = keysOf(aggregation.sourcesOf(role));
    const isOrphan = ([key, rule]: [string, Rule]): boolean =>
      !supplied.has(key) && !aggregation.supplierOf(role, rule);
    const lacks = ![...selected].every((key) => listed.has(key));
    if (!lacks && !aggregation.listedRules(role).some(isOrphan)) return;
    const problem = lacks
      ? 'lacks rules of the roles that it selects'
      : 'has rules that the roles it selects do not, and may lose them';
    const remedy = hint`If you edited one of those roles, pass ${option('aggregation', 'compute')}. Otherwise give them all, and check that the aggregation controller runs.`;
    report.warning(
      'aggregation-stale',
      ['rules'],
      `It ${problem}. Its rules are used as the server has them.`,
      remedy,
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

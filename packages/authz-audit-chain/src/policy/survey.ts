import { compareUtf8, jsonBytes, remember } from '@pureplane/core/internal';
import type { RequestAttributes, User } from '../model/attributes.js';
import { compareGrants, type Grant } from './grants.js';
import { ruleAllows } from './match.js';
import type { Rule } from './objects.js';
import { holdingsOf, type Policy } from './policy.js';
import type { Scope } from './store.js';

/** A grant, with where it was found and what it gives. */
export interface Finding extends Grant {
  readonly cluster: string;
  readonly policy: Policy;
  /** Absent if the role is missing. */
  readonly rules: readonly Rule[] | undefined;
}

interface Place {
  readonly cluster: string;
  readonly policy: Policy;
  readonly scope: Scope;
}

/** The ClusterRoleBindings, then the RoleBindings of one namespace, or of all if it is `undefined`. */
export function* placesOf(policies: readonly Policy[], namespace: string | undefined): Generator<Place> {
  for (const policy of policies) {
    for (const { cluster, store } of policy.layout.clusterRoleBindings) {
      const scope = store.scopes.get('');
      if (scope) yield { cluster, policy, scope };
    }
    for (const { cluster, store } of policy.layout.roleBindings) {
      for (const name of namespace === undefined ? [...store.scopes.keys()].sort(compareUtf8) : [namespace]) {
        const scope = name === '' ? undefined : store.scopes.get(name);
        if (scope) yield { cluster, policy, scope };
      }
    }
  }
}

/** Each binding that applies to the users, by its first subject that does, in the order of a decision. */
export function* bindingsFor(
  policies: readonly Policy[],
  users: readonly User[],
  namespace?: string,
): Generator<Finding> {
  for (const { cluster, policy, scope } of placesOf(policies, namespace)) {
    const grants = holdingsOf(scope, users)
      .flatMap((holdings) => holdings.grants)
      .sort(compareGrants);
    for (const [index, grant] of grants.entries()) {
      if (grants[index - 1]?.binding === grant.binding) continue;
      yield { ...grant, cluster, policy, rules: policy.rulesOf(grant.binding) };
    }
  }
}

/** The bytes of a permission that depend on no object. */
const PERMISSION_BYTES = 400;

/** A function for about the bytes of one listed permission as JSON. Many may share a rule, but each prints it. */
export function createPermissionSizer(): (grant: Grant, rule: Rule) => number {
  const sizes = new Map<object, number>();
  return ({ binding, subject }, rule) =>
    PERMISSION_BYTES +
    remember(sizes, rule, jsonBytes) +
    remember(sizes, subject, jsonBytes) +
    remember(sizes, binding, () => jsonBytes([binding.name, binding.roleName]));
}

/** Which limits of a request to look past. */
export interface Reach {
  /** Counts the RoleBindings of every namespace. */
  readonly anywhere?: boolean | undefined;
  /** Counts the rules that list names, whatever the names. */
  readonly anyName?: boolean | undefined;
}

/** Each subject of each binding that allows a request, with the first rule that does, or else each that does for some names. */
export function* grantsAllowing(
  policies: readonly Policy[],
  request: RequestAttributes,
  { anywhere, anyName }: Reach = {},
): Generator<Finding & { rule: Rule }> {
  const byRole = new Map<readonly Rule[], Rule[]>();
  const allowing = (rules: readonly Rule[]): Rule[] => {
    const first = rules.find((rule) => ruleAllows(rule, request));
    if (first || !anyName) return first ? [first] : [];
    return rules.filter((rule) => ruleAllows({ ...rule, resourceNames: [] }, request));
  };
  for (const { cluster, policy, scope } of placesOf(policies, anywhere ? undefined : request.namespace)) {
    for (const binding of [...scope.bindings.values()].sort((a, b) => compareUtf8(a.name, b.name))) {
      const rules = policy.rulesOf(binding) ?? [];
      for (const rule of remember(byRole, rules, () => allowing(rules))) {
        for (const [position, subject] of binding.subjects.entries()) {
          yield { binding, subject, position, reason: undefined, cluster, policy, rules, rule };
        }
      }
    }
  }
}

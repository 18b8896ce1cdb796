import { compareUtf8 } from '@pureplane/core/internal';
import type { RequestAttributes, User } from '../model/attributes.js';
import { compareGrants, type Grant } from '../policy/grants.js';
import { ruleAllows } from '../policy/match.js';
import type { Rule } from '../policy/objects.js';
import { holdingsOf, type Policy } from '../policy/policy.js';
import type { Scope } from '../policy/store.js';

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
function* placesOf(policies: readonly Policy[], namespace: string | undefined): Generator<Place> {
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

/** Each subject of each binding that allows a request, with the first rule that does. */
export function* grantsAllowing(
  policies: readonly Policy[],
  request: RequestAttributes,
): Generator<Finding & { rule: Rule }> {
  for (const { cluster, policy, scope } of placesOf(policies, request.namespace)) {
    for (const binding of [...scope.bindings.values()].sort((a, b) => compareUtf8(a.name, b.name))) {
      const rules = policy.rulesOf(binding);
      const rule = rules?.find((candidate) => ruleAllows(candidate, request));
      if (rule === undefined) continue;
      for (const [position, subject] of binding.subjects.entries()) {
        yield { binding, subject, position, reason: undefined, cluster, policy, rules, rule };
      }
    }
  }
}

import { remember, type WorkBudget } from '@pureplane/core/internal';
import { inspectQuestion } from '../explain/inspect.js';
import type { Permission } from '../explain/queries.js';
import type { RequestAttributes, User } from '../model/attributes.js';
import type { Authorizer } from '../model/authorizer.js';
import { Coverage } from '../policy/coverage.js';
import { isDefault } from '../policy/defaults.js';
import { ruleAllows } from '../policy/match.js';
import { type Binding, type Rule, ruleKey, sizeOf, toPolicyRule } from '../policy/objects.js';
import { bindingsFor, type Finding } from '../policy/survey.js';

interface Use {
  readonly request: RequestAttributes;
  readonly rule: Rule;
}

/** What the users of a log did, from which to work out the grants that none of them needed. */
export class Usage {
  private readonly users = new Map<string, { cluster: string; user: User; uses: Map<string, Use> }>();

  add(cluster: string, request: RequestAttributes, rule: Rule | undefined): void {
    const { user, namespace } = request;
    const { uses } = remember(this.users, JSON.stringify([cluster, user.name, user.groups]), () => ({
      cluster,
      user,
      uses: new Map(),
    }));
    if (rule) uses.set(namespace + ruleKey(rule), { request, rule });
  }

  /** The parts of the users' rules that no request took. Kubernetes' default bindings are left out. */
  findUnused(authorizer: Authorizer, budget: WorkBudget): Permission[] {
    const byBinding = new Map<Binding, { found: Finding; uses: Use[] }>();
    for (const { cluster, user, uses } of this.users.values()) {
      const inspected = inspectQuestion(authorizer, { user }, { cluster });
      for (const { requirement } of inspected.ok ? inspected.value : []) {
        for (const found of bindingsFor(requirement.policies, requirement.users)) {
          const { binding } = found;
          if (isDefault(binding.manifest) || !budget.charge(1 + uses.size)) continue;
          const shared = remember(byBinding, binding, () => ({ found, uses: [] }));
          for (const use of uses.values())
            if (binding.namespace === '' || binding.namespace === use.request.namespace)
              shared.uses.push(use);
        }
      }
    }
    return [...byBinding.values()].flatMap(
      ({ found: { subject, binding, policy, cluster, rules = [] }, uses }) => {
        const exact = new Coverage(budget, [uses.map(({ rule }) => rule)]);
        // A rule for every name is in use once any name is.
        const anyName = new Coverage(budget, [uses.map(({ rule }) => ({ ...rule, resourceNames: [] }))]);
        return rules.flatMap((rule) =>
          (rule.resourceNames.length > 0 ? exact : anyName)
            .subtractFrom(rule)
            // No list of requests covers a wildcard, so it counts as used once it has allowed one.
            .filter(
              (part) =>
                budget.charge(PART_COST + sizeOf(part) + uses.length) &&
                !uses.some(({ request }) => ruleAllows(part, request)),
            )
            .map((part) => ({
              subject: { ...subject },
              ...policy.originOf(binding, rule),
              rule: toPolicyRule(part),
              cluster,
            })),
        );
      },
    );
  }
}

/** The work of listing one unused grant. It keeps the result of one call within the heap. */
const PART_COST = 40;

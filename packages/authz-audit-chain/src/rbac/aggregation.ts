import { compareUtf8, getOwn } from '@pureplane/core/internal';
import { append, entryOf } from '../model/maps.js';
import { type LabelRequirement, type Role, type Rule, ruleKey } from './objects.js';

function holds({ key, operator, values }: LabelRequirement, { labels }: Role): boolean {
  const value = getOwn(labels, key);
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

/** What the aggregation controller makes of one state of the ClusterRoles, worked out on demand. */
export class Aggregation {
  private readonly roles: readonly Role[];
  private readonly byLabel = new Map<string, Role[]>();
  private readonly results = new Map<Role, readonly Rule[]>();

  constructor(clusterRoles: Iterable<Role>) {
    this.roles = [...clusterRoles];
    for (const role of this.roles) {
      for (const [key, value] of Object.entries(role.labels)) append(this.byLabel, `${key}=${value}`, role);
    }
  }

  /** The other roles that a role selects: by selector, then by name. */
  sourcesOf(role: Role): Role[] {
    return role.selectors.flatMap((selector) =>
      this.candidatesFor(selector)
        .filter((other) => other !== role && selector.every((requirement) => holds(requirement, other)))
        .sort((a, b) => compareUtf8(a.name, b.name)),
    );
  }

  /** The rules of a role that has selectors, once the controller has nothing left to do. */
  rulesOf(role: Role): readonly Rule[] {
    return entryOf(this.results, role, () => this.collect(role));
  }

  private candidatesFor(selector: readonly LabelRequirement[]): readonly Role[] {
    const narrowing = selector.find(({ operator }) => operator === 'In');
    return (
      narrowing?.values.flatMap((value) => this.byLabel.get(`${narrowing.key}=${value}`) ?? []) ?? this.roles
    );
  }

  private collect(root: Role): Rule[] {
    const rules = new Map<string, Rule>();
    const seen = new Set<Role>();
    const pending = [root];
    for (let role = pending.pop(); role; role = pending.pop()) {
      if (seen.has(role)) continue;
      seen.add(role);
      const isOverwritten = role.selectors.length > 0 && !role.stored;
      // What a stored role holds of other stored roles is for the server to say.
      const isSettled = root.stored && role.stored && role !== root;
      if (!isOverwritten && !isSettled) for (const rule of role.rules) rules.set(ruleKey(rule), rule);
      for (const source of this.sourcesOf(role).reverse()) pending.push(source);
    }
    return [...rules.values()];
  }
}

import { append, compareUtf8, getOwn, remember } from '@pureplane/core/internal';
import { type LabelRequirement, type Role, type Rule, ruleKey } from './objects.js';

function isMet({ key, operator, values }: LabelRequirement, { labels }: Role): boolean {
  const value = getOwn(labels, key);
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

/**
 * What the aggregation controller makes of one state of the ClusterRoles, worked out on demand. Roles that
 * select each other take cubic time, so steps are counted, and past the limit nothing is aggregated.
 */
export class Aggregation {
  readonly roles: readonly Role[];
  private readonly hasManifests: boolean;
  private readonly byLabel = new Map<string, Role[]>();
  private readonly keys = new Map<Rule, string>();
  private readonly results = new Map<Role, readonly Rule[]>();
  private readonly suppliers = new Map<Role, Map<string, Role>>();
  private inquirer: Aggregation | undefined;
  private stepsLeft: number;

  constructor(clusterRoles: Iterable<Role>, maxSteps: number) {
    this.roles = [...clusterRoles].sort(compareNames);
    this.hasManifests = this.roles.some(({ stored }) => !stored);
    this.stepsLeft = maxSteps;
    for (const role of this.roles) {
      for (const [key, value] of Object.entries(role.labels)) append(this.byLabel, `${key}=${value}`, role);
    }
  }

  get isPastLimit(): boolean {
    return this.stepsLeft < 0;
  }

  /** The other roles that a role selects: by selector, then by name. Past the limit, some are left out. */
  sourcesOf(role: Role): Role[] {
    return role.selectors.flatMap((selector) => {
      const cost = selector.reduce((sum, { values }) => sum + Math.max(1, values.length), 0);
      return this.candidatesFor(selector).filter(
        (other) =>
          this.spend(Math.max(1, cost)) &&
          other !== role &&
          selector.every((requirement) => isMet(requirement, other)),
      );
    });
  }

  /** The rules that a role lists, by a key that is equal for identical ones. Past the limit, none. */
  listedRules({ rules }: Role): [key: string, rule: Rule][] {
    if (!this.spend(rules.length)) return [];
    return rules.map((rule) => [remember(this.keys, rule, () => ruleKey(rule)), rule]);
  }

  /** The rules of a role that has selectors, once the controller has nothing left to do. */
  rulesOf(role: Role): readonly Rule[] | undefined {
    // A server's roles are aggregated already, so following a cluster never meets the limit.
    if (!this.hasManifests) return role.rules;
    const rules = remember(this.results, role, () => this.collect(role));
    return this.isPastLimit ? undefined : rules;
  }

  /** The first role without selectors of its own from which a rule reaches an aggregated one. */
  supplierOf(root: Role, rule: Rule): Role | undefined {
    const suppliers = remember(this.suppliers, root, () => {
      // A copy has its own steps, so that asking why never takes a rule away.
      this.inquirer ??= new Aggregation(this.roles, this.stepsLeft);
      const found = new Map<string, Role>();
      const reached = new Set([root]);
      for (const role of reached) {
        for (const source of this.inquirer.sourcesOf(role)) reached.add(source);
        if (role.selectors.length > 0) continue;
        for (const [key] of this.inquirer.listedRules(role)) if (!found.has(key)) found.set(key, role);
      }
      return found;
    });
    return suppliers.get(remember(this.keys, rule, () => ruleKey(rule)));
  }

  private spend(steps: number): boolean {
    this.stepsLeft -= steps;
    return !this.isPastLimit;
  }

  private candidatesFor(selector: readonly LabelRequirement[]): readonly Role[] {
    if (this.isPastLimit) return [];
    const narrowing = selector.find(({ operator }) => operator === 'In');
    if (narrowing === undefined) return this.roles;
    const { key, values } = narrowing;
    return [...new Set(values)]
      .flatMap((value) => this.byLabel.get(`${key}=${value}`) ?? [])
      .sort(compareNames);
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
      if (!isOverwritten && !isSettled)
        for (const [key, rule] of this.listedRules(role)) rules.set(key, rule);
      for (const source of this.sourcesOf(role).reverse()) pending.push(source);
    }
    return [...rules.values()];
  }
}

function compareNames(a: Role, b: Role): number {
  return compareUtf8(a.name, b.name);
}

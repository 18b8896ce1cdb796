import { append, remember, type WorkBudget } from '@pureplane/core/internal';
import { covers, coversName, coversPath, holds } from './match.js';
import { type Rule, ruleKey, sizeOf } from './objects.js';

/**
 * The entries of a rule that allow all that `entry` does. A wildcard is covered only by a wildcard, since
 * it stands for values that no list can name. `undefined` is the name of a rule that lists none.
 */
function coversEntry(owner: Rule, field: keyof Rule, entry: string | undefined): boolean {
  if (field === 'resourceNames')
    return entry === undefined ? owner.resourceNames.length === 0 : coversName(owner, entry);
  if (entry === undefined) return false;
  if (field === 'nonResourceURLs') return coversPath(owner, entry);
  if (covers(owner[field], entry)) return true;
  const slash = field === 'resources' ? entry.indexOf('/') : -1;
  return slash >= 0 && holds(owner.resources, `*${entry.slice(slash)}`);
}

const RESOURCE_FIELDS = ['resources', 'apiGroups', 'resourceNames', 'verbs'] as const;
const URL_FIELDS = ['nonResourceURLs', 'verbs'] as const;

/** A look-up in a rule or a set, in units of work. */
const STEP_COST = 4;

/** With more rules to compare than this, it pays to look for an identical one first. */
const MANY_OWNERS = 16;

/** Rules that someone holds, from which to work out what another rule would add. */
export class Coverage {
  /** Rules by each resource that they name. Those with a wildcard are under `*`, and those for URLs under `/`. */
  private readonly byResource = new Map<string, Rule[]>();
  private readonly held = new Set<Rule>();
  private readonly keys = new Set<string>();
  private readonly unkeyed: Rule[] = [];
  private readonly budget: WorkBudget;

  constructor(budget: WorkBudget, roles: Iterable<readonly Rule[]>) {
    this.budget = budget;
    for (const rules of roles) if (budget.charge(rules.length)) for (const rule of rules) this.add(rule);
  }

  add(rule: Rule): void {
    if (this.held.has(rule) || !this.budget.charge(STEP_COST * (1 + rule.resources.length))) return;
    this.held.add(rule);
    this.unkeyed.push(rule);
    for (const key of keysOf(rule)) append(this.byResource, key, rule);
  }

  /** What a rule allows and the held ones do not, as disjoint rules. Unsound once the budget is exhausted. */
  subtractFrom(rule: Rule): Rule[] {
    if (this.held.has(rule)) return [];
    const postings = [...keysOf(rule), '*'].map((key) => this.byResource.get(key) ?? []);
    const count = postings.reduce((sum, { length }) => sum + length, 0);
    if ((count > MANY_OWNERS && this.holdsCopyOf(rule)) || !this.budget.charge(STEP_COST * (1 + count)))
      return [];
    const owners = new Set<Rule>();
    for (const found of postings) for (const owner of found) owners.add(owner);
    return this.split(rule, [...owners], rule.nonResourceURLs.length > 0 ? URL_FIELDS : RESOURCE_FIELDS);
  }

  private holdsCopyOf(rule: Rule): boolean {
    for (const held of this.unkeyed.splice(0))
      if (this.budget.charge(STEP_COST * sizeOf(held))) this.keys.add(ruleKey(held));
    return this.keys.has(ruleKey(rule));
  }

  /** Entries that the same owners cover stay together, so the combinations of a rule's lists are never spelt out. */
  private split(rule: Rule, owners: readonly Rule[], [field, ...rest]: readonly (keyof Rule)[]): Rule[] {
    if (owners.length === 0) return [rule];
    if (field === undefined) return [];
    const entries = rule[field].length > 0 ? rule[field] : [undefined];
    const cost = owners.reduce(
      (sum, owner) => sum + 1 + (field === 'nonResourceURLs' ? owner[field].length : 0),
      0,
    );
    if (!this.budget.charge(STEP_COST * entries.length * (cost + 4))) return [];
    const classes = new Map<string, { entries: string[]; owners: Rule[] }>();
    for (const entry of new Set(entries)) {
      let key = '';
      const covering = owners.filter((owner) => {
        const isCovered = coversEntry(owner, field, entry);
        key += isCovered ? '1' : '0';
        return isCovered;
      });
      const alike = remember(classes, key, () => ({ entries: [], owners: covering }));
      if (entry !== undefined) alike.entries.push(entry);
    }
    const parts = [...classes.values()].flatMap((alike) =>
      this.split({ ...rule, [field]: alike.entries }, alike.owners, rest),
    );
    // The caller copies each part, and their lists may be as long as the rule's.
    return this.budget.charge(parts.reduce((sum, part) => sum + sizeOf(part), 0)) ? parts : [];
  }
}

function keysOf({ resources, nonResourceURLs }: Rule): Set<string> {
  return new Set(
    nonResourceURLs.length > 0
      ? ['/']
      : resources.map((resource) => (resource.startsWith('*') ? '*' : resource)),
  );
}

import { append, remember, type WorkBudget } from '@pureplane/core/internal';
import { type RequestAttributes, resourceAction } from '../model/attributes.js';
import { ruleAllows } from '../policy/match.js';
import type { Binding, Rule } from '../policy/objects.js';

/** Some verbs on some resources of one group. Any one of them will do. */
export interface Probe {
  readonly actions: readonly RequestAttributes[];
  /** Whether the resource is cluster-scoped, so that a RoleBinding cannot give it. */
  readonly isClusterWide: boolean;
}

/** Where a probe is allowed, and by what. */
export interface Power {
  /** `''` for the whole cluster, or {@link EVERY_NAMESPACE} for each namespace but not the cluster scope. */
  readonly namespace: string;
  /** Absent for any name. */
  readonly name: string | undefined;
  /** The action that is allowed. */
  readonly action: RequestAttributes;
  /** Absent if an earlier step made the binding. */
  readonly binding: Binding | undefined;
}

/** A role that someone holds. */
export interface Tenure extends Pick<Power, 'namespace' | 'binding'> {
  readonly rules: readonly Rule[];
}

export const EVERY_NAMESPACE = '*';

/** A probe. Its resources may have subresources. */
export function probe(verbs: string, apiGroup: string, resources: string, isClusterWide = false): Probe {
  const actions = resources.split(' ').flatMap((entry) => {
    const [resource = '', subresource = ''] = entry.split('/');
    return verbs.split(' ').map((verb) => resourceAction({ verb, apiGroup, resource, subresource }));
  });
  return { actions, isClusterWide };
}

/** The part of two namespaces that both cover, if any. */
export function overlap(a: string, b: string): string | undefined {
  if (a === '' || (a === EVERY_NAMESPACE && b !== '')) return b;
  return b === '' || b === EVERY_NAMESPACE || a === b ? a : undefined;
}

type Allowance = Pick<Power, 'name' | 'action'>;

/** What roles allow of some probes. Each role is read once, however often it is bound. */
export class PowerFinder {
  private readonly probes: readonly Probe[];
  private readonly groups: ReadonlySet<string>;
  private readonly budget: WorkBudget;
  private readonly byRole = new Map<readonly Rule[], Map<Probe, Allowance[]>>();

  constructor(probes: readonly Probe[], budget: WorkBudget) {
    this.probes = probes;
    this.groups = new Set(['*', ...probes.flatMap(({ actions }) => actions.map(({ apiGroup }) => apiGroup))]);
    this.budget = budget;
  }

  /** Whether a role allows any probe at all. Most do not. */
  matters(rules: readonly Rule[]): boolean {
    return this.allowances(rules).size > 0;
  }

  find(tenures: readonly Tenure[], wanted: Probe): Power[] {
    const powers: Power[] = [];
    for (const { rules, namespace, binding } of tenures) {
      const found = wanted.isClusterWide && namespace !== '' ? undefined : this.allowances(rules).get(wanted);
      if (!this.budget.charge(1 + 4 * (found?.length ?? 0))) return [];
      for (const { name, action } of found ?? []) powers.push({ namespace, name, action, binding });
    }
    return powers;
  }

  private allowances(rules: readonly Rule[]): Map<Probe, Allowance[]> {
    return remember(this.byRole, rules, () => {
      const found = new Map<Probe, Allowance[]>();
      for (const rule of this.budget.charge(rules.length) ? rules : []) {
        if (!rule.apiGroups.some((group) => this.groups.has(group))) continue;
        const unnamed = { ...rule, resourceNames: [] };
        for (const each of this.probes) {
          const action = each.actions.find((candidate) => ruleAllows(unnamed, candidate));
          if (action === undefined) continue;
          // A POST to a collection carries no name, so a rule that lists names does not allow it.
          const isNameless = action.verb === 'create' && action.subresource === '';
          if (rule.resourceNames.length === 0 || (isNameless && rule.resourceNames.includes('')))
            append(found, each, { name: undefined, action });
          else if (!isNameless) for (const name of rule.resourceNames) append(found, each, { name, action });
        }
      }
      return found;
    });
  }
}

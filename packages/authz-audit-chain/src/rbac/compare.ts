import { type FieldPath, formatRef, type ObjectRef, type Objects, type Result } from '@pureplane/core';
import {
  compareUtf8,
  fail,
  jsonEqual,
  limitExceeded,
  remember,
  succeed,
  WorkBudget,
} from '@pureplane/core/internal';
import type { RequestAttributes, User } from '../model/attributes.js';
import type { AuthzCode } from '../model/codes.js';
import { Coverage } from '../policy/coverage.js';
import {
  type Binding,
  createRuleCopier,
  type Origin,
  type PolicyRule,
  type Rule,
  rbacRef,
  roleRefOf,
  type Subject,
  sizeOf,
} from '../policy/objects.js';
import { holdingsOf } from '../policy/policy.js';
import { exampleOf } from './example.js';
import { holderKey, holderOf, userOf } from './holders.js';
import { type LoadedPolicy, loadPolicy, type RbacAuthorizerOptions } from './load.js';

/** Permissions that one subject gains or loses. Their origin is on the side that has them. */
export type RbacChange = Origin & {
  kind: 'wider' | 'narrower';
  subject: Subject;
  /** Absent if the change holds in every namespace, and at the cluster scope. */
  namespace?: string;
  /** Exactly what is gained or lost, which may be a part of a rule in `role`. */
  rule: PolicyRule;
  /** A request that is allowed on one side and refused on the other. */
  example: RequestAttributes;
};

/** How two policies differ. */
export type RbacComparison = {
  changes: RbacChange[];
  /** The bindings that came, went or changed, and whose role is on neither side, so that their effect is unknown. */
  unjudged: { object: ObjectRef; path: FieldPath; reason: string }[];
};

/** The findings about `before` that mean that a part of it was not read. */
const UNREAD: readonly AuthzCode[] = [
  'object-ignored',
  'object-refused',
  'namespace-missing',
  'limit-exceeded',
];

/** The grants of one subject in one namespace that the other side may lack. */
interface Suspect {
  readonly namespace: string;
  readonly subject: Subject;
  readonly bindings: Binding[];
}

/** A part of a role's rule that the other side does not allow. */
interface Gain {
  readonly role: readonly Rule[];
  readonly rule: Rule;
  readonly part: Rule;
}

/** Finds what one side grants and the other does not. */
class Surplus {
  readonly unresolved: Binding[] = [];
  private readonly own: LoadedPolicy;
  private readonly other: LoadedPolicy;
  private readonly budget: WorkBudget;
  private readonly sameRoles = new Map<readonly Rule[], Map<readonly Rule[], boolean>>();
  /** Subjects that hold the same roles on the other side gain the same from the same roles. */
  private readonly gains = new Map<string, Gain[]>();
  private readonly roleIds = new Map<readonly Rule[], number>();
  private readonly copy = createRuleCopier();
  private readonly member: string;

  constructor(own: LoadedPolicy, other: LoadedPolicy, budget: WorkBudget) {
    this.own = own;
    this.other = other;
    this.budget = budget;
    const scopes = [...own.store.scopes.values(), ...other.store.scopes.values()];
    let count = 0;
    const name = (): string => `someone${count || ''}`;
    while (budget.charge(scopes.length) && scopes.some(({ users }) => users.has(name()))) count++;
    this.member = name();
  }

  changes(kind: RbacChange['kind']): RbacChange[] {
    return this.findSuspects().flatMap((suspect) =>
      this.budget.isExhausted ? [] : this.changesOf(suspect, kind),
    );
  }

  /** Only a binding that differs from its namesake, or whose role does, can give anything new. */
  private findSuspects(): Suspect[] {
    const suspects = new Map<string, Suspect>();
    for (const [namespace, { bindings }] of this.own.store.scopes) {
      const namesakes = this.other.store.scopes.get(namespace)?.bindings;
      for (const binding of bindings.values()) {
        const [namesake, rules] = [namesakes?.get(binding.name), this.own.policy.rulesOf(binding)];
        const isSameRole = rules
          ? this.isSame(rules, namesake && this.other.policy.rulesOf(namesake))
          : namesake?.roleName === binding.roleName && namesake.roleKind === binding.roleKind;
        if (isSameRole && jsonEqual(binding.subjects, namesake?.subjects)) continue;
        if (rules === undefined && !this.other.policy.hasRole(binding)) this.unresolved.push(binding);
        for (const subject of rules ? binding.subjects : []) {
          remember(suspects, `${holderKey(subject)}\0${namespace}`, () => ({
            namespace,
            subject: holderOf(subject),
            bindings: [],
          })).bindings.push(binding);
        }
      }
    }
    return [...suspects].sort(([a], [b]) => compareUtf8(a, b)).map(([, suspect]) => suspect);
  }

  private isSame(rules: readonly Rule[], others: readonly Rule[] | undefined): boolean {
    if (others === undefined) return false;
    return remember(
      remember(this.sameRoles, rules, () => new Map()),
      others,
      () =>
        this.budget.charge(rules.reduce((sum, rule) => sum + sizeOf(rule), 0)) && jsonEqual(rules, others),
    );
  }

  /** The roles that a user holds on one side through the bindings of one scope. */
  private rolesOf({ store, policy }: LoadedPolicy, user: User, namespace: string): (readonly Rule[])[] {
    return holdingsOf(store.scopes.get(namespace), [user]).flatMap(({ grants }) =>
      this.budget.charge(grants.length)
        ? grants.map(({ binding }) => policy.rulesOf(binding) ?? NO_RULES)
        : [],
    );
  }

  private changesOf({ namespace, subject, bindings }: Suspect, kind: RbacChange['kind']): RbacChange[] {
    const { own, other } = this;
    const user = userOf(subject, this.member);
    const held = new Set(this.rolesOf(other, user, namespace));
    if (namespace !== '') {
      // What the subject has everywhere on this side is reported there, if it is new.
      for (const side of [other, own]) for (const rules of this.rolesOf(side, user, '')) held.add(rules);
    }
    const byRole = new Map<readonly Rule[], Binding>();
    for (const binding of bindings.sort((a, b) => compareUtf8(b.name, a.name)))
      byRole.set(own.policy.rulesOf(binding) ?? NO_RULES, binding);
    const roles = [...byRole.keys()].reverse();
    const idsOf = (each: Iterable<readonly Rule[]>): string =>
      Array.from(each, (rules) => remember(this.roleIds, rules, () => this.roleIds.size)).join();
    const gains = remember(this.gains, `${namespace === ''} ${idsOf(held)} ${idsOf(roles)}`, () =>
      this.findGains(roles, held, namespace),
    );
    const isNew = (request: RequestAttributes): boolean =>
      other.policy.decide([user], request).decision !== 'Allowed';
    const changes: RbacChange[] = [];
    for (const { role, rule, part } of gains) {
      const binding = byRole.get(role);
      // Whoever prints the changes pays for each one's lists, though they are shared here.
      if (binding === undefined || !this.budget.charge(CHANGE_COST + sizeOf(part))) break;
      const example = exampleOf(part, user, namespace, isNew);
      const change: RbacChange = Object.assign(
        { kind, subject: { ...subject }, rule: this.copy(part), example },
        own.policy.originOf(binding, rule),
      );
      if (namespace !== '') change.namespace = namespace;
      changes.push(change);
    }
    return changes;
  }

  private findGains(
    roles: readonly (readonly Rule[])[],
    held: Iterable<readonly Rule[]>,
    namespace: string,
  ): Gain[] {
    const coverage = new Coverage(this.budget, held);
    const gains: Gain[] = [];
    for (const role of roles) {
      for (const rule of this.budget.charge(role.length) ? role : []) {
        // A request for a URL has no namespace, so a RoleBinding never gives one.
        const parts = namespace !== '' && rule.nonResourceURLs.length > 0 ? [] : coverage.subtractFrom(rule);
        if (parts.length > 0) coverage.add(rule);
        for (const part of parts) gains.push({ role, rule, part });
      }
    }
    return gains;
  }
}

const NO_RULES: readonly Rule[] = [];

/** The work of building one change with its example. It keeps the result of one call within the heap. */
const CHANGE_COST = 50;

/**
 * The permissions that each subject gains and loses from one policy to another, after aggregation and
 * wildcards. Renaming or regrouping roles, rules and bindings is no change. Nor is a rule that the subject has
 * on both sides through `system:authenticated` or the groups of a service account.
 *
 * @example
 * const { changes } = unwrap(compareRbac(base, head, { bootstrap: '1.34' }));
 * changes[0]; // { kind: 'wider', subject, namespace: 'shop', rule: { verbs: ['get'], resources: ['secrets'], … }, … }
 */
export function compareRbac(
  before: Objects,
  after: Objects,
  options: RbacAuthorizerOptions = {},
): Result<RbacComparison, AuthzCode> {
  const [base, head] = [loadPolicy(before, options), loadPolicy(after, options)];
  const known = new Set(head.diagnostics.map((found) => JSON.stringify(found)));
  const diagnostics = [
    ...base.diagnostics
      .filter(
        (found) =>
          (found.severity === 'error' || UNREAD.includes(found.code)) && !known.has(JSON.stringify(found)),
      )
      .map((found) => ({ ...found, message: `Before the change: ${found.message}` })),
    ...head.diagnostics,
  ];
  if (!base.ok || !head.ok) return fail(diagnostics);
  const { limits } = head.value.store;
  const budget = new WorkBudget(limits);
  const [gained, lost] = [
    new Surplus(head.value, base.value, budget),
    new Surplus(base.value, head.value, budget),
  ];
  const changes = [...gained.changes('wider'), ...lost.changes('narrower')];
  if (!budget.chargeOutput(changes)) return fail([budget.refusal('Comparing the policies'), ...diagnostics]);
  if ([base, head].some(({ value }) => value.store.aggregation.isPastLimit))
    return fail([limitExceeded('Aggregation', 'maxAggregationSteps', limits)]);
  const unresolved = new Map(
    [...lost.unresolved, ...gained.unresolved].map((binding) => [
      `${binding.namespace}/${binding.name}`,
      binding,
    ]),
  );
  const unjudged = Array.from(unresolved.values(), (binding) => ({
    object: rbacRef(binding),
    path: ['roleRef'],
    reason: `The binding changed, and ${formatRef(roleRefOf(binding))} is not among the objects, so what it grants is unknown.`,
  }));
  return succeed({ changes, unjudged }, diagnostics);
}

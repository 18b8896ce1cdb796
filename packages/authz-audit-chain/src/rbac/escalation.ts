import type { LimitOptions, ObjectRef, Result } from '@pureplane/core';
import {
  append,
  checkOptions,
  compareUtf8,
  createReporter,
  fail,
  limitExceeded,
  remember,
  resolveLimits,
  succeed,
  WorkBudget,
} from '@pureplane/core/internal';
import { inspectQuestion } from '../explain/inspect.js';
import { combinedResource, resourceAction } from '../model/attributes.js';
import type { AsyncAuthorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { AUTHENTICATED, MASTERS, SERVICE_ACCOUNTS } from '../model/names.js';
import { isDefault } from '../policy/defaults.js';
import { ruleAllows } from '../policy/match.js';
import { type Binding, type Rule, rbacRef, type Subject } from '../policy/objects.js';
import type { Policy } from '../policy/policy.js';
import { BOOTSTRAP_HINT } from '../policy/read.js';
import { placesOf } from '../policy/survey.js';
import { holderKey, holderOf, userOf } from './holders.js';
import { EVERY_NAMESPACE, overlap, type Power, PowerFinder, type Probe, type Tenure } from './powers.js';
import {
  type Actor,
  type EscalationTechnique,
  type Move,
  PROBES,
  type Prize,
  TECHNIQUES,
} from './techniques.js';

/** One move on the way to cluster-admin. */
export type EscalationStep = {
  technique: EscalationTechnique;
  /** Who takes the step. */
  subject: Subject;
  /** Whom they can then act as. Absent if the step gives `subject` more permissions. */
  becomes?: Subject;
  /** The permissions that it takes. A binding is absent if an earlier step made it. */
  uses: {
    verb: string;
    apiGroup: string;
    resource: string;
    namespace?: string;
    name?: string;
    binding?: ObjectRef;
  }[];
  /** How the step is taken, and what it depends on. */
  description: string;
};

/** A shortest way for one subject to become cluster-admin. */
export type EscalationPath = {
  subject: Subject;
  /** Empty if the subject may do everything already. */
  steps: EscalationStep[];
  /** The binding that gives everything to whoever the path ends at, if it ends at someone. */
  adminBinding?: ObjectRef;
  /** Whether the path starts from Kubernetes' default bindings alone, as those of its own controllers do. */
  isDefault: boolean;
};

/** Options of {@link findEscalationPaths}. */
export interface EscalationOptions extends LimitOptions<AuthzLimits> {
  /** The logical cluster, for kcp. */
  readonly cluster?: string | undefined;
}

/** A subject, or without one the holder of a role that a step hands out. */
interface Node {
  readonly subject: Subject | undefined;
  readonly tenures: Tenure[];
  isReached: boolean;
  adminBinding?: Binding | undefined;
  /** The first step of its path, and where that leads. */
  next?: { edge: Edge; to: Node | undefined };
}

interface Edge extends Move {
  readonly from: Node;
  readonly technique: (typeof TECHNIQUES)[number];
}

const ANYTHING = /* @__PURE__ */ resourceAction({ verb: '*', apiGroup: '*', resource: '*', name: '\0' });

/** The work of building one step of the result. It keeps the result of one call within the heap. */
const STEP_COST = 40;

/** The keys under which a move waits for someone whom it can reach. */
function keysOfPrize(prize: Extract<Prize, { name: unknown }>): string[] {
  if (prize.kind !== 'ServiceAccount') return [`${prize.kind} ${prize.name ?? '\0'}`];
  const namespace = prize.namespace ?? '\0';
  return [`Account ${namespace} ${prize.name ?? '\0'}`, `Accounts ${namespace}`, 'Accounts'];
}

/** The keys of the moves that reach a subject. Every service account is in the groups of its namespace. */
function keysOfSubject(subject: Subject): string[] {
  if (subject.kind === 'ServiceAccount')
    return [subject.namespace, '\0'].flatMap((namespace) =>
      [subject.name, '\0'].map((name) => `Account ${namespace} ${name}`),
    );
  const keys = [holderKey(subject), `${subject.kind} \0`];
  if (subject.kind === 'Group' && subject.name === SERVICE_ACCOUNTS) keys.push('Accounts');
  if (subject.kind === 'Group' && subject.name.startsWith(`${SERVICE_ACCOUNTS}:`))
    keys.push(`Accounts ${subject.name.slice(SERVICE_ACCOUNTS.length + 1)}`, 'Accounts \0');
  return keys;
}

/** Walks back from those who may do everything, so that each move is looked at once. */
class Search {
  readonly subjects = new Map<string, Node>();
  private readonly policies: readonly Policy[];
  private readonly budget: WorkBudget;
  private readonly finder: PowerFinder;
  private readonly roleNodes = new Map<readonly Rule[], Map<string, Node>>();
  private readonly unexplored: Node[] = [];
  private readonly waiting = new Map<string | Node | undefined, Edge[]>();
  private readonly omnipotent = new Map<readonly Rule[], boolean>();

  constructor(policies: readonly Policy[], budget: WorkBudget) {
    this.policies = policies;
    this.budget = budget;
    this.finder = new PowerFinder(Object.values(PROBES), budget);
    const masters = this.nodeOf({ kind: 'Group', name: MASTERS });
    masters.isReached = true;
    for (const { policy, scope } of placesOf(policies, undefined)) {
      for (const binding of scope.bindings.values()) {
        const tenure = { namespace: binding.namespace, binding, rules: policy.rulesOf(binding) ?? [] };
        for (const subject of binding.subjects) this.nodeOf(subject).tenures.push(tenure);
      }
    }
  }

  run(): void {
    const queue: (Node | undefined)[] = [];
    for (const node of this.unexplored) {
      const admin = node.tenures.find(({ namespace, rules }) => namespace === '' && this.isOmnipotent(rules));
      node.adminBinding = admin?.binding;
      node.isReached ||= admin !== undefined;
      if (node.isReached) queue.push(node);
      else if (!this.budget.isExhausted) this.explore(node);
    }
    // `undefined` stands for the moves that gain everything by themselves.
    queue.push(undefined);
    for (const to of queue) {
      for (const key of to?.subject ? keysOfSubject(to.subject) : [to]) {
        for (const edge of this.waiting.get(key) ?? []) {
          if (edge.from.isReached) continue;
          edge.from.isReached = true;
          edge.from.next = { edge, to };
          queue.push(edge.from);
        }
        this.waiting.delete(key);
      }
    }
  }

  private isOmnipotent(rules: readonly Rule[]): boolean {
    return remember(this.omnipotent, rules, () =>
      rules.some((rule) => rule.resourceNames.length === 0 && ruleAllows(rule, ANYTHING)),
    );
  }

  private addNode(subject: Subject | undefined, tenures: Tenure[]): Node {
    const node = { subject, tenures, isReached: false };
    this.unexplored.push(node);
    return node;
  }

  private nodeOf(subject: Subject): Node {
    return remember(this.subjects, holderKey(subject), () => this.addNode(holderOf(subject), []));
  }

  private explore(from: Node): void {
    // Someone with no power of their own can do only what their groups can, and those have their own paths.
    if (!from.tenures.some(({ rules }) => this.finder.matters(rules))) return;
    const groups = from.subject ? userOf(from.subject).groups : [AUTHENTICATED];
    const nodes = new Set([from, ...groups.flatMap((name) => this.subjects.get(`Group ${name}`) ?? [])]);
    const actor = this.actorOf([...nodes].flatMap(({ tenures }) => tenures));
    for (const technique of TECHNIQUES) {
      for (const { uses, prize } of technique.moves(actor)) {
        if (!this.budget.charge(STEP_COST)) return;
        const edge = { uses, prize, from, technique };
        if (prize.kind === 'Everything') append(this.waiting, undefined, edge);
        else if (prize.kind === 'Role') append(this.waiting, this.holderOfRole(prize), edge);
        else for (const key of keysOfPrize(prize)) append(this.waiting, key, edge);
      }
    }
  }

  private holderOfRole({ namespace, rules }: Extract<Prize, { kind: 'Role' }>): Node {
    return remember(
      remember(this.roleNodes, rules, () => new Map()),
      namespace,
      () => this.addNode(undefined, [{ namespace, rules, binding: undefined }]),
    );
  }

  private actorOf(tenures: readonly Tenure[]): Actor {
    const stores = this.policies.flatMap(({ layout }) => layout.roles.map(({ store }) => store));
    const powerful = this.budget.charge(tenures.length)
      ? tenures.filter(({ rules }) => this.finder.matters(rules))
      : [];
    const may = (wanted: Probe): Power[] => this.finder.find(powerful, wanted);
    const { budget } = this;
    return {
      get tenures() {
        return budget.charge(tenures.length) ? tenures : [];
      },
      may,
      both: (first, second) => {
        const others = may(second);
        return (others.length > 0 ? may(first) : []).flatMap((one) =>
          (budget.charge(others.length) ? others : []).flatMap((other): [Power, Power, string][] => {
            const place = overlap(one.namespace, other.namespace);
            return place !== undefined && budget.charge(STEP_COST / 4) ? [[one, other, place]] : [];
          }),
        );
      },
      lookUp: (type, namespace, name) =>
        stores.map((store) => store.get({ type, namespace, name })).find(Boolean),
      rulesOf: (namespace, name) => stores.map((store) => store.rulesOf(namespace, name)).find(Boolean),
    };
  }
}

/** Whom a move turns its subject into. A group of service accounts is reached through one of its members. */
function identityAfter({ prize }: Edge, to: Subject): Subject {
  if (prize.kind !== 'ServiceAccount' || to.kind === 'ServiceAccount') return { ...to };
  const namespace = to.name.slice(SERVICE_ACCOUNTS.length + 1) || (prize.namespace ?? 'default');
  return { kind: 'ServiceAccount', name: prize.name ?? 'default', namespace };
}

function pathOf(start: Node, subject: Subject, budget: WorkBudget): EscalationPath {
  const steps: EscalationStep[] = [];
  let [node, actor]: [Node | undefined, Subject] = [start, subject];
  while (node?.next && budget.charge(STEP_COST)) {
    const { edge, to }: NonNullable<Node['next']> = node.next;
    const becomes: Subject | undefined = to?.subject && identityAfter(edge, to.subject);
    const uses = edge.uses.map(({ action, namespace, name, binding }) => ({
      verb: action.verb,
      apiGroup: action.apiGroup,
      resource: combinedResource(action),
      ...(namespace !== '' && namespace !== EVERY_NAMESPACE && { namespace }),
      ...(name !== undefined && { name }),
      ...(binding && { binding: rbacRef(binding) }),
    }));
    const { name: technique, description } = edge.technique;
    steps.push({ technique, subject: { ...actor }, ...(becomes && { becomes }), uses, description });
    [node, actor] = [to, becomes ?? actor];
  }
  const sources = start.next?.edge.uses.map(({ binding }) => binding) ?? [start.adminBinding];
  return {
    subject: { ...subject },
    steps,
    ...(node?.adminBinding && { adminBinding: rbacRef(node.adminBinding) }),
    isDefault: sources.every((binding) => binding === undefined || isDefault(binding.manifest)),
  };
}

/**
 * Every subject that is cluster-admin or can become it, with a shortest chain of steps. It reads RBAC alone:
 * admission, such as Pod Security or a policy engine, may still stop a step.
 *
 * @example
 * const rbac = unwrap(createRbacAuthorizer(objects, { bootstrap: '1.34' }));
 * unwrap(findEscalationPaths(rbac)).filter(({ isDefault }) => !isDefault);
 * // [{ subject: { kind: 'User', name: 'ada' }, steps: [{ technique: 'workload', becomes: { … } }] }]
 */
export function findEscalationPaths(
  authorizer: AsyncAuthorizer,
  options: EscalationOptions = {},
): Result<EscalationPath[], AuthzCode> {
  checkOptions(options, {});
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  const inspected = inspectQuestion(authorizer, {}, options);
  if (!inspected.ok) return inspected;
  const policies = inspected.value.flatMap(({ requirement }) => requirement.policies);
  const [budget, { diagnostics }] = [new WorkBudget(limits), inspected];
  const search = new Search(policies, budget);
  search.run();
  const paths = [...search.subjects]
    .filter(([, { isReached, tenures }]) => isReached && tenures.length > 0)
    .sort(([a], [b]) => compareUtf8(a, b))
    .flatMap(([, node]) => (node.subject ? pathOf(node, node.subject, budget) : []));
  if (budget.isExhausted) return fail([budget.refusal('The search for paths')]);
  const stores = policies.flatMap(({ layout }) => layout.roles.map(({ store }) => store));
  if (stores.some(({ aggregation }) => aggregation.isPastLimit))
    return fail([limitExceeded('Aggregation', 'maxAggregationSteps', limits)]);
  if (!stores.some((store) => store.hasRole('', 'cluster-admin'))) {
    createReporter(diagnostics).warning(
      'defaults-missing',
      [],
      'The policy lacks Kubernetes’ default roles, so paths through them and its controllers are not found.',
      BOOTSTRAP_HINT,
    );
  }
  return succeed(paths, diagnostics);
}

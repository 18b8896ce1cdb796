import { append, remember, type WorkBudget } from '@pureplane/core/internal';
import { resourceAction } from '../model/attributes.js';
import { AUTHENTICATED, MASTERS, SERVICE_ACCOUNTS } from '../model/names.js';
import { ruleAllows } from '../policy/match.js';
import type { Binding, Rule, Subject } from '../policy/objects.js';
import type { Policy } from '../policy/policy.js';
import { placesOf } from '../policy/survey.js';
import { holderKey, holderOf, userOf } from './holders.js';
import { overlap, type Power, PowerFinder, type Probe, type Tenure } from './powers.js';
import { type Actor, type Move, PROBES, type Prize, TECHNIQUES } from './techniques.js';

/** A subject, or without one the holder of a role that a step hands out. */
export interface Vertex {
  readonly subject: Subject | undefined;
  readonly tenures: Tenure[];
  isReached: boolean;
  adminBinding?: Binding | undefined;
  /** The first step of its path, and where that leads. */
  next?: { edge: Edge; to: Vertex | undefined };
}

export interface Edge extends Move {
  readonly from: Vertex;
  readonly technique: (typeof TECHNIQUES)[number];
}

const ANYTHING = /* @__PURE__ */ resourceAction({ verb: '*', apiGroup: '*', resource: '*', name: '\0' });

/** The work of building one step of the result. It keeps the result of one call within the heap. */
export const STEP_COST = 40;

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
export class Search {
  readonly subjects = new Map<string, Vertex>();
  private readonly policies: readonly Policy[];
  private readonly budget: WorkBudget;
  private readonly finder: PowerFinder;
  private readonly roleVertices = new Map<readonly Rule[], Map<string, Vertex>>();
  private readonly unexplored: Vertex[] = [];
  private readonly waiting = new Map<string | Vertex | undefined, Edge[]>();
  private readonly omnipotent = new Map<readonly Rule[], boolean>();

  constructor(policies: readonly Policy[], budget: WorkBudget) {
    this.policies = policies;
    this.budget = budget;
    this.finder = new PowerFinder(Object.values(PROBES), budget);
    const masters = this.vertexOf({ kind: 'Group', name: MASTERS });
    masters.isReached = true;
    for (const { policy, scope } of placesOf(policies, undefined)) {
      for (const binding of scope.bindings.values()) {
        const tenure = { namespace: binding.namespace, binding, rules: policy.rulesOf(binding) ?? [] };
        for (const subject of binding.subjects) this.vertexOf(subject).tenures.push(tenure);
      }
    }
  }

  run(): void {
    const queue: (Vertex | undefined)[] = [];
    for (const vertex of this.unexplored) {
      const admin = vertex.tenures.find(
        ({ namespace, rules }) => namespace === '' && this.isOmnipotent(rules),
      );
      vertex.adminBinding = admin?.binding;
      vertex.isReached ||= admin !== undefined;
      if (vertex.isReached) queue.push(vertex);
      else if (!this.budget.isExhausted) this.explore(vertex);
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

  private addVertex(subject: Subject | undefined, tenures: Tenure[]): Vertex {
    const vertex = { subject, tenures, isReached: false };
    this.unexplored.push(vertex);
    return vertex;
  }

  private vertexOf(subject: Subject): Vertex {
    return remember(this.subjects, holderKey(subject), () => this.addVertex(holderOf(subject), []));
  }

  private explore(from: Vertex): void {
    // Someone with no power of their own can do only what their groups can, and those have their own paths.
    if (!from.tenures.some(({ rules }) => this.finder.matters(rules))) return;
    const groups = from.subject ? userOf(from.subject).groups : [AUTHENTICATED];
    const vertices = new Set([from, ...groups.flatMap((name) => this.subjects.get(`Group ${name}`) ?? [])]);
    const actor = this.actorOf([...vertices].flatMap(({ tenures }) => tenures));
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

  private holderOfRole({ namespace, rules }: Extract<Prize, { kind: 'Role' }>): Vertex {
    return remember(
      remember(this.roleVertices, rules, () => new Map()),
      namespace,
      () => this.addVertex(undefined, [{ namespace, rules, binding: undefined }]),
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

import type { LimitOptions, ObjectRef, Result } from '@pureplane/core';
import {
  checkOptions,
  compareUtf8,
  createReporter,
  fail,
  limitExceeded,
  resolveLimits,
  succeed,
  WorkBudget,
} from '@pureplane/core/internal';
import { inspectQuestion } from '../explain/inspect.js';
import { combinedResource } from '../model/attributes.js';
import type { AsyncAuthorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { MASTERS, SERVICE_ACCOUNTS } from '../model/names.js';
import { isDefault } from '../policy/defaults.js';
import { type Binding, rbacRef, type Subject } from '../policy/objects.js';
import { BOOTSTRAP_HINT } from '../policy/read.js';
import { holderKey } from './holders.js';
import { EVERY_NAMESPACE } from './powers.js';
import { type Edge, Search, STEP_COST, type Vertex } from './search.js';
import type { EscalationTechnique } from './techniques.js';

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
  /** Whether every cluster has it: the subject is `system:masters`, or a controller of Kubernetes with its default bindings. */
  isDefault: boolean;
};

/** Options of {@link findEscalationPaths}. */
export interface EscalationOptions extends LimitOptions<AuthzLimits> {
  /** The logical cluster, for kcp. */
  readonly cluster?: string | undefined;
}

/** Whom a move turns its subject into. A group of service accounts is reached through one of its members. */
function identityAfter({ prize }: Edge, to: Subject): Subject {
  if (prize.kind !== 'ServiceAccount' || to.kind === 'ServiceAccount') return { ...to };
  const namespace = to.name.slice(SERVICE_ACCOUNTS.length + 1) || (prize.namespace ?? 'default');
  return { kind: 'ServiceAccount', name: prize.name ?? 'default', namespace };
}

/** The label alone would not do: people add their own subjects to default bindings, and rules to default roles. */
function isControlPlane(subject: Subject, { name, manifest }: Binding): boolean {
  const isOwn =
    subject.kind === 'ServiceAccount'
      ? subject.namespace === 'kube-system' && name.endsWith(`:${subject.name}`)
      : subject.kind === 'User' && subject.name.startsWith('system:kube-');
  return isOwn && isDefault(manifest);
}

function pathOf(start: Vertex, subject: Subject, budget: WorkBudget): EscalationPath {
  const steps: EscalationStep[] = [];
  let [vertex, actor]: [Vertex | undefined, Subject] = [start, subject];
  while (vertex?.next && budget.charge(STEP_COST)) {
    const { edge, to }: NonNullable<Vertex['next']> = vertex.next;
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
    [vertex, actor] = [to, becomes ?? actor];
  }
  const sources = start.next?.edge.uses.map(({ binding }) => binding) ?? [start.adminBinding];
  return {
    subject: { ...subject },
    steps,
    ...(vertex?.adminBinding && { adminBinding: rbacRef(vertex.adminBinding) }),
    isDefault:
      sources.every((binding) => binding !== undefined && isControlPlane(subject, binding)) ||
      holderKey(subject) === `Group ${MASTERS}`,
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
    .flatMap(([, vertex]) => (vertex.subject ? pathOf(vertex, vertex.subject, budget) : []));
  if (!budget.chargeOutput(paths)) return fail([budget.refusal('The search for paths')]);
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

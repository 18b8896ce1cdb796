import { formatPath, type JsonObject } from '@pureplane/core';
import {
  type ClusterObject,
  compareUtf8,
  isRecord,
  jsonEqual,
  readObject,
  remember,
  WorkBudget,
} from '@pureplane/core/internal';
import type { Flow } from '../chain/evaluate.js';
import type { RequestAttributes } from '../model/attributes.js';
import type { AsyncAuthorizer } from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import type { AuthzLimits } from '../model/limits.js';
import { MASTERS, RBAC_GROUP } from '../model/names.js';
import { failureStatus, forbiddenStatus, type Status } from '../model/status.js';
import type { Evaluation } from '../model/trace.js';
import { joinErrors } from '../model/verdict.js';
import { Coverage } from '../policy/coverage.js';
import { inspectorsOf, type Requirement } from '../policy/inspector.js';
import { type Binding, kindOf, NO_RULE, RBAC_VERSION, type Role, type Rule } from '../policy/objects.js';
import { Policy } from '../policy/policy.js';
import { parseRbacObject } from '../policy/read.js';
import type { RbacStore } from '../policy/store.js';
import { bindingsFor } from '../policy/survey.js';
import { summarize } from '../review/status.js';
import { buildForbiddenStatus } from './forbidden.js';

/** A role or a binding that authorization has let a user write. */
export interface RbacWriteAttempt {
  /** Those of the request. A `create` by POST has no name. */
  readonly attributes: RequestAttributes;
  readonly object: ClusterObject;
  readonly cluster: string;
}

/** What the server makes of a write. */
export interface WriteRuling {
  readonly rejection: Status | undefined;
  /** The rules that the object grants and the user does not hold. */
  readonly missing: readonly Rule[];
  /** The `bind` or `escalate` question that would lift an escalation, if that was refused. */
  readonly waiver?: RequestAttributes;
}

const RESOURCES = ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'];
const ACCEPTED: WriteRuling = { rejection: undefined, missing: [] };

/** Only who holds everything may write an `aggregationRule`, since it can collect any role. */
const FULL_AUTHORITY: readonly Rule[] = [
  { ...NO_RULE, verbs: ['*'], apiGroups: ['*'], resources: ['*'] },
  { ...NO_RULE, verbs: ['*'], nonResourceURLs: ['*'] },
];

/** More of a refusal's message than this would be of no use to anyone. `missing` is whole. */
const MAX_LISTED = 1000;
const MAX_VERBS = 32;

/** Whether a request writes a role or a binding. */
export function isRbacWrite({ verb, apiGroup, resource, subresource }: RequestAttributes): boolean {
  const isWrite = verb === 'create' || verb === 'update' || verb === 'patch';
  return isWrite && apiGroup === RBAC_GROUP && subresource === '' && RESOURCES.includes(resource);
}

/** The question that lets a user write an object without holding what it grants. */
export function waiverOf(
  request: RequestAttributes,
  binding?: Pick<Binding, 'roleKind' | 'roleName'>,
): RequestAttributes {
  if (binding === undefined) return { ...request, verb: 'escalate' };
  return { ...request, verb: 'bind', resource: `${binding.roleKind.toLowerCase()}s`, name: binding.roleName };
}

/** Rules as the server lists them: one line for each resource, with its verbs joined, in order. */
function listRules(rules: readonly Rule[]): string {
  const verbsByHead = new Map<string, string[]>();
  const list = (label: string, values: Iterable<string>): string =>
    `${label}:[${Array.from(values, goQuote).join(' ')}]`;
  function* heads({ apiGroups, resources, resourceNames }: Rule): Generator<string> {
    for (const group of apiGroups) {
      for (const resource of resources) {
        const head = `${list('APIGroups', [group])}, ${list('Resources', [resource])}`;
        if (resourceNames.length === 0) yield head;
        for (const name of resourceNames) yield `${head}, ${list('ResourceNames', [name])}`;
      }
    }
  }
  const lines = new Set<string>();
  for (const rule of rules) {
    const verbs = rule.verbs.slice(0, MAX_VERBS);
    for (const url of rule.nonResourceURLs.slice(0, MAX_LISTED - lines.size))
      for (const verb of verbs)
        if (lines.size < MAX_LISTED)
          lines.add(`{${list('NonResourceURLs', [url])}, ${list('Verbs', [verb])}}`);
    let count = verbsByHead.size;
    for (const head of heads(rule)) {
      if (++count > MAX_LISTED) break;
      const listed = remember(verbsByHead, head, () => []);
      if (listed.length < MAX_VERBS) listed.push(...verbs);
    }
  }
  for (const [head, verbs] of verbsByHead) lines.add(`{${head}, ${list('Verbs', verbs)}}`);
  return [...lines].sort(compareUtf8).join('\n');
}

/** The server skips its checks for an update that changes only what the garbage collector maintains. */
function changesOnlyOwners(
  { metadata: next, ...rest }: ClusterObject,
  { metadata: last, ...stored }: ClusterObject,
): boolean {
  const kept = { ownerReferences: [], finalizers: [], managedFields: [] };
  return (
    Boolean(last.uid) && jsonEqual(rest, stored) && jsonEqual({ ...next, ...kept }, { ...last, ...kept })
  );
}

function* checkEscalation(
  { attributes, object, cluster }: RbacWriteAttempt,
  written: Role | Binding,
  previous: Role | Binding | undefined,
  { policies, users }: Requirement,
  budget: WorkBudget,
  trace: Evaluation[],
): Flow<WriteRuling> {
  const { user, namespace } = attributes;
  if (user.groups.includes(MASTERS) || (previous && changesOnlyOwners(object, previous.manifest)))
    return ACCEPTED;
  const waiver = waiverOf(attributes, written.type === 'binding' ? written : undefined);
  const evaluation = yield { about: 'admission', cluster, attributes: waiver };
  trace.push(evaluation);
  if (evaluation.decision === 'Allowed') return ACCEPTED;

  const granted =
    written.type === 'role'
      ? written.rules
      : policies.findLast((policy) => policy.hasRole(written))?.rulesOf(written);
  if (granted === undefined) {
    const message = `${attributes.resource}.${RBAC_GROUP} ${goQuote(waiver.name)} not found`;
    return { rejection: failureStatus(404, message), missing: [], waiver };
  }
  const bindings = [...bindingsFor(policies, users, namespace)];
  const held = new Coverage(budget, new Set(bindings.map(({ rules = [] }) => rules)));
  const subtract = (rules: readonly Rule[]): Rule[] => rules.flatMap((rule) => held.subtractFrom(rule));
  const isAggregated = [object, previous?.manifest].some(
    (each) => each?.kind === 'ClusterRole' && each.aggregationRule != null,
  );
  const [lacking, authority] = [subtract(granted), isAggregated ? subtract(FULL_AUTHORITY) : []];
  if (lacking.length + authority.length === 0) return ACCEPTED;
  const errors = new Set(
    bindings.flatMap(({ rules, policy, binding }) => (rules ? [] : policy.describeMissing(binding))),
  );
  const cause =
    lacking.length === 0
      ? 'must have cluster-admin privileges to use the aggregationRule'
      : `user ${goQuote(user.name)} (groups=[${user.groups.map(goQuote).join(' ')}]) is attempting to grant RBAC permissions not currently held:\n${listRules(lacking)}${errors.size > 0 ? `; resolution errors: [${[...errors].join(' ')}]` : ''}`;
  return {
    rejection: forbiddenStatus({ ...attributes, name: written.name }, cause),
    missing: [...lacking, ...authority],
    waiver,
  };
}

/** The role or binding that a write would replace. */
export function findStored(
  { policies, cluster }: Requirement,
  { resource, namespace }: RequestAttributes,
  name: string,
): Role | Binding | undefined {
  const id = {
    type: resource.endsWith('bindings') ? ('binding' as const) : ('role' as const),
    namespace,
    name,
  };
  // kcp's bootstrap policy is not in the workspace.
  const own = policies
    .flatMap(({ layout }) => layout.roleBindings)
    .filter((source) => source.cluster === cluster);
  return own.map(({ store }) => store.get(id)).find(Boolean);
}

/** What the server checks once a write is authorized: escalation first, and then the object itself. */
export function* judgeRbacWrite(
  attempt: RbacWriteAttempt,
  requirement: Requirement,
  limits: AuthzLimits,
  budget: WorkBudget,
  trace: Evaluation[],
): Flow<WriteRuling> {
  const { attributes, object, cluster } = attempt;
  const { name = '', generateName } = object.metadata;
  const faults: string[] = [];
  const id = { namespace: attributes.namespace, name: name || (generateName ?? '') };
  const written = parseRbacObject(object, id, {}, (path, message) => {
    if (faults.length < limits.maxDiagnostics) faults.push(`${formatPath(path)}: ${message}`);
  });
  const previous = attributes.verb === 'create' ? undefined : findStored(requirement, attributes, name);
  if (written.type === 'binding') {
    if (written.roleKind !== 'ClusterRole' && (written.roleKind !== 'Role' || id.namespace === ''))
      faults.push('roleRef.kind: Unsupported value');
    if (
      previous?.type === 'binding' &&
      (previous.roleKind !== written.roleKind || previous.roleName !== written.roleName)
    )
      faults.push('roleRef: cannot change roleRef');
  }
  const ruling = yield* checkEscalation(attempt, written, previous, requirement, budget, trace);
  if (ruling.rejection) return ruling;
  if (attributes.verb !== 'create' && previous === undefined) {
    const creation = { ...attributes, verb: 'create' };
    const evaluation = yield { about: 'admission', cluster, attributes: creation };
    trace.push(evaluation);
    if (evaluation.decision !== 'Allowed')
      return { rejection: buildForbiddenStatus(creation, evaluation.reason), missing: [] };
  }
  if (faults.length === 0) return ACCEPTED;
  return {
    rejection: failureStatus(
      422,
      `${object.kind}.${RBAC_GROUP} ${goQuote(name)} is invalid: ${joinErrors(faults)}`,
    ),
    missing: [],
  };
}

/** The refusal of a request's body. A merge patch is laid over the stored object, whose lists are all atomic. */
export function* rejectRbacWrite(
  authorizer: AsyncAuthorizer,
  request: { attributes: RequestAttributes; object: JsonObject; isApply: boolean; cluster: string },
  limits: AuthzLimits,
  trace: Evaluation[],
): Flow<Status | undefined> {
  const { attributes, cluster } = request;
  const inspection = inspectorsOf(authorizer)[0]?.(attributes, { cluster });
  if (typeof inspection !== 'object') return undefined;
  const { requirement } = inspection;
  const stored =
    attributes.verb === 'patch' ? findStored(requirement, attributes, attributes.name)?.manifest : undefined;
  if (attributes.verb === 'patch' && stored === undefined && !request.isApply) return undefined;
  const kind = kindOf({
    type: attributes.resource.endsWith('bindings') ? 'binding' : 'role',
    namespace: attributes.namespace,
  });
  const merged = (key: string): object | undefined => {
    const [last, next] = [stored?.[key], request.object[key]];
    return isRecord(last) && isRecord(next) ? { [key]: { ...last, ...next } } : undefined;
  };
  const read = readObject(
    {
      ...stored,
      ...request.object,
      ...merged('metadata'),
      ...merged('roleRef'),
      apiVersion: RBAC_VERSION,
      kind,
    },
    limits,
  );
  if (!read.ok) return failureStatus(400, summarize(read.diagnostics));
  const budget = new WorkBudget(limits);
  const { rejection } = yield* judgeRbacWrite(
    { attributes, object: read.value, cluster },
    requirement,
    limits,
    budget,
    trace,
  );
  return budget.isExhausted ? failureStatus(400, budget.refusal('Checking the write').message) : rejection;
}

/** A requirement in which bindings may also refer to the roles of `store`. They give the user nothing. */
export function withRoles(requirement: Requirement, store: RbacStore): Requirement {
  const added = new Policy({ clusterRoleBindings: [], roleBindings: [], roles: [{ cluster: '', store }] });
  return { ...requirement, policies: [...requirement.policies, added] };
}

import {
  type Diagnostic,
  type LimitOptions,
  type ObjectLike,
  type ObjectRef,
  type Objects,
  type Result,
  refOf,
} from '@pureplane/core';
import {
  type ClusterObject,
  capDiagnostics,
  checkOptions,
  conclude,
  createReporter,
  fail,
  groupOf,
  hint,
  isRecord,
  OBJECTS,
  option,
  readObject,
  readObjects,
  resolveLimits,
  succeed,
  WorkBudget,
} from '@pureplane/core/internal';
import { runFlow } from '../chain/evaluate.js';
import { inspectQuestion } from '../explain/inspect.js';
import { ruleFor } from '../explain/least-privilege.js';
import { traceAtGates } from '../explain/question.js';
import { type RequestAttributes, resourceAction, type UserInfo } from '../model/attributes.js';
import type { Authorizer } from '../model/authorizer.js';
import { type AuthzCode, invalid } from '../model/codes.js';
import { goQuote } from '../model/go-quote.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { RBAC_GROUP } from '../model/names.js';
import { failureStatus, type Status } from '../model/status.js';
import type { Inspection, Requirement } from '../policy/inspector.js';
import { reportUnknownFields } from '../policy/lint.js';
import { type PolicyRule, toPolicyRule } from '../policy/objects.js';
import { isRbacKind, readRbacObject } from '../policy/read.js';
import { guessPlural, qualify } from '../policy/resources.js';
import { RbacStore } from '../policy/store.js';
import { buildForbiddenStatus } from '../request/forbidden.js';
import { findStored, judgeRbacWrite, withRoles } from '../request/rbac-write.js';

/** A write of a role or a binding. */
export interface RbacWrite {
  readonly user: UserInfo;
  /** A POST or a PUT. An update of an object that does not exist creates it. */
  readonly verb: 'create' | 'update';
  readonly object: ObjectLike;
}

/** Options of {@link checkRbacWrite} and {@link checkApply}. */
export interface RbacWriteOptions extends LimitOptions<AuthzLimits> {
  /** The logical cluster, for kcp. */
  readonly cluster?: string | undefined;
  /** The namespace of objects that name none, like kubectl's `-n`. By default the authorizer's `defaultNamespace`. */
  readonly namespace?: string | undefined;
}

/** Whether the server would take a write. */
export type RbacWriteVerdict = {
  allowed: boolean;
  /** All that the user lacks, in the object's namespace: the write itself, and what the object grants. */
  missing: PolicyRule[];
  /** The `bind` or `escalate` rule that would do in place of holding what the object grants. */
  alternative?: PolicyRule;
  /** The server's answer, if it refuses: 403, 404 for a missing role, 409 for a name in use, or 422. */
  rejection?: Status;
};

/** What a user lacks to apply one object. */
export type ApplyVerdict = RbacWriteVerdict & { object: ObjectRef };

/** One user's writes against one policy. */
class Writer {
  readonly budget: WorkBudget;
  private readonly authorizer: Authorizer;
  private readonly requirement: Requirement;
  private readonly limits: AuthzLimits;

  constructor(authorizer: Authorizer, requirement: Requirement, limits: AuthzLimits) {
    this.authorizer = authorizer;
    this.requirement = requirement;
    this.limits = limits;
    this.budget = new WorkBudget(limits);
  }

  /** Goes on past a refusal, so that everything that is lacking is found at once. */
  judge(
    requests: readonly RequestAttributes[],
    write?: { attributes: RequestAttributes; object: ClusterObject },
  ): RbacWriteVerdict {
    const { cluster } = this.requirement;
    const refused = requests.flatMap((attributes) => {
      const { decision, reason } = traceAtGates(this.authorizer, attributes, { cluster });
      return decision === 'Allowed' ? [] : [{ attributes, reason }];
    });
    const ruling =
      write &&
      runFlow(
        this.authorizer,
        judgeRbacWrite({ ...write, cluster }, this.requirement, this.limits, this.budget, []),
      );
    const [first] = refused;
    const forbidden = first && buildForbiddenStatus(first.attributes, first.reason);
    // The server asks whether an update may create only after its check for escalation.
    const rejection = first?.attributes === write?.attributes ? forbidden : (ruling?.rejection ?? forbidden);
    const alternative = ruling?.waiver && ruleFor(ruling.waiver);
    const missing = [
      ...refused.flatMap(({ attributes }) => ruleFor(attributes) ?? []),
      ...(ruling?.missing ?? []),
    ];
    return {
      allowed: rejection === undefined,
      missing: missing.map(toPolicyRule),
      ...(alternative && { alternative: toPolicyRule(alternative) }),
      ...(rejection && { rejection }),
    };
  }
}

function inspectFor(
  authorizer: Authorizer,
  user: UserInfo,
  { cluster, namespace }: RbacWriteOptions,
): Result<Inspection, AuthzCode> {
  const inspected = inspectQuestion(authorizer, { user }, { cluster });
  if (!inspected.ok) return inspected;
  const [inspection] = inspected.value;
  const options = { defaultNamespace: namespace ?? inspection.options.defaultNamespace };
  return succeed({ ...inspection, options }, inspected.diagnostics);
}

/** The attributes of a request for an object by name, or the reason why it has none. */
function locate(
  object: ClusterObject,
  { catalog, options, requirement }: Inspection,
  diagnostics: Diagnostic<AuthzCode>[],
): RequestAttributes | undefined {
  const report = createReporter(diagnostics, refOf(object));
  const apiGroup = groupOf(object.apiVersion);
  const known = catalog.ofKind(apiGroup, object.kind);
  const { name = '', namespace: own } = object.metadata;
  const namespace = known?.isNamespaced === false ? '' : own || (options.defaultNamespace ?? '');
  const resource = known?.plural ?? guessPlural(object.kind);
  if (known === undefined) {
    report.warning(
      'resource-unknown',
      ['kind'],
      `Its resource is not known, and is taken to be ${qualify({ plural: resource, group: apiGroup })}.`,
      hint`Add its CustomResourceDefinition to ${OBJECTS}.`,
    );
  } else if (known.isNamespaced && namespace === '') {
    report.error(
      'namespace-missing',
      ['metadata', 'namespace'],
      'It has no namespace.',
      hint`Set metadata.namespace, or pass ${option('namespace')}.`,
    );
    return undefined;
  }
  return resourceAction({ user: requirement.attributes.user, apiGroup, resource, namespace, name });
}

/**
 * Whether the API server would take a role or a binding from a user. Beyond the right to write, the user
 * has to hold all that it grants, or have `bind` on the role, or `escalate`. Admission webhooks are not modelled.
 *
 * @example
 * const { allowed, missing } = unwrap(checkRbacWrite(rbac, { user, verb: 'create', object: roleBinding }));
 */
export function checkRbacWrite(
  authorizer: Authorizer,
  write: RbacWrite,
  options: RbacWriteOptions = {},
): Result<RbacWriteVerdict, AuthzCode> {
  checkOptions(options, {});
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  if (!isRecord(write) || (write.verb !== 'create' && write.verb !== 'update'))
    return invalid("Expected a user, an object, and the verb 'create' or 'update'.");
  const [read, inspection] = [readObject(write.object, limits), inspectFor(authorizer, write.user, options)];
  if (!read.ok) return read;
  if (!inspection.ok) return inspection;
  const [object, { requirement }, { diagnostics }] = [read.value, inspection.value, inspection];
  if (!isRbacKind(object.apiVersion, object.kind)) return invalid('Expected a role or a binding.');
  reportUnknownFields(object, createReporter(diagnostics, refOf(object)).warning);
  const named = locate(object, inspection.value, diagnostics);
  if (named === undefined) return fail(diagnostics);
  const isStored = findStored(requirement, named, named.name) !== undefined;
  const attributes = { ...named, verb: write.verb, name: write.verb === 'create' ? '' : named.name };
  const requests =
    write.verb === 'update' && !isStored ? [attributes, { ...named, verb: 'create' }] : [attributes];
  const writer = new Writer(authorizer, requirement, limits);
  const verdict = writer.judge(requests, { attributes, object });
  if (writer.budget.isExhausted) return fail([writer.budget.refusal('Checking the write')]);
  const isTaken = verdict.allowed && write.verb === 'create' && isStored;
  const message = `${named.resource}.${RBAC_GROUP} ${goQuote(named.name)} already exists`;
  return succeed(
    isTaken ? { ...verdict, allowed: false, rejection: failureStatus(409, message) } : verdict,
    capDiagnostics(diagnostics, limits),
  );
}

/**
 * All that a user lacks to `kubectl apply` some objects, one verdict for each. It asks for `get`, `create` and
 * `patch`, which the first apply and later ones take together, and checks roles and bindings as
 * {@link checkRbacWrite} does. A binding may refer to a role among the objects.
 *
 * @example
 * unwrap(checkApply(rbac, { user: installer, objects: manifests })).filter(({ allowed }) => !allowed);
 */
export function checkApply(
  authorizer: Authorizer,
  apply: { readonly user: UserInfo; readonly objects: Objects },
  options: RbacWriteOptions = {},
): Result<ApplyVerdict[], AuthzCode> {
  checkOptions(options, {});
  const limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
  if (!isRecord(apply)) return invalid('Expected a user and objects.');
  const [read, inspected] = [
    readObjects(apply.objects, isAnyKind, limits),
    inspectFor(authorizer, apply.user, options),
  ];
  if (!read.ok) return read;
  if (!inspected.ok) return inspected;
  const diagnostics: Diagnostic<AuthzCode>[] = [...read.diagnostics, ...inspected.diagnostics];
  const catalog = inspected.value.catalog.joinedBy(read.value);
  const inspection = { ...inspected.value, catalog };
  const { requirement } = inspection;
  const store = new RbacStore(limits);
  for (const object of read.value) {
    const role =
      object.kind.endsWith('Role') &&
      isRbacKind(object.apiVersion, object.kind) &&
      readRbacObject(object, inspection.options, limits, []);
    if (role) store.put(role);
  }
  const writer = new Writer(authorizer, withRoles(requirement, store), limits);
  const verdicts = read.value.flatMap((object): ApplyVerdict[] => {
    const named = locate(object, inspection, diagnostics);
    if (named === undefined) return [];
    // A Namespace counts as being in itself, except while it is created.
    const existing =
      qualify({ plural: named.resource, group: named.apiGroup }) === 'namespaces'
        ? { ...named, namespace: named.name }
        : named;
    const [create, patch] = [
      { ...named, verb: 'create', name: '' },
      { ...existing, verb: 'patch' },
    ];
    const isRbac = isRbacKind(object.apiVersion, object.kind);
    const isStored = isRbac && findStored(requirement, named, named.name) !== undefined;
    const requests = [{ ...existing, verb: 'get' }, ...(isStored ? [] : [create]), patch];
    const verdict = writer.judge(
      requests,
      isRbac ? { attributes: isStored ? patch : create, object } : undefined,
    );
    return [
      { object: { ...refOf(object), ...(named.namespace && { namespace: named.namespace }) }, ...verdict },
    ];
  });
  if (writer.budget.isExhausted) return fail([writer.budget.refusal('Checking the writes')]);
  return conclude(verdicts, capDiagnostics(diagnostics, limits));
}

function isAnyKind(): boolean {
  return true;
}

import type { NewObject, Result } from '@pureplane/core';
import { checkOptions, compareUtf8, FLAG, remember, succeed } from '@pureplane/core/internal';
import type { Eventually } from '../chain/steps.js';
import { mergeRules, subjectOf } from '../explain/least-privilege.js';
import { extraOf, ownIdentity } from '../kcp/identity.js';
import { WARRANT_EXTRA } from '../kcp/names.js';
import type { RequestAttributes } from '../model/attributes.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { NODES } from '../model/names.js';
import { buildGrant, type Placement } from '../policy/manifests.js';
import { type Rule, ruleKey, type Subject, toPolicyRule } from '../policy/objects.js';
import { REQUEST_VERBS } from '../policy/resources.js';
import { Answerer, needsOf } from './answers.js';
import type { LoggedRequest } from './logged.js';
import { LOG_OPTIONS, type LogOptions, LogReader } from './questions.js';
import { type AuditRecord, type AuditRecords, consume } from './record.js';

/** Options of {@link draftRoles}. */
export interface DraftRolesOptions extends LogOptions {
  /** Also covers the requests that authorization refused, which grants whatever a user tried. */
  readonly includeRefused?: boolean | undefined;
  /** Each object is called `<namePrefix>:<user>`. By default `drafted`. */
  readonly namePrefix?: string | undefined;
  /** Allows requests for every name, and not only for the logged ones. `impersonate` and `bind` keep theirs. */
  readonly widenNames?: boolean | undefined;
  /** Drafts only what this authorizer does not allow already. */
  readonly policy?: Authorizer | undefined;
}

interface Draft {
  readonly placement: Placement;
  readonly subject: Subject;
  readonly rules: Map<string, Rule>;
}

/** Why a rule for a question would give more than the user had, if it would. */
function objectionTo(
  { attributes, cause, decision, grantedBy }: LoggedRequest['questions'][number],
  request: LoggedRequest,
): string | undefined {
  const { user } = attributes;
  if (request.refusedBy === 'escalation') return 'it was refused as an escalation';
  // The Node authorizer decides by selectors and by what runs on the node, and a rule cannot.
  const isByOther = grantedBy === 'unknown' || grantedBy === 'other' || decision !== 'Allowed';
  if (isByOther && user.groups.includes(NODES))
    return 'the Node authorizer decides it, more narrowly than a rule can';
  if (isByOther && decision === 'Allowed' && request.hasSelector && cause === undefined)
    return 'another authorizer allowed it, perhaps only for its selector';
  if (request.cluster !== '' && extraOf(user, WARRANT_EXTRA).length > 0)
    return 'it may have been allowed through a warrant';
  return undefined;
}

/**
 * Roles and bindings that allow what each user did in a log, and as little else as RBAC can express: a pair
 * for each user and namespace. That includes what the server checks besides the request itself, such as
 * impersonation and `bind`. Nothing is generalized to a wildcard. An asynchronous iterable gives a promise.
 *
 * @example
 * stringifyManifests(unwrap(draftRoles(records, { users: ['system:serviceaccount:shop:operator'] })));
 */
export function draftRoles(
  records: Iterable<AuditRecord>,
  options?: DraftRolesOptions,
): Result<NewObject[], AuthzCode>;
export function draftRoles(
  records: AsyncIterable<AuditRecord>,
  options?: DraftRolesOptions,
): Promise<Result<NewObject[], AuthzCode>>;
export function draftRoles(
  records: AuditRecords,
  options: DraftRolesOptions = {},
): Eventually<Result<NewObject[], AuthzCode>> {
  checkOptions(options, { ...LOG_OPTIONS, includeRefused: FLAG, widenNames: FLAG });
  const { includeRefused = false, namePrefix = 'drafted', widenNames = false } = options;
  const [reader, drafts] = [new LogReader(options), new Map<string, Draft>()];
  const { tally, limits } = reader;
  const policy = options.policy && new Answerer(options.policy, limits);

  const grant = (cluster: string, { user, namespace }: RequestAttributes, rule: Rule | undefined): void => {
    // In kcp, a service account from another cluster is not its local namesake.
    const grantee = cluster === '' ? user : ownIdentity(user, cluster);
    const subject = grantee && subjectOf(grantee);
    if (rule === undefined || grantee === undefined || subject === undefined) {
      tally.skip(
        'it has no user of its own there, an impossible namespace, or a "*" that a rule would take for a wildcard',
      );
      return;
    }
    const { rules } = remember(drafts, JSON.stringify([cluster, grantee.name, namespace]), () => ({
      placement: { name: `${namePrefix}:${grantee.name}`, namespace, cluster },
      subject,
      rules: new Map(),
    }));
    const isWidened = widenNames && rule.verbs.every((verb) => REQUEST_VERBS.includes(verb));
    const drafted = isWidened ? { ...rule, resourceNames: [] } : rule;
    rules.set(ruleKey(drafted), drafted);
  };
  const take = (record: unknown): void => {
    const request = reader.read(record);
    if (request === undefined) return;
    const { cluster, refusedBy, impersonationVerb } = request;
    for (const question of request.questions) {
      // Anyone who may post a review can ask about anyone, and asking is not doing.
      if (
        question.about === 'review' ||
        (!includeRefused && (refusedBy !== '' || question.decision !== 'Allowed'))
      )
        continue;
      const objection =
        question.decision !== 'Allowed' && question.about === 'impersonation'
          ? 'it was refused as an impersonation'
          : objectionTo(question, request);
      if (objection) tally.skip(objection);
      if (objection || policy?.answer(question, cluster)?.decision === 'Allowed') continue;
      if (question.cause === 'generated-name')
        tally.add(
          'names-widened',
          'Requests that are allowed for every name, since the server generates theirs anew each time',
        );
      for (const need of needsOf(question, impersonationVerb)) grant(cluster, need.request, need.rule);
    }
  };
  const finish = (): Result<NewObject[], AuthzCode> => {
    const objects = [...drafts]
      .sort(([a], [b]) => compareUtf8(a, b))
      .flatMap(([, { placement, rules, subject }]) =>
        buildGrant(placement, mergeRules(rules).map(toPolicyRule), subject),
      );
    return succeed(objects, tally.toDiagnostics());
  };
  return consume(records, { take, finish });
}

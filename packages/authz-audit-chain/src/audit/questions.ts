import type { LimitOptions } from '@pureplane/core';
import {
  Fields,
  FLAG,
  isRecord,
  jsonEqual,
  listOf,
  type OptionRules,
  resolveLimits,
  valueAt,
} from '@pureplane/core/internal';
import { DELEGATING } from '../chain/steps.js';
import { DEEP_REVIEW } from '../kcp/gates.js';
import { scopedTo } from '../kcp/identity.js';
import { VIRTUAL_STEP } from '../kcp/names.js';
import {
  asAuthenticated,
  NO_USER,
  type RequestAttributes,
  readAttributes,
  readUser,
  type User,
} from '../model/attributes.js';
import { type AuthzLimits, DEFAULT_AUTHZ_LIMITS } from '../model/limits.js';
import { AUTHENTICATED, MASTERS } from '../model/names.js';
import { isDecision } from '../model/verdict.js';
import { impersonationModes } from '../request/impersonation.js';
import { FurtherChecks } from './further.js';
import { type LoggedQuestion, type LoggedRequest, Tally } from './logged.js';
import { refusedAction } from './refusal.js';

/** The options that say which questions a log holds. */
export interface LogOptions extends LimitOptions<AuthzLimits> {
  /** The names of the users to look at. By default everyone in the log. */
  readonly users?: readonly string[] | undefined;
  /** Leaves out the checks of the admission plugin OwnerReferencesPermissionEnforcement, for a server that lacks it. */
  readonly ignoreOwners?: boolean | undefined;
}

/** The values that {@link LogOptions} may have. */
export const LOG_OPTIONS: OptionRules<LogOptions> = {
  users: /* @__PURE__ */ listOf({ expected: 'a name', accepts: (name) => typeof name === 'string' }),
  ignoreOwners: FLAG,
};

function grantorOf({
  decision,
  reason,
  decidedBy,
}: Readonly<Record<string, unknown>>): 'masters' | 'unknown' | 'other' | undefined {
  const keys: unknown[] = Array.isArray(decidedBy) ? decidedBy : [];
  if (keys.includes('always-allow-groups') || keys.includes('always-allow')) return 'masters';
  if (decision !== 'Allowed' || !(keys.includes('authorizer') || keys.includes('webhook'))) return undefined;
  return reason === '' ? 'unknown' : 'other';
}

/** The user whom the caller asked to be, without the groups that the server then adds. */
function asRequested(user: User): User {
  const bare = asAuthenticated({ ...user, groups: [] }).groups;
  const isBare = user.groups.every((group) => bare.includes(group));
  const extra = Object.fromEntries(Object.entries(user.extra).filter(([, values]) => values.length > 0));
  return { ...user, extra, groups: isBare ? [] : user.groups.filter((group) => group !== AUTHENTICATED) };
}

/** Turns records into questions. They may have been stored and read back, so their shape is checked. */
export class LogReader {
  readonly tally = new Tally();
  readonly limits: AuthzLimits;
  private readonly users: ReadonlySet<string> | undefined;
  private readonly further: FurtherChecks;

  constructor(options: LogOptions) {
    this.limits = resolveLimits(DEFAULT_AUTHZ_LIMITS, options.limits);
    this.users = options.users && new Set(options.users);
    this.further = new FurtherChecks(this.tally, options.ignoreOwners === true);
  }

  read(record: unknown): LoggedRequest | undefined {
    const sent = isRecord(record) ? readAttributes(record.attributes ?? {}) : '';
    if (!isRecord(record) || !Array.isArray(record.trace) || typeof sent === 'string')
      return void this.tally.skip('it is not an audit record');
    const fields = new Fields(record, () => undefined);
    const trace = record.trace.filter(isRecord);
    const impersonation = fields.child('impersonation');
    const caller = readUser(impersonation.raw('user'));
    const names = [
      sent.user.name,
      fields.text('impersonator'),
      ...trace.map((each) => valueAt(each, ['attributes', 'user', 'name'])),
    ];
    if (this.users && !names.some((name) => typeof name === 'string' && this.users?.has(name)))
      return undefined;
    const [refusal, constraint] = [fields.child('refusal'), impersonation.text('constraint')];
    const cluster =
      fields.text('cluster') ||
      trace.map((each) => each.cluster).find((each) => typeof each === 'string') ||
      '';
    if (trace.some(({ decidedBy }) => Array.isArray(decidedBy) && decidedBy.includes(VIRTUAL_STEP)))
      return void this.tally.skip(
        'it went through a virtual workspace of kcp, and the event does not say which',
      );
    if (fields.flag('lacksGroups'))
      this.tally.doubt('Requests whose user may have had more groups than the log shows');

    const isImpersonated = typeof caller !== 'string' && caller !== NO_USER;
    // kcp limits an impersonated user to the cluster only after it has written the event.
    const scope = (attributes: RequestAttributes): RequestAttributes =>
      isImpersonated &&
      cluster !== '' &&
      !caller.groups.includes(MASTERS) &&
      jsonEqual(attributes.user, sent.user)
        ? { ...attributes, user: scopedTo(attributes.user, cluster) }
        : attributes;
    const questions: LoggedRequest['questions'][number][] = [];
    if (isImpersonated) {
      const attributes = { ...sent, user: caller };
      const wanted = asRequested(constraint.endsWith('-node') ? { ...sent.user, groups: [] } : sent.user);
      const modes = impersonationModes(attributes, wanted, constraint !== '' || cluster !== '');
      questions.push({
        about: 'impersonation',
        cause: 'impersonation',
        attributes,
        decision: 'Allowed',
        modes,
        ...(caller.groups.includes(MASTERS) && { grantedBy: 'masters' }),
      });
    }
    const refused =
      refusal.text('by') === 'impersonation' ? refusedAction(refusal.text('message'), sent.user) : undefined;
    if (refused)
      questions.push({
        about: 'impersonation',
        cause: 'impersonation',
        attributes: refused,
        decision: 'NoOpinion',
      });
    else if (record.trace.length === 0) this.tally.skip('the event holds no decision');
    else if (record.outcome === 'unknown' && !(Number(record.responseCode) >= 400))
      this.tally.skip('the answer to the review is not in the event');
    for (const evaluation of trace) {
      const { about, decision, steps } = evaluation;
      const read = readAttributes(evaluation.attributes);
      if (typeof read === 'string' || !isDecision(decision)) {
        this.tally.skip('the question is not in the event, as with a review logged below the level Request');
        continue;
      }
      const [attributes, grantedBy] = [scope(read), grantorOf(evaluation)];
      const deepReview = Array.isArray(steps) && valueAt(steps[0], ['reason']) === DELEGATING + DEEP_REVIEW;
      const own: LoggedQuestion = {
        about: about === 'review' ? about : 'request',
        attributes,
        decision,
        deepReview,
      };
      for (const question of about === 'review' ? [own] : this.further.of(own, fields))
        questions.push({ ...question, ...(grantedBy && { grantedBy }) });
    }
    return {
      auditID: fields.text('auditID'),
      cluster,
      refusedBy: refusal.text('by'),
      hasSelector: fields.has('fieldSelector') || fields.has('labelSelector'),
      impersonationVerb: constraint || 'impersonate',
      questions: questions.filter(({ attributes }) => this.users?.has(attributes.user.name) !== false),
    };
  }
}

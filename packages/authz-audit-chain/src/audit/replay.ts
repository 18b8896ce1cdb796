import type { Result } from '@pureplane/core';
import { checkOptions, FLAG, fail, remember, succeed, WorkBudget } from '@pureplane/core/internal';
import type { Eventually } from '../chain/steps.js';
import type { Permission } from '../explain/queries.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import type { Evaluation } from '../model/trace.js';
import type { Decision } from '../model/verdict.js';
import { Answerer, needsOf } from './answers.js';
import type { FurtherCheck } from './logged.js';
import { LOG_OPTIONS, type LogOptions, LogReader } from './questions.js';
import { type AuditRecord, type AuditRecords, consume } from './record.js';
import { Usage } from './unused.js';

/** Options of {@link replayAuditLog}. */
export interface ReplayOptions extends LogOptions {
  /**
   * The policy as it is now, to compare with in place of the logged decisions. Use it if the server has
   * authorizers that you do not model, such as a cloud's IAM.
   */
  readonly baseline?: Authorizer | undefined;
  /** Also lists the grants of the log's users that none of their requests needed. */
  readonly unused?: boolean | undefined;
}

/** A question that would be answered the other way. */
export type Flip = {
  change: 'granted' | 'revoked';
  /** Set if the question is not simply the request's own. */
  cause?: FurtherCheck;
  /** The first request that asked it. */
  auditID: string;
  /** How often it was asked. */
  count: number;
  before: Decision;
  /** The question, and how the new policy answers it. */
  after: Evaluation;
};

/** What a changed policy would do to the requests of a log. */
export type Replay = { replayed: number; flips: Flip[]; unused?: Permission[] };

/**
 * Asks an authorizer every question in a log, and lists those that go from allowed to refused, or back. That
 * includes what the server checks besides the request itself, such as impersonation and `bind`. Only the
 * flips are kept, so `records` may be a generator over a log of any size. An asynchronous one gives a promise.
 *
 * @example
 * const { flips } = unwrap(replayAuditLog(unwrap(parseAuditLog(log)), unwrap(createRbacAuthorizer(proposed))));
 */
export function replayAuditLog(
  records: Iterable<AuditRecord>,
  authorizer: Authorizer,
  options?: ReplayOptions,
): Result<Replay, AuthzCode>;
export function replayAuditLog(
  records: AsyncIterable<AuditRecord>,
  authorizer: Authorizer,
  options?: ReplayOptions,
): Promise<Result<Replay, AuthzCode>>;
export function replayAuditLog(
  records: AuditRecords,
  authorizer: Authorizer,
  options: ReplayOptions = {},
): Eventually<Result<Replay, AuthzCode>> {
  checkOptions(options, { ...LOG_OPTIONS, unused: FLAG });
  const reader = new LogReader(options);
  const { tally, limits } = reader;
  const [proposed, baseline] = [
    new Answerer(authorizer, limits),
    options.baseline && new Answerer(options.baseline, limits),
  ];
  const [flips, usage] = [new Map<string, Flip>(), options.unused ? new Usage() : undefined];
  let replayed = 0;

  const take = (record: unknown): void => {
    const request = reader.read(record);
    if (request === undefined) return;
    const { auditID, cluster, impersonationVerb } = request;
    for (const question of request.questions) {
      const { about, cause, attributes, grantedBy } = question;
      const isFurther = about === 'impersonation' || about === 'admission';
      // A request that is not replayed may still have needed its grant.
      for (const need of usage && about !== 'review' ? needsOf(question, impersonationVerb) : [])
        usage?.add(cluster, need.request, need.rule);
      if (baseline === undefined && (grantedBy === 'masters' || grantedBy === 'unknown')) {
        if (!isFurther)
          tally.skip(
            grantedBy === 'masters'
              ? 'it was allowed ahead of any policy'
              : 'it was allowed without a reason, as the Node authorizer does',
          );
        continue;
      }
      const before = baseline ? baseline.answer(question, cluster)?.decision : question.decision;
      const after = proposed.answer(question, cluster);
      if (before === undefined || after === undefined) {
        tally.doubt('Writes of roles and bindings that could not be checked for escalation');
        continue;
      }
      if (!isFurther) replayed++;
      if ((before === 'Allowed') === (after.decision === 'Allowed')) continue;
      // Extras hold the ID of each token, which would make every session a question of its own.
      const { name, groups } = attributes.user;
      const key = JSON.stringify([
        about,
        cluster,
        before,
        name,
        { ...after.attributes, user: groups },
        question.object?.metadata.name,
      ]);
      const change = before === 'Allowed' ? 'revoked' : 'granted';
      remember(
        flips,
        key,
        (): Flip => ({ change, ...(cause && { cause }), auditID, count: 0, before, after }),
      ).count++;
    }
  };
  const finish = (): Result<Replay, AuthzCode> => {
    const budget = new WorkBudget(limits);
    const unused = usage?.findUnused(authorizer, budget);
    if (!budget.chargeOutput(unused ?? [])) return fail([budget.refusal('Finding the unused grants')]);
    return succeed(
      { replayed, flips: [...flips.values()], ...(unused && { unused }) },
      tally.toDiagnostics(),
    );
  };
  return consume(records, { take, finish });
}

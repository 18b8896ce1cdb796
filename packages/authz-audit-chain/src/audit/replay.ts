import type { Result } from '@pureplane/core';
import { succeed } from '@pureplane/core/internal';
import { traceDecision } from '../chain/evaluate.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import type { Evaluation } from '../model/trace.js';
import type { Decision } from '../model/verdict.js';
import type { AuditRecord } from './event.js';
import { isIterable, notRecords, questionsOf, Skipped } from './questions.js';

/** Options of {@link replayAuditLog}. */
export interface ReplayOptions {
  /**
   * The policy as it is now, to compare with in place of the logged decisions. Use it if the server has
   * authorizers that you do not model, such as `Node`, or if the log holds deep reviews.
   */
  readonly baseline?: Authorizer | undefined;
}

/** A question that would be answered the other way. */
export type Flip = {
  change: 'granted' | 'revoked';
  /** The first request that asked it. */
  auditID: string;
  /** How often it was asked. */
  count: number;
  before: Decision;
  /** The question, and how the new policy answers it. */
  after: Evaluation;
};

/** What a changed policy would do to the requests of a log. */
export type Replay = { replayed: number; flips: Flip[] };

/**
 * Asks an authorizer every question in a log, and lists those that go from allowed to refused, or back.
 * Only the flips are kept, so `records` may be a generator over a log of any size.
 *
 * @example
 * const { flips } = unwrap(replayAuditLog(unwrap(parseAuditLog(log)), unwrap(createRbacAuthorizer(proposed))));
 */
export function replayAuditLog(
  records: Iterable<AuditRecord>,
  authorizer: Authorizer,
  { baseline }: ReplayOptions = {},
): Result<Replay, AuthzCode> {
  if (!isIterable(records)) return notRecords();
  const [flips, skipped] = [new Map<string, Flip>(), new Skipped()];
  let replayed = 0;
  for (const { auditID, about, cluster, attributes, decision, bypassedPolicy } of questionsOf(
    records,
    skipped,
  )) {
    if (bypassedPolicy && baseline === undefined) {
      skipped.add('it was allowed ahead of any policy');
      continue;
    }
    replayed++;
    const before = baseline ? traceDecision(baseline, attributes, { cluster }).decision : decision;
    const after = traceDecision(authorizer, attributes, { cluster });
    if ((before === 'Allowed') === (after.decision === 'Allowed')) continue;
    // Extras hold the ID of each token, which would make every session a question of its own.
    const key = JSON.stringify([
      about,
      cluster,
      before,
      attributes.user.name,
      { ...attributes, user: attributes.user.groups },
    ]);
    const change = before === 'Allowed' ? 'revoked' : 'granted';
    const flip = flips.get(key) ?? { change, auditID, count: 0, before, after: { ...after, about } };
    flip.count++;
    flips.set(key, flip);
  }
  return succeed({ replayed, flips: [...flips.values()] }, skipped.toDiagnostics());
}

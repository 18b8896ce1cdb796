import type { Result } from '@pureplane/core';
import {
  checkOptions,
  FLAG,
  isRecord,
  jsonEqual,
  remember,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import type { Eventually } from '../chain/steps.js';
import { type Explanation, explainDecision } from '../explain/explain.js';
import { VIRTUAL_STEP } from '../kcp/names.js';
import { combinedResource, type RequestAttributes, readAttributes } from '../model/attributes.js';
import type { Authorizer } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { qualify } from '../policy/resources.js';
import { waiverOf } from '../request/rbac-write.js';
import { Tally } from './logged.js';
import { type AuditRecord, type AuditRecords, type AuditRefusal, consume } from './record.js';
import { refusedAction } from './refusal.js';

/** Options of {@link explainAuditLog}. */
export interface ExplainAuditLogOptions {
  /** Keeps only what this user asked, or what was asked about them. */
  readonly user?: string | undefined;
  /** Keeps only the records whose outcome is `refused`. The summary still counts the unknown ones. */
  readonly refused?: boolean | undefined;
  /** Adds the near misses and the fix under this authorizer to each refusal. */
  readonly policy?: Authorizer | undefined;
  /** Called with each record that is kept, as it comes. */
  readonly onRecord?: ((record: ExplainedRecord) => void) | undefined;
}

/** A record, with what a policy says of the question that was refused. */
export type ExplainedRecord = AuditRecord & { explanation?: Explanation };

/** How the requests of a log ended. */
export type AuditSummary = Record<AuditRecord['outcome'], number> & {
  /** The refusals by user and cause, the most frequent first. `review` is an access review answered with no. */
  causes: { user: string; by: AuditRefusal['by'] | 'review'; action: string; count: number }[];
};

/** The question that a role could answer differently, if a record's refusal has one. */
function refusedQuestion({
  attributes,
  refusal,
  trace,
  written,
}: AuditRecord): RequestAttributes | undefined {
  const refused = trace.find(({ decision }) => decision !== 'Allowed');
  if (refused) return refused.decidedBy.includes(VIRTUAL_STEP) ? undefined : refused.attributes;
  if (refusal?.by !== 'escalation') return refusal && refusedAction(refusal.message, attributes.user);
  const [roleKind, roleName] = ['kind', 'name'].map((key) => valueAt(written, ['roleRef', key]));
  return typeof roleKind === 'string' && typeof roleName === 'string'
    ? waiverOf(attributes, { roleKind, roleName })
    : undefined;
}

/**
 * Sums up a log by outcome, user and cause, and hands each record that passes the filters to `onRecord`. An
 * asynchronous iterable gives a promise.
 *
 * @example
 * const onRecord = (record) => console.log(formatAuditRecord(record));
 * const { refused, causes } = unwrap(explainAuditLog(records, { refused: true, policy: rbac, onRecord }));
 */
export function explainAuditLog(
  records: Iterable<AuditRecord>,
  options?: ExplainAuditLogOptions,
): Result<AuditSummary, AuthzCode>;
export function explainAuditLog(
  records: AsyncIterable<AuditRecord>,
  options?: ExplainAuditLogOptions,
): Promise<Result<AuditSummary, AuthzCode>>;
export function explainAuditLog(
  records: AuditRecords,
  options: ExplainAuditLogOptions = {},
): Eventually<Result<AuditSummary, AuthzCode>> {
  checkOptions(options, { refused: FLAG });
  const { user, policy, onRecord } = options;
  const [counts, tally] = [{ allowed: 0, refused: 0, unknown: 0 }, new Tally()];
  const causes = new Map<string, AuditSummary['causes'][number]>();
  const take = (record: unknown): void => {
    if (!isAuditRecord(record)) return void tally.skip('it is not an audit record');
    const { attributes, impersonator, outcome, refusal, trace, cluster } = record;
    const names = [attributes.user.name, impersonator, ...trace.map((asked) => asked.attributes?.user.name)];
    if (user !== undefined && !names.includes(user)) return;
    counts[outcome]++;
    const question = outcome === 'refused' ? refusedQuestion(record) : undefined;
    if (outcome === 'refused') {
      const asked = refusal?.by === 'escalation' ? attributes : (question ?? attributes);
      const action = `${asked.verb} ${asked.resourceRequest ? qualify({ plural: combinedResource(asked), group: asked.apiGroup }) : asked.path}`;
      const cause = { user: asked.user.name, by: refusal?.by ?? ('review' as const), action };
      remember(causes, JSON.stringify(cause), () => ({ ...cause, count: 0 })).count++;
    } else if (options.refused) return;
    const explained = policy && question && explainDecision(policy, question, { cluster });
    onRecord?.(explained?.ok ? { ...record, explanation: explained.value } : record);
  };
  const finish = (): Result<AuditSummary, AuthzCode> =>
    succeed(
      { ...counts, causes: [...causes.values()].sort((a, b) => b.count - a.count) },
      tally.toDiagnostics(),
    );
  return consume(records, { take, finish });
}

/** Records may have been stored and read back, so what is used of them is checked. */
function isAuditRecord(record: unknown): record is AuditRecord {
  const isWhole = (attributes: unknown): boolean =>
    jsonEqual(readAttributes(attributes), attributes) && isRecord(attributes);
  if (!isRecord(record) || !Array.isArray(record.trace) || !isWhole(record.attributes)) return false;
  return (
    ['allowed', 'refused', 'unknown'].some((outcome) => outcome === record.outcome) &&
    (record.refusal === undefined || typeof valueAt(record, ['refusal', 'message']) === 'string') &&
    record.trace.every(
      (each) =>
        isRecord(each) &&
        Array.isArray(each.decidedBy) &&
        (each.attributes === undefined || isWhole(each.attributes)),
    )
  );
}

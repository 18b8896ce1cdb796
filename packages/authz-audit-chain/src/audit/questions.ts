import type { Diagnostic, Result } from '@pureplane/core';
import { isRecord } from '@pureplane/core/internal';
import { type RequestAttributes, readAttributes } from '../model/attributes.js';
import { type AuthzCode, invalid } from '../model/codes.js';
import { type Decision, isDecision } from '../model/verdict.js';

/** A question from a log, with the answer that it got. */
export interface LoggedQuestion {
  readonly auditID: string;
  readonly about: 'request' | 'review';
  readonly cluster: string;
  readonly attributes: RequestAttributes;
  readonly decision: Decision;
  /** Whether a privileged group or an open path allowed it, so that no policy was asked. */
  readonly bypassedPolicy: boolean;
}

/** Counts what is left out by cause, so that a long log gives a few warnings and not millions. */
export class Skipped {
  private readonly counts = new Map<string, number>();

  add(cause: string): void {
    this.counts.set(cause, (this.counts.get(cause) ?? 0) + 1);
  }

  toDiagnostics(): Diagnostic<AuthzCode>[] {
    return Array.from(this.counts, ([cause, count]) => ({
      code: 'request-skipped',
      severity: 'warning',
      path: [],
      message: `Left out, since ${cause}: ${count}.`,
    }));
  }
}

/** Whether records can be walked. */
export function isIterable(records: unknown): records is Iterable<unknown> {
  return typeof records === 'object' && records !== null && Symbol.iterator in records;
}

/** The failure for records that cannot. */
export function notRecords(): Result<never, AuthzCode> {
  return invalid('Expected a list of audit records.', 'Parse the log first.');
}

/** The questions in some records. They may have been stored and read back, so their shape is checked. */
export function* questionsOf(records: Iterable<unknown>, skipped: Skipped): Generator<LoggedQuestion> {
  for (const record of records) {
    if (!isRecord(record) || !Array.isArray(record.trace)) {
      skipped.add('it is not an audit record');
      continue;
    }
    if (record.trace.length === 0) skipped.add('the event holds no decision');
    const auditID = typeof record.auditID === 'string' ? record.auditID : '';
    for (const evaluation of record.trace) {
      const question = readQuestion(evaluation, auditID);
      if (question) yield question;
      else skipped.add('the question is not in the event, as with a review logged below the level Request');
    }
  }
}

function readQuestion(evaluation: unknown, auditID: string): LoggedQuestion | undefined {
  if (!isRecord(evaluation)) return undefined;
  const { about, cluster, decision, decidedBy } = evaluation;
  const attributes = readAttributes(evaluation.attributes);
  if (typeof attributes === 'string' || typeof cluster !== 'string' || !isDecision(decision))
    return undefined;
  const bypassedPolicy = Array.isArray(decidedBy) && decidedBy.includes('always-allow');
  return {
    auditID,
    about: about === 'review' ? about : 'request',
    cluster,
    attributes,
    decision,
    bypassedPolicy,
  };
}

import { quote } from '@pureplane/core/internal';
import { describeQuestion, describeRemedies, formatTrace, toLine } from '../explain/format.js';
import { NO_ATTRIBUTES } from '../model/attributes.js';
import type { AuditSummary, ExplainedRecord } from './explain.js';
import type { Flip } from './replay.js';

/**
 * Writes a record for a terminal: who sent what, each step that answered, and who refused in the end.
 *
 * @example
 * formatAuditRecord(record);
 * // request: may "ada" create rolebindings (rbac.authorization.k8s.io) in namespace "shop"? refused by escalation
 * // The server said: … is attempting to grant RBAC permissions not currently held: …
 */
export function formatAuditRecord(record: ExplainedRecord): string {
  const { attributes, outcome, refusal, trace, explanation, fieldSelector, labelSelector } = record;
  const isOverruled =
    refusal !== undefined && trace[0]?.decision !== 'NoOpinion' && trace[0]?.decision !== 'Denied';
  const asked = `request: ${describeQuestion(attributes)}?`;
  const drawn = isOverruled
    ? toLine(`${asked} refused by ${refusal.by}`)
    : formatTrace(trace) || toLine(`${asked} unknown, since no decision is logged`);
  const selectors = [fieldSelector, labelSelector].filter(Boolean).join(',');
  const notes = [
    ...(selectors ? [`Selector: ${selectors}`] : []),
    ...(isOverruled ? `The server said: ${refusal.message}`.split('\n', 20) : []),
    ...(outcome === 'unknown' && trace.length > 0 ? ['review: unknown, since its answer is not logged'] : []),
    ...(explanation?.decision === 'Allowed'
      ? ['The given policy allows this, so it differs from the one that the server had.']
      : []),
  ];
  return [drawn, ...notes.map(toLine), ...(explanation ? describeRemedies(explanation) : [])].join('\n');
}

/** Writes the counts of a summary, and a line for each user and cause. */
export function formatAuditSummary({ allowed, refused, unknown, causes }: AuditSummary): string {
  const lines = causes.map(({ user, by, action, count }) =>
    toLine(`${String(count).padStart(6)}  ${user || '(no user)'}  ${by}  ${action}`),
  );
  return [`Requests: ${allowed} allowed, ${refused} refused, ${unknown} unknown.`, ...lines].join('\n');
}

/** Writes a flip in one line, such as `revoked (3 times): may "ada" list pods in namespace "shop"?`. */
export function formatFlip({ change, cause, count, after }: Flip): string {
  const notes = [
    ...(count > 1 ? [`${count} times`] : []),
    ...(cause ? [cause] : after.about === 'review' ? ['review'] : []),
  ];
  const question =
    describeQuestion(after.attributes ?? NO_ATTRIBUTES) +
    (after.cluster && ` on cluster ${quote(after.cluster)}`);
  return toLine(`${change}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}: ${question}?`);
}

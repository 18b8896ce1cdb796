import { type Diagnostic, formatPath } from '@pureplane/core';
import type { AuthzCode } from '../model/codes.js';
import { REVIEW_GROUP } from '../model/names.js';
import { failureStatus, type Status } from '../model/status.js';
import { joinErrors, type Verdict } from '../model/verdict.js';

/** The answer to an access review. Neither `allowed` nor `denied` means that no authorizer had an opinion. */
export type AccessReviewStatus = {
  allowed: boolean;
  denied?: boolean;
  reason?: string;
  evaluationError?: string;
};

/** A verdict as the status of a review. */
export function reviewStatus(
  { decision, reason, error }: Verdict,
  selectorErrors: readonly string[],
): AccessReviewStatus {
  const status: AccessReviewStatus = { allowed: decision === 'Allowed' };
  const errors = error === undefined ? selectorErrors : [error, ...selectorErrors];
  if (decision === 'Denied') status.denied = true;
  if (reason !== '') status.reason = reason;
  if (errors.length > 0) status.evaluationError = errors.join('; ');
  return status;
}

/** What is wrong with a review, in one line. */
export function summarize(diagnostics: readonly Diagnostic[]): string {
  const lines = diagnostics.map(({ path, message }) =>
    path.length > 0 ? `${formatPath(path)}: ${message}` : message,
  );
  return joinErrors(lines) ?? '';
}

function causeOf(message: string): string {
  if (message.startsWith('Required')) return 'FieldValueRequired';
  return message.startsWith('Forbidden') ? 'FieldValueForbidden' : 'FieldValueInvalid';
}

/** The server's answer to a bad review: 400 if it cannot be decoded, and else 422 with a cause per field. */
export function rejectionOf(diagnostics: readonly Diagnostic<AuthzCode>[]): Status {
  const undecodable = diagnostics.filter(({ code }) => code !== 'review-invalid');
  if (undecodable.length > 0) return failureStatus(400, summarize(undecodable));
  const causes = diagnostics.map(({ path, message }) => ({
    reason: causeOf(message),
    message,
    field: formatPath(path),
  }));
  // The server names no kind and no object here.
  return failureStatus(422, `.${REVIEW_GROUP} "" is invalid: ${summarize(diagnostics)}`, {
    group: REVIEW_GROUP,
    causes,
  });
}

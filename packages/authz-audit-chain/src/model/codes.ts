import type { Diagnostic, InputCode, Result } from '@pureplane/core';
import { fail, hintMembers } from '@pureplane/core/internal';

/** The code of every diagnostic that this package reports. */
export type AuthzCode =
  | InputCode
  | 'aggregation-stale'
  | 'cluster-missing'
  | 'cluster-unknown'
  | 'defaults-missing'
  | 'encoding-invalid'
  | 'event-invalid'
  | 'export-missing'
  | 'field-unknown'
  | 'grants-narrower'
  | 'line-invalid'
  | 'log-inconclusive'
  | 'names-widened'
  | 'namespace-missing'
  | 'object-duplicate'
  | 'object-refused'
  | 'request-impossible'
  | 'request-skipped'
  | 'resource-unknown'
  | 'review-invalid'
  | 'review-malformed'
  | 'role-missing'
  | 'rule-unmatchable'
  | 'rules-abridged'
  | 'rules-overwritten'
  | 'url-invalid';

/** Where findings go: a list, or a capped one. */
export interface Findings {
  push(diagnostic: Diagnostic<AuthzCode>): unknown;
}

/** The failure for an argument of the wrong shape. */
export function invalid(message: string, remedy?: string): Result<never, 'input-invalid'> {
  return fail([{ code: 'input-invalid', severity: 'error', path: [], message, ...hintMembers(remedy) }]);
}

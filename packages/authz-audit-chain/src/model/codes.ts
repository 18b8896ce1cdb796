import type { Diagnostic, InputCode, Result } from '@pureplane/core';
import { fail, hintMembers } from '@pureplane/core/internal';

/** The code of every diagnostic that this package reports. */
export type AuthzCode =
  | InputCode
  | 'aggregation-stale'
  | 'cluster-missing'
  | 'encoding-invalid'
  | 'event-invalid'
  | 'export-missing'
  | 'line-invalid'
  | 'namespace-missing'
  | 'object-duplicate'
  | 'object-refused'
  | 'request-skipped'
  | 'review-invalid'
  | 'review-malformed'
  | 'role-missing'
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

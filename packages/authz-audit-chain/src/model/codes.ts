import type { InputCode } from '@pureplane/core';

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

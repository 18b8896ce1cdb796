import type { AuditRecord } from '@pureplane/authz-audit-chain';

/** Whether anything in a request was refused. A refused impersonation leaves no annotation. */
export function isRefused({ trace, responseCode }: AuditRecord): boolean {
  return trace.length === 0 ? responseCode === 403 : trace.some(({ decision }) => decision !== 'Allowed');
}

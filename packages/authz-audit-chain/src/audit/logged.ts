import type { Diagnostic, Severity } from '@pureplane/core';
import { type ClusterObject, type Hint, hintMembers, remember } from '@pureplane/core/internal';
import type { RequestAttributes } from '../model/attributes.js';
import type { AuthzCode } from '../model/codes.js';
import type { Evaluation } from '../model/trace.js';
import type { Decision } from '../model/verdict.js';
import type { ImpersonationMode } from '../request/impersonation.js';

/** Why a request needed a permission besides its own. */
export type FurtherCheck =
  'impersonation' | 'create' | 'escalation' | 'owner-reference' | 'signer' | 'generated-name';

/** A question from a log, with the answer that it got. */
export interface LoggedQuestion {
  readonly about: Evaluation['about'];
  readonly cause?: FurtherCheck;
  readonly attributes: RequestAttributes;
  readonly decision: Decision;
  readonly deepReview?: boolean;
  /** For `impersonation`: the ways in which it could be allowed. */
  readonly modes?: readonly ImpersonationMode[];
  /** For `escalation`: the role or the binding that the request of `attributes` wrote. */
  readonly object?: ClusterObject;
}

/** One request of a log, with all that the server asked about it. */
export interface LoggedRequest {
  readonly auditID: string;
  readonly cluster: string;
  readonly refusedBy: string;
  readonly hasSelector: boolean;
  /** The constrained verb that allowed its impersonation, or `impersonate`. */
  readonly impersonationVerb: string;
  readonly questions: readonly (LoggedQuestion & { readonly grantedBy?: 'masters' | 'unknown' | 'other' })[];
}

/** Counts findings by cause, so that a long log gives a few warnings and not millions. */
export class Tally {
  private readonly counts = new Map<string, { count: number; diagnostic: Diagnostic<AuthzCode> }>();

  add(code: AuthzCode, message: string, remedy?: Hint): void {
    const severity: Severity = code === 'names-widened' ? 'info' : 'warning';
    remember(this.counts, message, () => ({
      count: 0,
      diagnostic: { code, severity, path: [], message, ...hintMembers(remedy) },
    })).count++;
  }

  skip(cause: string, remedy?: Hint): void {
    this.add('request-skipped', `Left out, since ${cause}`, remedy);
  }

  doubt(cause: string, remedy?: Hint): void {
    this.add('log-inconclusive', cause, remedy);
  }

  toDiagnostics(): Diagnostic<AuthzCode>[] {
    return Array.from(this.counts.values(), ({ count, diagnostic }) => ({
      ...diagnostic,
      message: `${diagnostic.message}: ${count}.`,
    }));
  }
}

import type { Diagnostic } from '@pureplane/core';
import { limitExceeded } from '@pureplane/core/internal';
import type { AuthzCode } from './codes.js';
import type { AuthzLimits } from './limits.js';

/** Whether a list is past `maxDiagnostics`, so that {@link truncate} would drop whatever is added. */
export function isFull(diagnostics: readonly Diagnostic[], limits: AuthzLimits): boolean {
  return diagnostics.length > limits.maxDiagnostics;
}

/** The first `maxDiagnostics` of a list, and one in place of the rest that is an error if any of them is. */
export function truncate(diagnostics: Diagnostic<AuthzCode>[], limits: AuthzLimits): Diagnostic<AuthzCode>[] {
  if (!isFull(diagnostics, limits)) return diagnostics;
  const hidesError = diagnostics.slice(limits.maxDiagnostics).some(({ severity }) => severity === 'error');
  const rest = limitExceeded('The number of diagnostics', 'maxDiagnostics', limits);
  return [
    ...diagnostics.slice(0, limits.maxDiagnostics),
    { ...rest, severity: hidesError ? 'error' : 'warning' },
  ];
}

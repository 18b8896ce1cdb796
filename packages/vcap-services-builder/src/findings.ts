import type { Diagnostic, FieldPath, Result } from '@pureplane/core';
import { capDiagnostics } from '@pureplane/core/internal';
import type { VcapLimits } from './limits.js';

/** Appends findings about a part of the input, with the way to that part before their paths. */
export function addUnder<Code extends string>(
  diagnostics: Diagnostic<Code>[],
  path: Readonly<FieldPath>,
  found: readonly Diagnostic<Code>[],
): void {
  for (const diagnostic of found) diagnostics.push({ ...diagnostic, path: [...path, ...diagnostic.path] });
}

/** A result with no more diagnostics than the limits allow. */
export function capResult<T, Code extends string>(
  result: Result<T, Code>,
  limits: VcapLimits,
): Result<T, Code> {
  return { ...result, diagnostics: capDiagnostics(result.diagnostics, limits) };
}

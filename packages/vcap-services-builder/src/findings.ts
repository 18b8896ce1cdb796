import type { Diagnostic, FieldPath, Result } from '@pureplane/core';
import type { VcapLimits } from './limits.js';

/** Appends findings about a part of the input, with the way to that part before their paths. */
export function addUnder<Code extends string>(
  diagnostics: Diagnostic<Code>[],
  path: Readonly<FieldPath>,
  found: readonly Diagnostic<Code>[],
): void {
  for (const diagnostic of found) diagnostics.push({ ...diagnostic, path: [...path, ...diagnostic.path] });
}

/**
 * The first `count` findings of each code and severity, and at least one, so that a flood of one kind hides
 * no other. The last of a kind says if more were left out.
 */
export function firstFindings<Finding extends { code: string; severity?: string; message: string }>(
  findings: Finding[],
  { maxDiagnostics }: VcapLimits,
  count = maxDiagnostics,
): Finding[] {
  if (findings.length <= count) return findings;
  const note = ` More of this kind are left out, past the limit maxDiagnostics (${maxDiagnostics}).`;
  const kept: Finding[] = [];
  const kinds = new Map<string, { seen: number; lastIndex: number }>();
  const most = Math.max(1, Math.floor(count));
  for (const finding of findings) {
    const key = `${finding.severity} ${finding.code}`;
    const kind = kinds.get(key) ?? { seen: 0, lastIndex: 0 };
    kinds.set(key, kind);
    if (++kind.seen <= most) kind.lastIndex = kept.push(finding) - 1;
  }
  for (const { seen, lastIndex } of kinds.values()) {
    const last = kept[lastIndex];
    if (last && seen > most) kept[lastIndex] = { ...last, message: last.message + note };
  }
  return kept;
}

/** A result with no more diagnostics than the limits allow. */
export function withFirstFindings<T, Code extends string>(
  result: Result<T, Code>,
  limits: VcapLimits,
): Result<T, Code> {
  return { ...result, diagnostics: firstFindings(result.diagnostics, limits) };
}

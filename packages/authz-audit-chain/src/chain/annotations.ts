import { remember, setOwn } from '@pureplane/core/internal';
import type { AnnotationKeys } from '../model/authorizer.js';
import type { Evaluation, TraceStep } from '../model/trace.js';

/** The prefixes of the annotations of a request, and of the question inside its access review. */
export interface AuditDomains {
  readonly request: string;
  readonly review: string;
}

/** kcp's domains, which are the default. */
export const KCP_AUDIT_DOMAINS: AuditDomains = /* @__PURE__ */ Object.freeze({
  request: 'request.auth.kcp.io',
  review: 'sar.auth.kcp.io',
});

export const DECISION_ANNOTATION = 'authorization.k8s.io/decision';
export const REASON_ANNOTATION = 'authorization.k8s.io/reason';

/** Chains have few keys. The bound is for a caller who makes up a domain for each request. */
const MAX_REMEMBERED = 256;

function keysOf(known: AnnotationKeys, domain: string, step: string): readonly [string, string] {
  if (known.size > MAX_REMEMBERED) known.clear();
  const pairs = remember(known, domain, () => new Map());
  if (pairs.size > MAX_REMEMBERED) pairs.clear();
  return remember(pairs, step, () => [`${domain}/${step}-decision`, `${domain}/${step}-reason`]);
}

/** {@link buildAnnotations} with the keys that an authorizer has used before. */
export function annotateTrace(
  trace: readonly Evaluation[],
  existing: Readonly<Record<string, string>>,
  known: AnnotationKeys = new Map(),
): Record<string, string> {
  const written = new Map(Object.entries(existing));
  // Innermost first, as the steps return.
  const annotate = (steps: readonly TraceStep[], domain: string): void => {
    for (const { key, decision, reason, error, audited, steps: inner } of steps) {
      annotate(inner, domain);
      if (!audited) continue;
      const [decisionKey, reasonKey] = keysOf(known, domain, key);
      if (!written.has(decisionKey)) written.set(decisionKey, decision);
      if (!written.has(reasonKey)) {
        written.set(reasonKey, error === undefined ? reason : `reason: ${reason}, error: ${error}`);
      }
    }
  };
  for (const { domain, steps } of trace) if (domain) annotate(steps, domain);
  const annotations: Record<string, string> = {};
  for (const key of [...written.keys()].sort()) setOwn(annotations, key, written.get(key) ?? '');
  return annotations;
}

/**
 * The audit annotations of a trace, sorted by key as in a log. The first write to a key wins, so those in
 * `existing` stay. An evaluation without a domain writes none.
 *
 * @example
 * buildAnnotations([traceDecision(chain, attributes, { domain: 'request.example.com' })]);
 * // { 'request.example.com/01-freeze-decision': 'Denied', 'request.example.com/01-freeze-reason': 'frozen' }
 */
export function buildAnnotations(
  trace: readonly Evaluation[],
  existing: Readonly<Record<string, string>> = {},
): Record<string, string> {
  return annotateTrace(trace, existing);
}

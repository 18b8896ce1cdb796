import { remember, setOwn } from '@pureplane/core/internal';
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

type KeyPair = readonly [decision: string, reason: string];

// A freshly joined string must be flattened and hashed before it can be a property key, which costs more
// than the decision. Chains have few keys, so they are remembered; the bound is for those that do not.
const MAX_REMEMBERED = 256;
const remembered = /* @__PURE__ */ new Map<string, Map<string, KeyPair>>();

function keysOf(domain: string, step: string): KeyPair {
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  const pairs = remember(remembered, domain, () => new Map());
  if (pairs.size > MAX_REMEMBERED) pairs.clear();
  return remember(pairs, step, () => [`${domain}/${step}-decision`, `${domain}/${step}-reason`]);
}

/** Innermost first, as the steps return. */
function annotate(steps: readonly TraceStep[], domain: string, written: Map<string, string>): void {
  for (const { key, decision, reason, error, audited, steps: inner } of steps) {
    annotate(inner, domain, written);
    if (!audited) continue;
    const [decisionKey, reasonKey] = keysOf(domain, key);
    if (!written.has(decisionKey)) written.set(decisionKey, decision);
    if (!written.has(reasonKey)) {
      written.set(reasonKey, error === undefined ? reason : `reason: ${reason}, error: ${error}`);
    }
  }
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
  const written = new Map(Object.entries(existing));
  for (const { domain, steps } of trace) if (domain) annotate(steps, domain, written);
  const annotations: Record<string, string> = {};
  for (const key of [...written.keys()].sort()) setOwn(annotations, key, written.get(key) ?? '');
  return annotations;
}

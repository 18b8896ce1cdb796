import { append, compareUtf8 } from '@pureplane/core/internal';
import { DELEGATING } from '../chain/steps.js';
import { closeStep, openStep, type TraceStep } from '../model/trace.js';
import { isDecision, type Verdict, verdictOf } from '../model/verdict.js';

const WITH_ERROR = { start: 'reason: ', middle: ', error: ' };

/** kcp's three last steps sort in another order than they run. */
const RUN_ORDER = ['05-bootstrap', '05-local', '05-global'];

function splitReason(text: string): Omit<Verdict, 'decision'> {
  const cut = text.startsWith(WITH_ERROR.start) ? text.indexOf(WITH_ERROR.middle) : -1;
  if (cut < 0) return { reason: text };
  return {
    reason: text.slice(WITH_ERROR.start.length, cut),
    error: text.slice(cut + WITH_ERROR.middle.length),
  };
}

/** The steps that wrote annotations in a domain, not yet nested. Other keys are ignored. */
export function readSteps(annotations: Readonly<Record<string, string>>, domain: string): TraceStep[] {
  const steps: TraceStep[] = [];
  for (const name of Object.keys(annotations)) {
    const decision = annotations[name];
    if (!name.startsWith(`${domain}/`) || !name.endsWith('-decision') || !isDecision(decision)) continue;
    const key = name.slice(domain.length + 1, -'-decision'.length);
    const { reason, error } = splitReason(annotations[`${domain}/${key}-reason`] ?? '');
    steps.push(closeStep(openStep(key, true), verdictOf(decision, reason, error)));
  }
  return steps;
}

/** Among steps of one number, the one that did not abstain ended the union, and so ran last. */
function compareSiblings(a: TraceStep, b: TraceStep): number {
  return (
    Number(a.decision !== 'NoOpinion') - Number(b.decision !== 'NoOpinion') ||
    RUN_ORDER.indexOf(a.key) - RUN_ORDER.indexOf(b.key) ||
    compareUtf8(a.key, b.key)
  );
}

/** Rebuilds the chain: each number was asked by the one before it. Steps without a number stand beside it. */
export function nestSteps(steps: readonly TraceStep[]): TraceStep[] {
  const levels = new Map<number, TraceStep[]>();
  const unnumbered: TraceStep[] = [];
  for (const step of steps) {
    if (step.reason.startsWith(DELEGATING)) step.verdict = 'Delegated';
    const number = /^\d+(?=-)/.exec(step.key);
    if (number) append(levels, Number(number[0]), step);
    else unnumbered.push(step);
  }
  let inner: TraceStep[] = [];
  for (const [, level] of [...levels].sort(([a], [b]) => b - a)) {
    const asker = level.sort(compareSiblings).at(-1);
    if (asker && inner.length > 0) {
      asker.verdict = 'Delegated';
      asker.steps = inner;
    }
    inner = level;
  }
  return [...inner, ...unnumbered].sort(compareSiblings);
}

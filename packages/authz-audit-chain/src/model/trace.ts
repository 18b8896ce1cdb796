import type { RequestAttributes } from './attributes.js';
import type { Decision, Verdict } from './verdict.js';

/** What one step did. It is for operators: it names bindings, groups and other workspaces. */
export type TraceStep = {
  /** Such as `02-content`. */
  key: string;
  /** The step's own verdict. `Delegated` means that it passed the question on. */
  verdict: Decision | 'Delegated';
  /** What the step returned, and what its annotation says. After delegating, that is the outcome further down. */
  decision: Decision;
  reason: string;
  error?: string;
  /** What the reason leaves out, such as the binding that gave access to the workspace. */
  detail?: string;
  /** Whether the step writes audit annotations. */
  audited: boolean;
  /** The steps that it asked, in order. */
  steps: TraceStep[];
};

/** One question put to an authorizer, and how it was answered. Only `decision` and `reason` are for the caller. */
export type Evaluation = Verdict & {
  /** `request` is the HTTP request, `review` the question in its access review, and `admission` one on its body. */
  about: 'request' | 'review' | 'impersonation' | 'admission';
  /** The prefix of its audit annotations. Without one it leaves none. */
  domain?: string;
  /** The logical cluster, or `''`. */
  cluster: string;
  /** Absent if they could not be read, or if an audit event does not hold them. */
  attributes?: RequestAttributes;
  /** The keys of the steps that settled it: one, or all that abstained. */
  decidedBy: string[];
  steps: TraceStep[];
};

/** A step that has not answered yet. */
export function openStep(key: string, audited: boolean): TraceStep {
  return { key, verdict: 'NoOpinion', decision: 'NoOpinion', reason: '', audited, steps: [] };
}

/** Records a step's answer. */
export function closeStep(step: TraceStep, { decision, reason, error }: Verdict): TraceStep {
  if (step.verdict !== 'Delegated') step.verdict = decision;
  step.decision = decision;
  step.reason = reason;
  if (error !== undefined) step.error = error;
  return step;
}

/** The steps that settled a question. Those that delegated only echo them. */
export function decidingSteps(steps: readonly TraceStep[]): TraceStep[] {
  const last = steps.at(-1);
  if (last === undefined) return [];
  if (last.decision !== 'NoOpinion') return behind(last);
  // An always-allow step that abstains in silence is not why a request was refused.
  if (steps.length === 1) return behind(last);
  const spoke = steps.filter((step) => step.audited || step.reason !== '' || step.error !== undefined);
  return spoke.length > 0 ? spoke.flatMap(behind) : behind(last);
}

function behind(step: TraceStep): TraceStep[] {
  return step.verdict === 'Delegated' && step.steps.length > 0 ? decidingSteps(step.steps) : [step];
}

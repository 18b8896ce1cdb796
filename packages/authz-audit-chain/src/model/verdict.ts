/** `Denied` ends a union; `NoOpinion` lets the next member speak. Only `Allowed` lets a request proceed. */
export type Decision = 'Allowed' | 'Denied' | 'NoOpinion';

/** An authorizer's answer. The parts are independent: an error can come with any decision. */
export type Verdict = { decision: Decision; reason: string; error?: string };

/** Whether a value is one of the three decisions. */
export function isDecision(value: unknown): value is Decision {
  return value === 'Allowed' || value === 'Denied' || value === 'NoOpinion';
}

/** A verdict that has an `error` member only if there is an error. */
export function verdictOf(decision: Decision, reason: string, error?: string): Verdict {
  return error === undefined ? { decision, reason } : { decision, reason, error };
}

/** The answer to attributes that cannot be read. */
export function invalidInput(problem: string): Verdict {
  return verdictOf('NoOpinion', '', `invalid input: ${problem}`);
}

/** Several messages as Kubernetes joins errors: equal ones collapse, and several stand in brackets. */
export function joinErrors(messages: readonly string[]): string | undefined {
  const distinct = messages.length > 1 ? [...new Set(messages)] : messages;
  return distinct.length > 1 ? `[${distinct.join(', ')}]` : distinct[0];
}

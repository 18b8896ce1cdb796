import { isRecord } from '@pureplane/core/internal';
import { type RequestAttributes, readAttributes } from '../model/attributes.js';
import type { AsyncAuthorizer, AuthorizationContext } from '../model/authorizer.js';
import { invalidInput, isDecision, type Verdict, verdictOf } from '../model/verdict.js';
import type { Check, Eventually, Ruling, Step } from './steps.js';

/**
 * The verdict of a step that broke. It denies: were it to abstain, a later member of a union could allow
 * what the step was there to stop.
 */
export function brokenStep(cause: unknown): Verdict {
  const text = cause instanceof Error ? cause.message : cause;
  return verdictOf('Denied', '', typeof text === 'string' && text !== '' ? text : 'the step failed');
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return isRecord(value) && typeof value.then === 'function';
}

/** Runs a user's code, so that a throw, a rejection or an unreadable answer becomes a verdict. */
export function attempt<T>(call: () => unknown, read: (answer: unknown) => T): Eventually<T | Verdict> {
  try {
    const answer = call();
    return isThenable(answer) ? Promise.resolve(answer).then(read).catch(brokenStep) : read(answer);
  } catch (cause) {
    return brokenStep(cause);
  }
}

function readVerdict(answer: unknown): Verdict {
  if (!isRecord(answer) || !isDecision(answer.decision)) return brokenStep('the step returned no decision');
  const { decision, reason, error } = answer;
  const text = typeof reason === 'string' ? reason : '';
  return verdictOf(decision, text, error ? brokenStep(error).error : undefined);
}

function readRuling(answer: unknown): Ruling<RequestAttributes> {
  if (!isRecord(answer)) return readVerdict(answer);
  const detail = typeof answer.detail === 'string' ? answer.detail : undefined;
  if (typeof answer.delegate !== 'string' || answer.decision !== undefined) {
    return { ...readVerdict(answer), detail };
  }
  const delegation = { delegate: answer.delegate, detail };
  if (answer.attributes === undefined) return delegation;
  const attributes = readAttributes(answer.attributes);
  return typeof attributes === 'string' ? brokenStep(attributes) : { ...delegation, attributes };
}

/** A user's authorizer as a step that always gives a verdict. */
export function guardAuthorizer(authorizer: AsyncAuthorizer): Step<RequestAttributes> {
  return (attributes, context) => attempt(() => authorizer.authorize(attributes, context), readVerdict);
}

/** A user's check as one that always gives a ruling. */
export function guardCheck(
  check: (attributes: RequestAttributes, context: AuthorizationContext) => unknown,
): Check<RequestAttributes> {
  return (attributes, context) => attempt(() => check(attributes, context), readRuling);
}

/** A step as an `authorize` function, which takes anything. */
export function authorizeWith<Answer>(
  step: (attributes: RequestAttributes, context: AuthorizationContext) => Answer,
): (attributes: unknown, context?: AuthorizationContext) => Answer | Verdict {
  return (input, context) => {
    const attributes = readAttributes(input);
    return typeof attributes === 'string' ? invalidInput(attributes) : step(attributes, context ?? {});
  };
}

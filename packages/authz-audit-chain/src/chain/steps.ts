import type { AuthorizationContext } from '../model/authorizer.js';
import { closeStep, openStep } from '../model/trace.js';
import { joinErrors, type Verdict, verdictOf } from '../model/verdict.js';

/** A value now, or later. A chain stays synchronous until one of its steps returns a promise. */
export type Eventually<T> = T | Promise<T>;

/** A trusted link of a chain. It is generic so that kcp's steps can share what they work out about a user. */
export type Step<Question> = (question: Question, context: AuthorizationContext) => Eventually<Verdict>;

/** A gate's way of saying "I have no objection: ask the next step". */
export interface Delegation<Question> {
  /** Why. The gate's reason becomes `delegating due to` and this text. */
  delegate: string;
  /** What the next step is asked instead, such as the same action for another user. */
  attributes?: Question;
}

/** What a gate rules: its own verdict, or a delegation. `detail` goes to the trace and nowhere else. */
export type Ruling<Question> = (Verdict | Delegation<Question>) & { detail?: string | undefined };

/** A {@link Ruling} of our own gates. `keepReason` returns the next step's reason, as kcp 0.11 does in one place. */
export type OwnRuling<Question> = Ruling<Question> & { keepReason?: boolean };

/** The test that a gate makes. */
export type Check<Question> = (
  question: Question,
  context: AuthorizationContext,
) => Eventually<OwnRuling<Question>>;

export const DELEGATING = 'delegating due to ';

/** Goes on with a value as soon as it is there. */
export function andThen<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Asks the members in order until one allows or denies. */
export function unionStep<Question>(members: readonly Step<Question>[]): Step<Question> {
  const resume = (
    question: Question,
    context: AuthorizationContext,
    heard: Verdict[],
  ): Eventually<Verdict> => {
    for (let member = members[heard.length]; member; member = members[heard.length]) {
      const answer = member(question, context);
      if (answer instanceof Promise) {
        return answer.then((verdict) =>
          verdict.decision === 'NoOpinion' ? resume(question, context, [...heard, verdict]) : verdict,
        );
      }
      if (answer.decision !== 'NoOpinion') return answer;
      heard.push(answer);
    }
    return joinAbstentions(heard);
  };
  return (question, context) => resume(question, context, []);
}

function joinAbstentions(verdicts: readonly Verdict[]): Verdict {
  let reasons = '';
  const errors: string[] = [];
  for (const { reason, error } of verdicts) {
    if (reason !== '') reasons = reasons === '' ? reason : `${reasons}\n${reason}`;
    if (error !== undefined) errors.push(error);
  }
  return verdictOf('NoOpinion', reasons, joinErrors(errors));
}

/** Answers by `check`, or passes the question to `next`. */
export function gateStep<Question>(check: Check<Question>, next: Step<Question>): Step<Question> {
  return (question, context) =>
    andThen(check(question, context), (ruling) => {
      const { recorder } = context;
      if (recorder && ruling.detail !== undefined) recorder.detail = ruling.detail;
      if (!('delegate' in ruling)) return verdictOf(ruling.decision, ruling.reason, ruling.error);
      if (recorder) recorder.verdict = 'Delegated';
      const answer = next(ruling.attributes ?? question, context);
      if (ruling.keepReason) return answer;
      return andThen(answer, ({ decision, error }) =>
        verdictOf(decision, DELEGATING + ruling.delegate, error),
      );
    });
}

/** Records a step in the trace, if one is being taken. Annotations are later derived from the audited ones. */
export function tracedStep<Question>(key: string, audited: boolean, inner: Step<Question>): Step<Question> {
  return (question, context) => {
    if (context.recorder === undefined) return inner(question, context);
    const recorder = openStep(key, audited);
    context.recorder.steps.push(recorder);
    const { cluster, deepReview, apiExport, asked } = context;
    return andThen(inner(question, { cluster, deepReview, apiExport, recorder, asked }), (verdict) => {
      closeStep(recorder, verdict);
      return verdict;
    });
  };
}

/** Replaces the reason, and nothing else. */
export function rewordedStep<Question>(
  reword: (verdict: Verdict) => string,
  inner: Step<Question>,
): Step<Question> {
  const apply = (verdict: Verdict): Verdict => verdictOf(verdict.decision, reword(verdict), verdict.error);
  return (question, context) => andThen(inner(question, context), apply);
}

/** The reason that tells a caller nothing but the outcome. */
export function anonymousReason({ decision }: Verdict): string {
  return decision === 'Allowed' ? 'access granted' : 'access denied';
}

/** Refuses a key that would change the domain of its annotations. */
export function assertKey(key: string): void {
  if (key === '' || key.includes('/')) {
    throw new TypeError(`A step's key must not be empty or hold a "/": ${JSON.stringify(key)}.`);
  }
}

/** The key of the step at a position, counted from 0. */
export function numberedKey(position: number, name: string): string {
  return `${String(position + 1).padStart(2, '0')}-${name}`;
}

/** Gates in a row, then a union whose members share the last number; each audited and anonymized. */
export function numberedSteps<Question>(
  gates: readonly (readonly [name: string, check: Check<Question>])[],
  members: readonly (readonly [name: string, step: Step<Question>])[],
): Step<Question> {
  const decorate = (position: number, name: string, step: Step<Question>): Step<Question> => {
    assertKey(name);
    const key = numberedKey(position, name);
    // The caller reads the first gate's reason, and should not learn the names of steps from it.
    const prefix = position === 0 && gates.length > 0 ? '' : `${key}: `;
    return rewordedStep((verdict) => prefix + anonymousReason(verdict), tracedStep(key, true, step));
  };
  return gates.reduceRight(
    (next, [name, check], position) => decorate(position, name, gateStep(check, next)),
    unionStep(members.map(([name, step]) => decorate(gates.length, name, step))),
  );
}

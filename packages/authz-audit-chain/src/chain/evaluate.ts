import { checkOptions } from '@pureplane/core/internal';
import { type Attributes, type RequestAttributes, readAttributes } from '../model/attributes.js';
import {
  type AsyncAuthorizer,
  type AuthorizationOptions,
  type Authorizer,
  WHERE_OPTIONS,
} from '../model/authorizer.js';
import { decidingSteps, type Evaluation, openStep, type TraceStep } from '../model/trace.js';
import { invalidInput, type Verdict } from '../model/verdict.js';
import { brokenStep, guardAuthorizer } from './guard.js';
import type { Eventually } from './steps.js';

/** Options of {@link traceDecision}. */
export interface TraceDecisionOptions extends AuthorizationOptions {
  /** The prefix under which `buildAnnotations` writes this evaluation's steps. */
  readonly domain?: string | undefined;
}

/** A question for an authorizer. */
export interface Ask extends TraceDecisionOptions {
  readonly about: Evaluation['about'];
  readonly attributes: RequestAttributes;
}

/** Work that asks questions and is handed the answers, so that it is written once for both kinds of authorizer. */
export type Flow<T> = Generator<Ask, T, Evaluation>;

function start(authorizer: AsyncAuthorizer, ask: Ask, recorder: TraceStep): Eventually<Verdict> {
  const { attributes, cluster, deepReview, apiExport } = ask;
  return guardAuthorizer(authorizer)(attributes, { cluster, deepReview, apiExport, recorder });
}

function finish(ask: Ask, { decision, reason, error }: Verdict, steps: TraceStep[]): Evaluation {
  const { about, attributes, cluster = '', domain } = ask;
  const decidedBy = decidingSteps(steps).map(({ key }) => key);
  const evaluation: Evaluation = { about, cluster, attributes, decision, reason, decidedBy, steps };
  if (error !== undefined) evaluation.error = error;
  if (domain) evaluation.domain = domain;
  return evaluation;
}

/** Runs a flow to its end. An authorizer that answers later counts as a broken one. */
export function runFlow<T>(authorizer: AsyncAuthorizer, flow: Flow<T>): T {
  let state = flow.next();
  while (!state.done) {
    const root = openStep('', false);
    const answer = start(authorizer, state.value, root);
    state = flow.next(
      answer instanceof Promise
        ? finish(state.value, brokenStep('a step is asynchronous: call the function that ends in Async'), [])
        : finish(state.value, answer, root.steps),
    );
  }
  return state.value;
}

/** Runs a flow to its end, waiting for each answer. */
export async function runFlowAsync<T>(authorizer: AsyncAuthorizer, flow: Flow<T>): Promise<T> {
  let state = flow.next();
  while (!state.done) {
    const root = openStep('', false);
    state = flow.next(finish(state.value, await start(authorizer, state.value, root), root.steps));
  }
  return state.value;
}

function* decisionFlow(input: Attributes, options: TraceDecisionOptions): Flow<Evaluation> {
  checkOptions(options, WHERE_OPTIONS);
  const attributes = readAttributes(input);
  if (typeof attributes !== 'string') return yield { ...options, about: 'request', attributes };
  return {
    about: 'request',
    cluster: options.cluster ?? '',
    ...invalidInput(attributes),
    decidedBy: [],
    steps: [],
  };
}

/**
 * Decides as `authorize` does, and adds what each step said.
 *
 * @example
 * traceDecision(kcp, { user, verb: 'list', resource: 'pods' }, { cluster: 'team' }).decidedBy; // ['02-content']
 */
export function traceDecision(
  authorizer: Authorizer,
  attributes: Attributes,
  options: TraceDecisionOptions = {},
): Evaluation {
  return runFlow(authorizer, decisionFlow(attributes, options));
}

/** {@link traceDecision} for a chain with an asynchronous step. */
export function traceDecisionAsync(
  authorizer: AsyncAuthorizer,
  attributes: Attributes,
  options: TraceDecisionOptions = {},
): Promise<Evaluation> {
  return runFlowAsync(authorizer, decisionFlow(attributes, options));
}

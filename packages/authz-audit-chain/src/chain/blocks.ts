import type { RequestAttributes } from '../model/attributes.js';
import {
  type AsyncAuthorizer,
  type AuthorizationContext,
  type Authorizer,
  FRONTEND,
  frontendOf,
} from '../model/authorizer.js';
import { INSPECTORS, type Inspectable, inspectorsOf } from '../policy/inspector.js';
import { authorizeWith, guardAuthorizer, guardCheck } from './guard.js';
import {
  anonymousReason,
  assertKey,
  gateStep,
  numberedSteps,
  type Ruling,
  rewordedStep,
  type Step,
  tracedStep,
  unionStep,
} from './steps.js';

/** What a gate rules: `{ decision, reason }` to answer, or `{ delegate: why }` to ask the next step. */
export type GateRuling = Ruling<RequestAttributes>;

/** The test that a gate makes. */
export type GateCheck = (attributes: RequestAttributes, context: AuthorizationContext) => GateRuling;

/** A {@link GateCheck} that may answer later. */
export type AsyncGateCheck = (
  attributes: RequestAttributes,
  context: AuthorizationContext,
) => GateRuling | Promise<GateRuling>;

/** The steps of {@link createChain}, each with its name, in the order in which they run. */
export interface ChainOptions<Check = GateCheck, Member = Authorizer> {
  /** Each refuses, allows, or delegates to the next. */
  readonly gates?: readonly (readonly [name: string, check: Check])[] | undefined;
  /** A union, asked when every gate has delegated. Its members share one number. */
  readonly authorizers: readonly (readonly [name: string, authorizer: Member])[];
}

/** A chain can be explained by the policies in it, and around kcp's authorizer it still routes as kcp does. */
function publish(step: Step<RequestAttributes>, parts: readonly AsyncAuthorizer[]): Inspectable {
  const frontend = parts.map(frontendOf).find(Boolean);
  return {
    authorize: authorizeWith(step),
    [INSPECTORS]: [...new Set(parts.flatMap(inspectorsOf))],
    ...(frontend && { [FRONTEND]: frontend }),
  };
}

/**
 * Asks the members in order, and answers as the first that allows or denies. If all abstain, their reasons
 * and errors are joined. A member that throws denies.
 *
 * @example
 * const authorizer = union(alwaysAllowGroups(), rbac);
 */
export function union(...members: Authorizer[]): Authorizer;
export function union(...members: AsyncAuthorizer[]): AsyncAuthorizer;
export function union(...members: AsyncAuthorizer[]): AsyncAuthorizer {
  return publish(unionStep(members.map(guardAuthorizer)), members);
}

/**
 * A step that answers by itself or delegates to `next`. When it delegates, the decision is `next`'s and the
 * reason its own.
 *
 * @example
 * gate(({ verb }) => (verb === 'get' ? { delegate: 'a read' } : { decision: 'Denied', reason: 'frozen' }), rbac);
 */
export function gate(check: GateCheck, next: Authorizer): Authorizer;
export function gate(check: AsyncGateCheck, next: AsyncAuthorizer): AsyncAuthorizer;
export function gate(check: AsyncGateCheck, next: AsyncAuthorizer): AsyncAuthorizer {
  return publish(gateStep(guardCheck(check), guardAuthorizer(next)), [next]);
}

/**
 * Records an authorizer's answer under `key`, in the trace and so in the audit annotations.
 *
 * @throws A `TypeError` if the key is empty or holds a `/`.
 * @example
 * withAnonymization(withAudit('01-rbac', rbac)); // The log has the real reason, and the caller has not.
 */
export function withAudit(key: string, authorizer: Authorizer): Authorizer;
export function withAudit(key: string, authorizer: AsyncAuthorizer): AsyncAuthorizer;
export function withAudit(key: string, authorizer: AsyncAuthorizer): AsyncAuthorizer {
  assertKey(key);
  return publish(tracedStep(key, true, guardAuthorizer(authorizer)), [authorizer]);
}

/** Replaces the reason with `access granted` or `access denied`. The text of an error is not hidden. */
export function withAnonymization(authorizer: Authorizer): Authorizer;
export function withAnonymization(authorizer: AsyncAuthorizer): AsyncAuthorizer;
export function withAnonymization(authorizer: AsyncAuthorizer): AsyncAuthorizer {
  return publish(rewordedStep(anonymousReason, guardAuthorizer(authorizer)), [authorizer]);
}

/**
 * Puts `<key>: ` before the reason.
 *
 * @throws A `TypeError` if the key is empty or holds a `/`.
 */
export function withReasonPrefix(key: string, authorizer: Authorizer): Authorizer;
export function withReasonPrefix(key: string, authorizer: AsyncAuthorizer): AsyncAuthorizer;
export function withReasonPrefix(key: string, authorizer: AsyncAuthorizer): AsyncAuthorizer {
  assertKey(key);
  const step = rewordedStep(({ reason }) => `${key}: ${reason}`, guardAuthorizer(authorizer));
  return publish(step, [authorizer]);
}

/**
 * Builds a chain as kcp builds its own: the steps are numbered in order, audited, and anonymized.
 *
 * @throws A `TypeError` if a name is empty or holds a `/`.
 * @example
 * createChain({ gates: [['freeze', checkFreeze]], authorizers: [['rbac', rbac]] }); // 01-freeze, 02-rbac
 */
export function createChain(options: ChainOptions): Authorizer;
export function createChain(options: ChainOptions<AsyncGateCheck, AsyncAuthorizer>): AsyncAuthorizer;
export function createChain({
  gates = [],
  authorizers,
}: ChainOptions<AsyncGateCheck, AsyncAuthorizer>): AsyncAuthorizer {
  const step = numberedSteps(
    gates.map(([name, check]) => [name, guardCheck(check)]),
    authorizers.map(([name, authorizer]) => [name, guardAuthorizer(authorizer)]),
  );
  return publish(
    step,
    authorizers.map(([, authorizer]) => authorizer),
  );
}

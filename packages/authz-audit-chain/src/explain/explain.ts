import type { NewObject, Result } from '@pureplane/core';
import { createReporter, succeed } from '@pureplane/core/internal';
import { type Attributes, combinedResource, type RequestAttributes } from '../model/attributes.js';
import { type Authorizer, frontendOf } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import { decidingSteps, type Evaluation } from '../model/trace.js';
import { type Inspection, inspectorsOf, type Requirement } from '../policy/inspector.js';
import { buildGrant } from '../policy/manifests.js';
import { ruleAllows } from '../policy/match.js';
import { type Origin, type PolicyRule, type Rule, toPolicyRule } from '../policy/objects.js';
import { bindingsFor } from '../policy/survey.js';
import { inspect, inspectQuestion } from './inspect.js';
import { ruleFor, subjectOf } from './least-privilege.js';
import { findNearMisses, NEAR_MISS_KINDS, type NearMiss } from './near-misses.js';
import { type QuestionOptions, toRealRequest, traceAtGates } from './question.js';

/** Options of {@link explainDecision}. */
export interface ExplainDecisionOptions extends QuestionOptions {
  /** By default 10. */
  readonly maxNearMisses?: number | undefined;
}

/** A decision with its causes. It shows other people's bindings, so it is for operators only. */
export type Explanation = Evaluation & {
  /** Whose bindings counted. With kcp's scopes and warrants, that is not always the user. */
  effectiveUsers: { name: string; groups: string[] }[];
  /** For a request that RBAC allows: the first rule that does, and where it comes from. */
  grant?: Origin & { rule: PolicyRule };
  /** Empty if the request is allowed. */
  nearMisses: NearMiss[];
  /** For a refusal: the smallest roles and bindings that it lacks. */
  fix?: {
    objects: NewObject[];
    /** False if something that no role can change refuses too, or if no safe role could be written. */
    sufficient: boolean;
  };
};

function grantFor({ cluster, grantee, attributes }: Requirement): NewObject[] | undefined {
  const [rule, subject] = [ruleFor(attributes), grantee && subjectOf(grantee)];
  if (rule === undefined || subject === undefined) return undefined;
  const { verb, resourceRequest, apiGroup, namespace, name, path } = attributes;
  const target = resourceRequest ? [apiGroup, ...combinedResource(attributes).split('/'), name] : [path];
  const parts = ['allow', grantee?.name, verb, ...target];
  return buildGrant(
    { name: parts.filter(Boolean).join(':'), namespace, cluster },
    [toPolicyRule(rule)],
    subject,
  );
}

function isMet({ policies, users, attributes }: Requirement): boolean {
  return policies.some((policy) => policy.decide(users, attributes).decision === 'Allowed');
}

function nearMissesOf({ requirement, obstacles, identityNotes }: Inspection): NearMiss[] {
  return [
    ...obstacles().flatMap(({ key: step, message, unmet }): NearMiss[] => [
      { kind: 'gate', message, step },
      ...(unmet ? findNearMisses(unmet) : []).map((miss) => ({ ...miss, step })),
    ]),
    ...identityNotes().map((message): NearMiss => ({ kind: 'identity', message })),
    ...(isMet(requirement) ? [] : findNearMisses(requirement)),
  ];
}

/** What each thing that a policy lacks would take: objects, or `undefined` if no role would do. */
function grantsFor(
  { requirement, obstacles }: Inspection,
  real: RequestAttributes | undefined,
): (NewObject[] | undefined)[] {
  // A role for a request that nobody can send would grant nothing.
  if (real === undefined) return [];
  const asReal = (lack: Requirement): Requirement =>
    real.namespace === '' ? { ...lack, attributes: { ...lack.attributes, namespace: '' } } : lack;
  const lacks = [...obstacles().map(({ unmet }) => unmet), ...(isMet(requirement) ? [] : [requirement])];
  return lacks.map((lack) => lack && grantFor(asReal(lack)));
}

function grantOf({ policies, users, attributes }: Requirement): Explanation['grant'] {
  const refusing = new Set<readonly Rule[]>();
  for (const { policy, binding, rules = [] } of bindingsFor(policies, users, attributes.namespace)) {
    const rule = refusing.has(rules) ? undefined : rules.find((each) => ruleAllows(each, attributes));
    if (rule) return { ...policy.originOf(binding, rule), rule: toPolicyRule(rule) };
    refusing.add(rules);
  }
  return undefined;
}

/** The steps that answered in place of any policy. */
function interceptions({ steps }: Evaluation): NearMiss[] {
  return decidingSteps(steps).map(({ key, reason, error }) => ({
    kind: 'gate',
    message: `Step ${key} refuses before RBAC is asked: ${error ?? (reason || 'it gives no reason')}`,
    step: key,
  }));
}

/**
 * Decides, and says why. For a refusal it finds every gate in the way, the bindings that almost allow, and
 * the smallest roles and bindings that would. It reads the whole policy, so keep it off the request path.
 * The authorizer is an RBAC or kcp one, or a chain that the building blocks made around one.
 *
 * @example
 * const explanation = unwrap(explainDecision(rbac, { user, verb: 'get', resource: 'pods', subresource: 'log' }));
 * explanation.nearMisses[0]; // { kind: 'false-wildcard', message: '… has the resource "pods/*", which is no…' }
 */
export function explainDecision(
  authorizer: Authorizer,
  attributes: Attributes,
  options: ExplainDecisionOptions = {},
): Result<Explanation, AuthzCode> {
  const first = inspectQuestion(authorizer, attributes, options);
  if (!first.ok) return first;
  const [{ catalog, requirement }] = first.value;
  const [question, { diagnostics }] = [requirement.attributes, first];
  const real = toRealRequest(question, catalog, createReporter(diagnostics).warning);
  // A user's own gate may keep the question from a policy, or change it on the way.
  const asked = new Map<object, RequestAttributes>();
  const watched: Authorizer = {
    authorize: (each, context) => authorizer.authorize(each, { ...context, asked }),
  };
  const evaluation = traceAtGates(watched, question, options, frontendOf(authorizer));
  const inspected = inspect(authorizer, (inspector) => inspector(asked.get(inspector) ?? question, options));
  if (!inspected.ok) return inspected;
  const reached = inspected.value[inspectorsOf(authorizer).findIndex((inspector) => asked.has(inspector))];
  const main = reached ?? inspected.value[0];
  const effectiveUsers = main.requirement.users.map(({ name, groups }) => ({
    name,
    groups: [...groups],
  }));
  if (evaluation.decision === 'Allowed') {
    const grant = reached && grantOf(reached.requirement);
    return succeed({ ...evaluation, effectiveUsers, ...(grant && { grant }), nearMisses: [] }, diagnostics);
  }

  const nearMisses = [
    ...(reached ? [] : interceptions(evaluation)),
    ...inspected.value.flatMap(nearMissesOf),
  ];
  // The access check and the 05 steps see the same bindings, and one that dangles is one finding.
  const distinct = [...new Map(nearMisses.map((miss) => [miss.message, miss])).values()];
  distinct.sort((a, b) => NEAR_MISS_KINDS.indexOf(a.kind) - NEAR_MISS_KINDS.indexOf(b.kind));
  const grants = grantsFor(main, real);
  const sufficient = reached !== undefined && grants.length > 0 && !grants.includes(undefined);
  return succeed(
    {
      ...evaluation,
      effectiveUsers,
      nearMisses: distinct.slice(0, options.maxNearMisses ?? 10),
      fix: { objects: grants.flatMap((objects) => objects ?? []), sufficient },
    },
    diagnostics,
  );
}

import type { NewObject, Result } from '@pureplane/core';
import { succeed } from '@pureplane/core/internal';
import { traceDecision } from '../chain/evaluate.js';
import { type Attributes, combinedResource, parseAttributes } from '../model/attributes.js';
import type { AuthorizationOptions } from '../model/authorizer.js';
import type { AuthzCode } from '../model/codes.js';
import type { Evaluation } from '../model/trace.js';
import { INSPECTOR, type PolicyAuthorizer, type Requirement } from '../rbac/inspector.js';
import { buildGrant, ruleFor, subjectOf } from './least-privilege.js';
import { findNearMisses, NEAR_MISS_KINDS, type NearMiss } from './near-misses.js';

/** Options of {@link explainDecision}. */
export interface ExplainDecisionOptions extends AuthorizationOptions {
  /** By default 10. */
  readonly maxNearMisses?: number | undefined;
}

/** A decision with its causes. It shows other people's bindings, so it is for operators only. */
export type Explanation = Evaluation & {
  /** Whose bindings counted. With kcp's scopes and warrants, that is not always the user. */
  effectiveUsers: { name: string; groups: string[] }[];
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
  return buildGrant({ name: parts.filter(Boolean).join(':'), namespace, cluster }, [rule], subject);
}

function isMet({ policies, users, attributes }: Requirement): boolean {
  return policies.some((policy) => policy.decide(users, attributes).decision === 'Allowed');
}

/**
 * Decides, and says why. For a refusal it finds every gate in the way, the bindings that almost allow, and
 * the smallest roles and bindings that would. It reads the whole policy, so keep it off the request path.
 *
 * @example
 * const explanation = unwrap(explainDecision(rbac, { user, verb: 'get', resource: 'pods', subresource: 'log' }));
 * explanation.nearMisses[0]; // { kind: 'false-wildcard', message: '… has the resource "pods/*", which is no…' }
 */
export function explainDecision(
  authorizer: PolicyAuthorizer,
  attributes: Attributes,
  options: ExplainDecisionOptions = {},
): Result<Explanation, AuthzCode> {
  const parsed = parseAttributes(attributes);
  if (!parsed.ok) return parsed;
  const [request, inspector] = [parsed.value, authorizer[INSPECTOR]];
  const evaluation = traceDecision(authorizer, request, options);
  const final = inspector.requirement(request, options);
  const effectiveUsers = final.users.map(({ name, groups }) => ({ name, groups: [...groups] }));
  if (evaluation.decision === 'Allowed') return succeed({ ...evaluation, effectiveUsers, nearMisses: [] });

  const obstacles = inspector.obstacles(request, options);
  const unmet = isMet(final) ? [] : [final];
  const nearMisses: NearMiss[] = [
    ...obstacles.flatMap(({ key: step, message, unmet: behind }): NearMiss[] => [
      { kind: 'gate', message, step },
      ...(behind ? findNearMisses(behind) : []).map((miss) => ({ ...miss, step })),
    ]),
    ...inspector.identityNotes(request, options).map((message): NearMiss => ({ kind: 'identity', message })),
    ...unmet.flatMap(findNearMisses),
  ];
  // The access check and the 05 steps see the same bindings, and one that dangles is one finding.
  const distinct = [...new Map(nearMisses.map((miss) => [miss.message, miss])).values()];
  distinct.sort((a, b) => NEAR_MISS_KINDS.indexOf(a.kind) - NEAR_MISS_KINDS.indexOf(b.kind));
  const grants = [...obstacles.map((obstacle) => obstacle.unmet), ...unmet].map(
    (lack) => lack && grantFor(lack),
  );
  const sufficient = grants.length > 0 && !grants.includes(undefined);
  return succeed({
    ...evaluation,
    effectiveUsers,
    nearMisses: distinct.slice(0, options.maxNearMisses ?? 10),
    fix: { objects: grants.flatMap((objects) => objects ?? []), sufficient },
  });
}

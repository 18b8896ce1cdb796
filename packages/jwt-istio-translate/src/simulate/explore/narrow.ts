import { remember } from '@pureplane/core/internal';
import type { Policy } from '../old/model/workloads.js';
import type { Call } from '../old/pipeline/call.js';
import type { Itinerary } from '../old/pipeline/itinerary.js';
import { isOutcome } from '../old/pipeline/outcome.js';
import { coversOperation, type Facts } from '../old/pipeline/policy-match.js';

/** Those of some policies that may cover a path. */
export type PolicyFilter = (policies: readonly Policy[], path: string) => readonly Policy[];

/** A filter that remembers its answers for the last path, which is tried with every method and host in a row. */
export function createPolicyFilter(): PolicyFilter {
  let last = { path: '', answers: new Map<readonly Policy[], Policy[]>() };
  return (policies, path) => {
    if (last.path !== path) last = { path, answers: new Map() };
    return remember(last.answers, policies, () => policies.filter((policy) => mayCover(policy, path)));
  };
}

function mayCover({ spec }: Policy, path: string): boolean {
  return spec.rules.some(
    ({ to }) =>
      to.length === 0 ||
      to.some(
        ({ operation: { paths } }) => paths.length === 0 || paths.some(({ test }) => test(path) !== false),
      ),
  );
}

/**
 * An itinerary without the policies that do not cover a request, which makes each try cheap, and under
 * `covering` without such rules either. All that the request meets is appended to `met`.
 */
export function narrow(
  itinerary: Itinerary,
  call: Call,
  met: unknown[],
  about: PolicyFilter,
): Itinerary & { covering: Itinerary } {
  const { route, rule, end } = itinerary;
  met.push(route, rule);
  if (isOutcome(end)) {
    met.push(end.decidedBy, end.status, end.decidedBy === 'gateway' ? undefined : end.object);
    return { ...itinerary, covering: itinerary };
  }
  met.push(end.service, JSON.stringify(end.port));
  const facts: Facts = {
    call: { ...call, host: end.host },
    principal: end.principal,
    port: end.port,
    identity: undefined,
  };
  const keep = (policies: readonly Policy[]): Policy[] =>
    about(policies, call.path).flatMap((policy) => {
      const rules = policy.spec.rules.filter((candidate) => coversOperation(candidate, facts) !== false);
      for (const covering of rules) met.push(covering);
      return rules.length > 0 ? [{ ...policy, spec: { ...policy.spec, rules } }] : [];
    });
  const pairs = end.workloads.map((whole) => {
    const covering = {
      ...whole,
      custom: keep(whole.custom),
      deny: keep(whole.deny),
      allow: keep(whole.allow),
    };
    // Policies count by their mere presence too: ALLOW ones deny the rest, and CUSTOM ones can clash.
    return {
      covering,
      tried: {
        ...covering,
        custom: whole.custom,
        allow: covering.allow.length > 0 ? covering.allow : whole.allow,
      },
    };
  });
  const withWorkloads = (side: 'covering' | 'tried'): Itinerary => ({
    ...itinerary,
    end: { ...end, workloads: pairs.map((pair) => pair[side]) },
  });
  return { ...withWorkloads('tried'), covering: withWorkloads('covering') };
}

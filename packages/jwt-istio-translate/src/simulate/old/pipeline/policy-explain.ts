import { formatRef, type ObjectRef } from '@pureplane/core';
import { quote, valueAt } from '@pureplane/core/internal';
import { distinct } from '../../../collections.js';
import type { PolicyRuleSpec } from '../model/schemas.js';
import { describeLocation } from '../model/token-location.js';
import type { Workload } from '../model/workloads.js';
import { splitHost } from './call.js';
import {
  type Condition,
  claimPathOf,
  coversOperation,
  type Facts,
  matchesCondition,
  matchesPeer,
  matchesSource,
} from './policy-match.js';

/** How far a request got through a rule before it failed. The rule it got furthest in explains the refusal. */
interface Miss {
  readonly progress: number;
  readonly explain: (policy: string) => string;
}

/** Why no ALLOW policy lets a request through, told by the one that came nearest. */
export function explainRefusal(
  workload: Workload,
  facts: Facts,
): { reason: string; object: ObjectRef | undefined } {
  const covering = (given: Facts) =>
    workload.allow.flatMap(({ ref, spec }) =>
      spec.rules.filter((rule) => coversOperation(rule, given) === true).map((rule) => ({ ref, rule })),
    );
  const [nearest] = covering(facts)
    .map(({ ref, rule }) => ({ ref, ...findMiss(rule, facts, workload) }))
    .sort((a, b) => b.progress - a.progress);
  if (nearest) return { reason: nearest.explain(formatRef(nearest.ref)), object: nearest.ref };

  const { method, path, host } = facts.call;
  const [withoutPort] = covering({ ...facts, call: { ...facts.call, host: splitHost(host).name } });
  if (withoutPort) {
    const reason = `The Host header ${quote(host)} has a port, and ${formatRef(withoutPort.ref)} names the host without one.`;
    return { reason, object: withoutPort.ref };
  }
  const reason = `The workload has ALLOW policies, so all else is denied, and none covers ${method} ${quote(path)} on ${quote(host)}.`;
  return { reason, object: workload.allow[0]?.ref };
}

function findMiss({ from, when }: PolicyRuleSpec, facts: Facts, { providers }: Workload): Miss {
  const sources = from.map(({ source }) => source);
  if (sources.length > 0 && sources.every((source) => matchesPeer(source, facts) !== true)) {
    const caller = facts.principal ? quote(facts.principal) : 'a caller without mutual TLS';
    return { progress: 0, explain: (policy) => `${policy} covers the request but does not admit ${caller}.` };
  }
  const isAdmitted = sources.length === 0 || sources.some((source) => matchesSource(source, facts) === true);
  const failing = when.filter((condition) => matchesCondition(condition, facts) !== true);
  const [condition] = failing;
  const claims = facts.identity?.jwt.claims;
  if (claims === undefined && (!isAdmitted || claimPathOf(condition?.key ?? '') !== undefined)) {
    const places = distinct(providers.flatMap(({ locations }) => locations.map(describeLocation)));
    const found =
      places.length > 0
        ? `there is none in ${places.join(' or ')}`
        : 'no RequestAuthentication applies to the workload';
    return { progress: 1, explain: (policy) => `${policy} needs a token, and ${found}.` };
  }
  if (isAdmitted && condition) {
    const isPresent = valueAt(claims, claimPathOf(condition.key) ?? []) !== undefined;
    return {
      progress: 3 + (isPresent ? 1 : 0) + 1 / (1 + failing.length),
      explain: (policy) => explainCondition(condition, claims, policy),
    };
  }
  if (!claims?.sub)
    return {
      progress: 2,
      explain: (policy) => `The token is valid but has no \`sub\`; ${policy} needs one.`,
    };
  const wanted = sources.flatMap(({ requestPrincipals }) =>
    requestPrincipals.map(({ source }) => quote(source)),
  );
  const needs = wanted.length > 0 ? `needs ${distinct(wanted).join(' or ')}` : 'excludes it';
  return {
    progress: 2,
    explain: (policy) =>
      `The token is valid but from the issuer ${quote(String(claims.iss))}; ${policy} ${needs}.`,
  };
}

function explainCondition({ key, values }: Condition, claims: unknown, policy: string): string {
  const path = claimPathOf(key);
  const wanted = values.map(({ source }) => quote(source)).join(' or ');
  if (path === undefined || wanted === '')
    return `${policy} covers the request, but its condition on ${quote(key)} does not hold.`;
  const claim = valueAt(claims, path);
  const isUnsplit =
    typeof claim === 'string' &&
    claim.split(' ').some((part) => values.some(({ test }) => test(part) === true));
  const note = isUnsplit ? ' Istio does not split this claim at spaces: issue it as a list.' : '';
  return `The token is valid, but ${policy} needs ${wanted} in its claim ${quote(path.join('.'))}.${note}`;
}

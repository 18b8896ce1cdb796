import type { InputCode, LimitOptions, ObjectLike, Result } from '@pureplane/core';
import { fail, resolveLimits, succeed } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import type { ExampleRequest } from '../explore/example.js';
import { type Case, explore } from '../explore/explore.js';
import { type RequestTrait, TRAITS } from '../explore/traits.js';
import { DEFAULT_SIMULATION_LIMITS, type SimulationLimits } from '../limits.js';
import type { MeshVerdict } from '../mesh/types.js';
import { readModel } from '../old/model/model.js';
import type { Itinerary } from '../old/pipeline/itinerary.js';
import { isOutcome, type Outcome } from '../old/pipeline/outcome.js';
import { toVerdict } from '../old/verdict.js';
import { gapWarnings } from './gaps.js';
import { Novelty, reaches, resultOf } from './novelty.js';

/** `wider` now reaches a workload, `narrower` no longer does, and `different` is another refusal or Service. */
export type AccessChangeKind = 'wider' | 'narrower' | 'different';

/** One kind of request whose outcome changes, by example. */
export interface AccessChange {
  kind: AccessChangeKind;
  /** `istio` if the change comes with Istio's enforcement whatever the rules say; else `rules`. */
  cause: 'istio' | 'rules';
  /** What is unusual about the request. None means a valid token, presented as the rules ask. */
  traits: RequestTrait[];
  request: ExampleRequest;
  before: MeshVerdict;
  after: MeshVerdict;
}

/** Changes that are one thing to a reader. */
export interface AccessChangeGroup {
  kind: AccessChangeKind;
  cause: 'istio' | 'rules';
  /** Such as `401 becomes 200 when the token has no \`kid\``. */
  summary: string;
  /** The end of the summary, for a table: `the token has no \`kid\``. */
  when: string;
  /** Never empty. The first is the one to show. */
  changes: AccessChange[];
}

/** What differs between two sets of objects. */
export interface AccessComparison {
  /** What the rules cause comes first, and within that what is wider. */
  changes: AccessChange[];
  /** The same changes for reading: one that comes with Istio or is the same for a whole host stands once. */
  groups: AccessChangeGroup[];
  /** False if some kind of request may have been missed. The diagnostics say why. */
  exhaustive: boolean;
}

const KIND_ORDER: readonly AccessChangeKind[] = ['wider', 'narrower', 'different'];

/**
 * Finds every kind of request whose outcome differs between two sets of objects. It needs no keys and no
 * sample traffic: the cases are derived from the routes, Rules and policies. Give the Services on both sides.
 *
 * @example
 * const { groups, exhaustive } = unwrap(compareAccess(oryObjects, istioObjects));
 * for (const { kind, summary } of groups) console.log(kind, summary);
 */
export function compareAccess(
  before: readonly ObjectLike[],
  after: readonly ObjectLike[],
  options: LimitOptions<SimulationLimits> = {},
): Result<AccessComparison, InputCode | 'analysis-incomplete'> {
  const limits = resolveLimits(DEFAULT_SIMULATION_LIMITS, options.limits);
  const [old, current] = [readModel(before, limits), readModel(after, limits)];
  const diagnostics = [...old.diagnostics, ...current.diagnostics];
  if (!old.ok || !current.ok) return fail(diagnostics);

  const changes: AccessChange[] = [];
  const novelty = new Novelty();
  const openAreas = new Set<number>();
  const gaps = explore([old.value, current.value], limits, (found) => {
    const { area, traits, request, outcomes } = found;
    const [from, to] = outcomes;
    if (!from || !to) return;
    if (traits.join() === 'token-missing' && outcomes.every(reaches)) openAreas.add(area);
    if (resultOf(from) === resultOf(to) || !novelty.admits(found, `${resultOf(from)} ${resultOf(to)}`))
      return;
    const cause = comesWithIstio(found, openAreas.has(area)) ? 'istio' : 'rules';
    changes.push({
      kind: kindOf(from, to),
      cause,
      traits: [...traits],
      request,
      before: toVerdict(from),
      after: toVerdict(to),
    });
  });
  const rank = ({ cause, kind }: AccessChange): number =>
    (cause === 'rules' ? 0 : KIND_ORDER.length) + KIND_ORDER.indexOf(kind);
  changes.sort((a, b) => rank(a) - rank(b));
  return succeed({ changes, groups: group(changes), exhaustive: gaps.length === 0 }, [
    ...diagnostics,
    ...gapWarnings(gaps),
  ]);
}

function kindOf(before: Outcome, after: Outcome): AccessChangeKind {
  if (reaches(after) && before.status !== 200) return 'wider';
  return reaches(before) && after.status !== 200 ? 'narrower' : 'different';
}

/** Who checks a request on its way. */
function enforcerOf({ rule, end }: Itinerary): 'oathkeeper' | 'sidecar' | 'nobody' {
  if (rule || (isOutcome(end) && end.decidedBy === 'oathkeeper')) return 'oathkeeper';
  return !isOutcome(end) && end.workloads.some(({ allow, providers }) => allow.length + providers.length > 0)
    ? 'sidecar'
    : 'nobody';
}

function comesWithIstio({ traits, outcomes, itineraries }: Case, isOpenPath: boolean): boolean {
  if (new Set(itineraries.map(enforcerOf)).size === 1) return false;
  const statuses = outcomes
    .map(({ status }) => status)
    .sort()
    .join();
  // A sidecar answers 403 where Oathkeeper answers 401, and refuses a bad token even where none is needed.
  if (statuses === '401,403' || (isOpenPath && outcomes.some(({ decidedBy }) => decidedBy === 'sidecar-jwt')))
    return true;
  return traits.some((trait) => TRAITS[trait][0]);
}

/** Whether a change is the same for all of a host's rules: it comes from its CORS policy, or from odd paths. */
function isHostWide({ before, after, traits }: AccessChange): boolean {
  return (
    traits.includes('path-odd') || before.decidedBy === 'gateway-cors' || after.decidedBy === 'gateway-cors'
  );
}

function group(changes: readonly AccessChange[]): AccessChangeGroup[] {
  const groups = groupBy(changes, (change) =>
    change.cause === 'istio' || isHostWide(change) ? summarize(change) : change,
  );
  return [...groups.values()].flatMap((members) => {
    const [first] = members;
    return first
      ? [
          {
            kind: first.kind,
            cause: first.cause,
            summary: summarize(first),
            when: conditionOf(first),
            changes: members,
          },
        ]
      : [];
  });
}

/** Nobody expects a token on a preflight or from inside the cluster, and CORS is the same on every path. */
function notableTraits(traits: readonly RequestTrait[]): readonly RequestTrait[] {
  if (traits.includes('preflight'))
    return traits.filter((trait) => trait !== 'token-missing' && trait !== 'path-odd');
  return traits.includes('caller-in-cluster') ? traits.filter((trait) => trait !== 'token-missing') : traits;
}

function conditionOf({ traits }: AccessChange): string {
  const conditions = notableTraits(traits).map((trait) => TRAITS[trait][1]);
  return conditions.join(' and ') || 'the token is valid';
}

function summarize(change: AccessChange): string {
  const { kind, cause, request, before, after } = change;
  const isRerouted = kind === 'different' && before.status === after.status;
  const [from, to] = [before, after].map((verdict) =>
    isRerouted ? (verdict.service ?? verdict.decidedBy) : verdict.status,
  );
  const summary = `${from} becomes ${to} when ${conditionOf(change)}`;
  if (cause === 'istio') return summary;
  return `${isHostWide(change) ? request.host : `${request.method} ${request.host}${request.path}`}: ${summary}`;
}

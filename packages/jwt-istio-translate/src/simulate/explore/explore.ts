import type { JsonObject } from '@pureplane/core';
import { remember } from '@pureplane/core/internal';
import { distinct, merge } from '../../collections.js';
import type { SimulationLimits } from '../limits.js';
import type { Model } from '../old/model/model.js';
import type { Pattern } from '../old/model/pattern.js';
import { withToken } from '../old/model/token-location.js';
import type { Call } from '../old/pipeline/call.js';
import { toCall, travel } from '../old/pipeline/decide.js';
import { type Itinerary, planItinerary } from '../old/pipeline/itinerary.js';
import type { Outcome } from '../old/pipeline/outcome.js';
import { runSync } from '../old/pipeline/world.js';
import { claimSets, subsetsOf, type Variant } from './claim-sets.js';
import { Demands } from './demands.js';
import { type Envelope, envelopesOf } from './envelopes.js';
import { type ExampleRequest, imagine } from './example.js';
import { createPolicyFilter, narrow } from './narrow.js';
import { ASCII, Splitter } from './splitter.js';
import { gatewayTarget, hostNames, inClusterTargets, type Survey, type Target } from './targets.js';
import { isOddPath, type RequestTrait } from './traits.js';

/** One kind of request, and how it ends in each model. */
export interface Case {
  readonly request: ExampleRequest;
  readonly traits: readonly RequestTrait[];
  readonly outcomes: readonly Outcome[];
  readonly itineraries: readonly Itinerary[];
  /** Shared by the cases whose plain request meets the same routes, Rules and policies. */
  readonly area: number;
  /** What the focus calls the request. */
  readonly label: number | undefined;
}

type Cell = Pick<Case, 'area' | 'itineraries' | 'label'>;

/** Narrows an exploration to the gateway's traffic for some hosts, and splits it by one more set of rules. */
export interface Focus {
  readonly hosts: readonly string[];
  readonly paths: readonly Pattern[];
  readonly methods: readonly Pattern[];
  /** Keeps apart requests that the models treat alike. */
  labelOf(call: Call): number | undefined;
  addDemands(label: number, demands: Demands): void;
}

const MALFORMED_TOKEN = 'not-a-jwt';

/**
 * Tries one request of every kind that the models can tell apart. It returns the reasons, if any, for which
 * some kind may have been missed.
 */
export function explore(
  models: readonly Model[],
  limits: SimulationLimits,
  visit: (found: Case) => void,
  focus?: Focus,
): string[] {
  const exploration = new Exploration(models, limits, visit, focus);
  exploration.run();
  return [...exploration.gaps];
}

class Exploration {
  readonly gaps = new Set<string>();
  private readonly reportGap = (gap: string): void => void this.gaps.add(gap);
  private readonly survey: Survey;
  private readonly ids = new Map<unknown, number>();
  private readonly visited = new Set<string>();
  private readonly subjects = new Map<string, string[]>();
  private readonly about = createPolicyFilter();
  private cases = 0;

  constructor(
    models: readonly Model[],
    private readonly limits: SimulationLimits,
    private readonly visit: (found: Case) => void,
    private readonly focus: Focus | undefined,
  ) {
    const splitter = new Splitter(limits.maxAutomatonSteps, this.reportGap);
    this.survey = {
      models,
      splitter,
      reportGap: this.reportGap,
      paths: focus?.paths ?? [],
      methods: focus?.methods ?? [],
    };
  }

  run(): void {
    const { survey, focus } = this;
    const hosts = focus?.hosts ?? survey.models.flatMap(({ virtualHosts }) => virtualHosts.hosts());
    for (const name of hostNames(hosts, survey)) {
      if (!this.exploreTarget(gatewayTarget(name, survey))) return;
    }
    for (const target of focus ? [] : inClusterTargets(survey)) {
      if (!this.exploreTarget(target)) return;
    }
  }

  /** Counts one more request, and says whether the budget allows it. */
  private spend(): boolean {
    if (++this.cases <= this.limits.maxCases) return true;
    this.reportGap(`The kinds of request exceed the limit maxCases (${this.limits.maxCases}).`);
    return false;
  }

  private idOf(thing: unknown): number {
    return remember(this.ids, thing, () => this.ids.size);
  }

  private exploreTarget({ hosts, sourcePrincipal, paths, methods, origins }: Target): boolean {
    for (const path of paths) {
      for (const method of methods) {
        const preflights = (method === 'OPTIONS' ? origins : []).map(
          (origin): Variant<Record<string, string>> => ({
            value: { origin, 'access-control-request-method': 'GET' },
            traits: ['preflight'],
          }),
        );
        let area: number | undefined;
        for (const headers of [{ value: {}, traits: [] }, ...preflights]) {
          for (const host of hosts) {
            if (!this.spend()) return false;
            const request = {
              method,
              host: host.value,
              path,
              headers: headers.value,
              ...(sourcePrincipal !== undefined && { sourcePrincipal }),
            };
            area = this.exploreRequest({ value: request, traits: [...host.traits, ...headers.traits] }, area);
          }
        }
      }
    }
    return true;
  }

  /** Tries a request with all credentials, unless one that meets the same checks has been. Returns its area. */
  private exploreRequest(base: Variant<ExampleRequest>, knownArea: number | undefined): number | undefined {
    const call = toCall(base.value, 'BASE');
    if (call === undefined) return knownArea;
    const label = this.focus?.labelOf(call);
    const met: unknown[] = [base.value.sourcePrincipal, base.traits.join(), label];
    const itineraries = this.survey.models.map((model) =>
      narrow(planItinerary(model, call, base.value.sourcePrincipal), call, met, this.about),
    );
    const signature = met.map((thing) => this.idOf(thing)).join();
    const area = knownArea ?? this.idOf(signature);
    if (this.visited.has(`${area} ${signature}`)) return area;
    this.visited.add(`${area} ${signature}`);

    const demands = new Demands(
      itineraries.map(({ covering }) => covering),
      this.reportGap,
    );
    if (label !== undefined) this.focus?.addDemands(label, demands);
    const authorizers = distinct(demands.authorizers);
    // Plain paths come first, so an odd one gets here only if no plain one meets the same checks.
    const baseTraits: readonly RequestTrait[] = isOddPath(call.path)
      ? [...base.traits, 'path-odd']
      : base.traits;
    for (const approvedBy of subsetsOf(authorizers, this.reportGap)) {
      const request = authorizers.length > 0 ? { ...base.value, approvedBy } : base.value;
      const traits =
        approvedBy.length < authorizers.length ? [...baseTraits, 'authorizer-refuses' as const] : baseTraits;
      this.tryCredentials({ value: request, traits }, demands, { area, itineraries, label });
    }
    return area;
  }

  private tryCredentials(base: Variant<ExampleRequest>, demands: Demands, cell: Cell): void {
    this.tryCase(base.value, [...base.traits, 'token-missing'], cell);
    const [fullClaims = { value: {}, traits: [] }, ...otherClaims] = claimSets(
      demands,
      this.subjectsOf(demands),
      this.reportGap,
    );
    const attempt = (envelope: Variant<Envelope>, claims: Variant<JsonObject>): readonly Outcome[] => {
      const { token, junk } = envelope.value;
      const request = junk ? withToken(base.value, junk, MALFORMED_TOKEN) : base.value;
      const example = token
        ? merge(request, { token: merge(token, { claims: { ...token.claims, ...claims.value } }) })
        : request;
      return this.tryCase(example, base.traits.concat(envelope.traits, claims.traits), cell);
    };
    // Claims matter only once a token is accepted, and then alike for envelopes that the same checks accept.
    const accepted = new Set<string>();
    for (const envelope of envelopesOf(demands)) {
      if (this.cases > this.limits.maxCases) return;
      const outcomes = attempt(envelope, fullClaims);
      const key = JSON.stringify([
        envelope.value.token?.claims.iss,
        outcomes.map(({ status, acceptedBy }) => [status, acceptedBy]),
      ]);
      if (accepted.has(key) || !outcomes.some(({ acceptedBy }) => acceptedBy)) continue;
      accepted.add(key);
      for (const claims of otherClaims) attempt(envelope, claims);
    }
  }

  private subjectsOf({ subjects }: Demands): string[] {
    const key = distinct(subjects.map(({ regex }) => regex)).join('\n');
    return remember(this.subjects, key, () =>
      this.survey.splitter.representatives(subjects, { regex: '.+', symbols: ASCII }, ['user']),
    );
  }

  private tryCase(
    request: ExampleRequest,
    traits: readonly RequestTrait[],
    { area, itineraries, label }: Cell,
  ): readonly Outcome[] {
    const imagined = imagine(request);
    const call = this.spend() ? toCall(imagined.request, 'BASE') : undefined;
    if (call === undefined) return [];
    const outcomes = itineraries.map((itinerary) => runSync(travel(itinerary, call, imagined.world)));
    const open = outcomes.find(({ status }) => status === null);
    if (open) this.reportGap(open.explain());
    else this.visit({ area, itineraries, label, request, traits, outcomes });
    return outcomes;
  }
}

import { quote } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import type { SimulationLimits } from '../limits.js';
import { decide, startJourney } from '../mesh/decide.js';
import { splitHost } from '../model/hosts.js';
import type { Model } from '../model/model.js';
import { exactPattern, type Pattern } from '../model/pattern.js';
import { namespacePattern } from '../model/policies.js';
import { SERVICES } from '../model/services.js';
import type { Unknown } from '../model/truth.js';
import { answer, type Journey, type Outcome } from '../pipeline/outcome.js';
import { runSync } from '../pipeline/world.js';
import { type ExampleRequest, IMAGINED_TOKEN, imagine, USUAL_ADDRESSES, withTokenText } from './example.js';
import { PathClasses } from './paths.js';
import type { Reach } from './reach.js';
import type { Cube } from './regions.js';
import { RequestSpace } from './requests.js';
import type { Site } from './sites.js';
import { Splitter } from './splitter.js';
import { Tracer } from './tracer.js';

/** How one request ended. */
export interface Run {
  readonly outcome: Outcome;
  readonly journey: Journey;
}

/** Requests with one path that all end alike in one model. */
export interface Leaf extends Run {
  readonly cube: Cube;
}

/** Paths that one model cannot tell apart. Their leaves are kept until the last of them has been asked for. */
interface Alike {
  waiting: number;
  leaves: readonly Leaf[] | undefined;
}

/** Why an analysis may have missed something: a sentence, or what an outcome depends on. */
export type Gap = string | Unknown;

/** Small steps, such as an automaton's or a question's, that take as long as one request. */
const STEPS_PER_CASE = 250;

/** A path's leaves are all held at once, so one path gets only a part of the limit. */
const MAX_SHARE_OF_PATH = 1 / 50;

/** A limit below this cuts neither the steps nor one path's part any further. */
const FEW_CASES = 1000;

/** Counts the requests that an analysis tries, and the steps that it takes to find them. */
export class CaseBudget {
  private cases = 0;
  private steps = 0;

  constructor(readonly limits: SimulationLimits) {}

  /** What to say once it has run out. */
  get excess(): string {
    return `The kinds of request exceed the limit maxCases (${this.limits.maxCases}).`;
  }

  /** Charges some, and says whether they may be tried. */
  spend(cases: number, steps = 0): boolean {
    const { maxCases } = this.limits;
    this.cases += cases;
    this.steps += steps;
    return this.cases <= maxCases && this.steps <= STEPS_PER_CASE * Math.max(maxCases, FEW_CASES);
  }
}

/** Tries every kind of request that some models can tell apart at one site. */
export class Exploration {
  readonly space: RequestSpace;
  readonly classes: PathClasses;
  private readonly alike = new Map<Model, Map<string, Alike>>();
  private readonly triesOpaque: boolean;
  private readonly dials: readonly Pattern[];
  private readonly spendSteps = (steps: number): boolean => this.spend(0, steps);
  private isSpent = false;

  /** `named` are further patterns to split paths by, whose texts are the first choice for describing them. */
  constructor(
    readonly site: Site,
    reaches: readonly Reach[],
    models: readonly Model[],
    named: readonly Pattern[],
    private readonly budget: CaseBudget,
    readonly reportGap: (gap: Gap) => void,
  ) {
    const splitter = new Splitter(budget.limits, reportGap, this.spendSteps);
    let isWhole = true;
    const sides = reaches.map((reach) =>
      reach.dividers((gap) => {
        isWhole = false;
        reportGap(gap);
      }),
    );
    const dividers = sides.flat();
    // A template reads better than the expression that is made of it, and is shorter.
    const own = dividers
      .flatMap(({ pattern, before }) => (before === undefined ? [pattern] : []))
      .sort((a, b) => a.source.length - b.source.length);
    const modes = models.map(({ settings }) => settings);
    if (modes.some(({ pathNormalization }) => pathNormalization !== modes[0]?.pathNormalization)) {
      const resource = modes.findLast((mode) => mode.resource)?.resource;
      const unknown =
        'the change of pathNormalization, for which only the usual spellings of each path are tried';
      reportGap({ unknown, source: resource && { resource, path: ['data', 'mesh'] } });
    }
    this.classes = new PathClasses(dividers, { preferred: named, others: own }, modes, splitter);
    // To name the classes, each is tested against each pattern.
    this.spendSteps(this.classes.paths.length * new Set([...own, ...named].map(({ source }) => source)).size);
    for (const [side, model] of isWhole ? models.entries() : []) {
      const keys = this.classes.keysFor(sides[side] ?? dividers);
      const alike = new Map<string, Alike>();
      for (const paths of groupBy(keys.keys(), (path) => keys.get(path)).values()) {
        const shared = { waiting: paths.length, leaves: undefined };
        for (const path of paths) alike.set(path, shared);
      }
      this.alike.set(model, alike);
    }
    this.space = new RequestSpace(site, models, splitter);
    this.dials = site.dials.map((_, index) => exactPattern(String(index)));
    this.triesOpaque = reaches.some(({ rules }) =>
      rules.some(({ authenticators }) =>
        authenticators.some(({ handler }) => handler === 'oauth2_introspection'),
      ),
    );
    for (const reach of reaches) this.checkOneTokenIsEnough(reach);
  }

  /** Says whether more work may be done, and reports a gap if not. */
  spend(cases: number, steps = 0): boolean {
    if (this.budget.spend(cases, steps)) return true;
    if (!this.isSpent) this.reportGap(this.budget.excess);
    this.isSpent = true;
    return false;
  }

  /** The same for meetings of two cubes, which are much cheaper than a request. */
  spendOnPairs(pairs: number): boolean {
    return this.spend(pairs / 32);
  }

  /** Cuts the requests with a path into cubes that each end in one way. The explanations can name a path that is alike. */
  leaves(model: Model, path: string): readonly Leaf[] {
    const alike = this.alike.get(model)?.get(path);
    const leaves = alike?.leaves ?? this.trace(model, path);
    if (alike) alike.leaves = --alike.waiting > 0 ? leaves : undefined;
    return leaves;
  }

  private trace(model: Model, path: string): Leaf[] {
    const leaves: Leaf[] = [];
    const pending: Cube[] = [[]];
    const most = Math.max(FEW_CASES, this.budget.limits.maxCases * MAX_SHARE_OF_PATH);
    for (const start of pending) {
      if (pending.length > most) this.reportGap(this.budget.excess);
      if (pending.length > most || !this.spend(1)) break;
      const tracer = new Tracer(this.space, start, pending, this.triesOpaque, this.spendSteps);
      for (const dial of this.dials) tracer.text('dial', dial);
      const request = this.space.exampleOf(tracer.cube, path);
      if (!this.canResolve(request, tracer)) continue;
      const { outcome, journey } = this.run(model, request, tracer);
      for (const unknown of tracer.blindSpots)
        this.reportGap({ ...unknown, source: unknown.source ?? journey.trail.at(-1) });
      // A cube that was cut short holds requests that end in other ways.
      if (!this.isSpent) leaves.push({ cube: tracer.cube, outcome, journey });
    }
    return leaves;
  }

  /** How one request ends. */
  run(model: Model, example: ExampleRequest, tracer?: Tracer): Run {
    const request = withTokenText(example, IMAGINED_TOKEN);
    const { sourceIp = USUAL_ADDRESSES.sourceIp, gatewayIp = USUAL_ADDRESSES.gatewayIp } = request;
    const journey = startJourney(
      model,
      { method: '', host: '', path: '', sourceIp, gatewayIp },
      imagine(example, tracer),
    );
    if (this.site.kind === 'load-balancer' && model.inventory.find(SERVICES, this.site.name).length === 0)
      return {
        journey,
        outcome: answer('gateway', 0, () => `There is no Service at ${quote(this.site.name)}.`),
      };
    return { outcome: runSync(decide(request, journey)), journey };
  }

  /** Only a caller in a Service's own namespace can use its bare name. */
  private canResolve({ host, sourcePrincipal = '' }: ExampleRequest, tracer: Tracer): boolean {
    if (this.site.kind !== 'cluster' || splitHost(host).name.includes('.')) return true;
    const [service = '', namespace = ''] = this.site.name.split('.');
    const isNeighbour = namespacePattern(namespace);
    tracer.text('host', { source: service, key: 'bare name', test: (text) => !text.includes('.') });
    tracer.text('principal', isNeighbour);
    return isNeighbour.test(sourcePrincipal) === true;
  }

  /** A request has one token, which cannot satisfy two proxies that trust different issuers in different places. */
  private checkOneTokenIsEnough({ proxies }: Reach): void {
    const asks = proxies.filter(
      ({ allow, deny, providers }) =>
        providers.length > 0 &&
        [...allow.rules, ...deny.rules].some(({ from, when }) =>
          [...from.flat(), ...when].some(({ on }) => on === 'claim' || on === 'requestPrincipal'),
        ),
    );
    const behind = asks.filter(({ workload }) => !workload.isGateway).flatMap(({ providers }) => providers);
    for (const { providers } of asks.filter(({ workload }) => workload.isGateway)) {
      const other = behind.find(
        ({ keySet, rule }) =>
          !providers.some((own) => own.keySet === keySet && own.rule.issuer === rule.issuer),
      );
      if (other)
        this.reportGap({
          unknown: 'requests with two tokens, one for the gateway and one for the workload',
          source: other.source,
        });
    }
  }
}

import { DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { type Diagnostic, printable } from '@pureplane/core';
import {
  capDiagnostics,
  checkOptions,
  hint,
  hintMembers,
  option,
  remember,
  resolveLimits,
} from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { CaseBudget, Exploration, type Gap, type Leaf } from '../explore/exploration.js';
import type { Reach } from '../explore/reach.js';
import type { Site } from '../explore/sites.js';
import { DEFAULT_SIMULATION_LIMITS } from '../limits.js';
import type { Pattern } from '../model/pattern.js';
import type { Resource, Source } from '../model/resource.js';
import { KYMA_GATEWAY } from '../model/servers.js';
import { branchesOf } from '../pipeline/outcome.js';
import { CLUSTER_OPTIONS } from '../state/options.js';
import { ASSUMED_DOMAIN } from '../state/stand-ins.js';
import type { State } from '../state/state.js';
import { Rules } from './rules.js';
import type { AccessOptions, AccessSource, Unjudged } from './types.js';

/** Checks the options of an analysis, and gives its limits. */
export function limitsOf(options: AccessOptions) {
  checkOptions(
    options,
    {
      ...CLUSTER_OPTIONS,
      onProgress: { expected: 'a function', accepts: (value) => typeof value === 'function' },
    },
    TypeError,
  );
  return resolveLimits({ ...DEFAULT_APIRULE_LIMITS, ...DEFAULT_SIMULATION_LIMITS }, options.limits);
}

/** A place as the caller's own objects have it. One in a generated object is the spec of what that was made from. */
export function toAccessSource({ resource, path }: Source): AccessSource {
  const isSettings = resource.type === 'mesh.istio.io/MeshConfig';
  return {
    object: { ...resource.ref },
    path: isSettings ? ['data', 'mesh'] : resource.origin ? ['spec'] : [...path],
  };
}

/** One analysis of some states: its budget, and what it could not judge. */
export class Survey {
  readonly rules: readonly Rules[];
  private readonly budget: CaseBudget;
  private readonly hosts = new Map<Unjudged, Set<string>>();
  private readonly reported = new Set<Resource>();
  private readonly found = new Map<string, Unjudged>();

  /** `sideOf` tells the state that has a resource, where there are two. */
  constructor(
    readonly states: readonly State[],
    readonly options: AccessOptions,
    private readonly sideOf: (resource: Resource) => AccessSource['side'] = () => undefined,
  ) {
    this.budget = new CaseBudget(limitsOf(options));
    this.rules = states.map((state) => new Rules(state));
  }

  get unjudged(): Unjudged[] {
    return [...this.found.values()];
  }

  /** Notes something that cannot be judged. */
  report(source: Source, reason: string, hosts: readonly string[]): void {
    const place = toAccessSource(source);
    const side = this.sideOf(source.resource);
    this.reported.add(source.resource);
    const entry = remember(this.found, JSON.stringify([place, reason]), () => ({
      ...place,
      ...(side && { side }),
      reason: printable(reason),
      hosts: [],
    }));
    const known = remember(this.hosts, entry, () => new Set());
    for (const host of hosts) if (known.size < known.add(host).size) entry.hosts.push(host);
  }

  /** Whether the caller has accepted an object as harmless. */
  isAccepted(resource: Resource): boolean {
    return this.states.some(({ isAccepted }) => isAccepted(resource));
  }

  /** The sites in turn, until the budget has run out. The rest are then reported with the one that used it up. */
  *visit(sites: readonly Site[]): Generator<[done: number, site: Site]> {
    for (const [done, site] of sites.entries()) {
      const last = this.budget.spend(0)
        ? undefined
        : this.unjudged.findLast(({ reason }) => reason === this.budget.excess);
      if (last) {
        last.hosts = distinct([...last.hosts, ...sites.slice(done).map(({ name }) => name)]);
        return;
      }
      yield [done, site];
    }
  }

  /** Starts on a site. Nothing of an exploration outlives it, so a large cluster needs no more memory than its largest host. */
  explore(site: Site, reaches: readonly Reach[], more: readonly Pattern[] = []): Exploration {
    const resources = reaches.flatMap(({ marks }) => marks.flatMap((mark) => mark.resources));
    const routes = resources.filter(({ type }) => /Route$|VirtualService$/.test(type));
    const resource = routes.at(-1) ?? resources.find(({ type }) => type === '/Service') ?? resources[0];
    const seen = new Set<string>();
    const reportGap = (gap: Gap): void => {
      const reason =
        typeof gap === 'string' ? gap : `The outcome depends on ${gap.unknown.replace(/: pass `\w+`$/, '')}.`;
      const source =
        (typeof gap === 'string' ? undefined : gap.source) ?? (resource && { resource, path: ['spec'] });
      // Of an object that is unread as a whole, it is enough to have said that it changed.
      const isTold =
        source?.resource.unread[0]?.length === 1 &&
        this.sideOf(source.resource) &&
        this.reported.has(source.resource);
      if (source && !isTold && seen.size < seen.add(reason).size) this.report(source, reason, [site.name]);
    };
    const origins = distinct(
      (site.kind === 'gateway' ? routes : resources).flatMap(({ origin }) => origin ?? []),
    );
    const named = this.rules
      .toReversed()
      .flatMap((rules) => origins.flatMap((origin) => rules.patternsOf(origin)));
    const models = this.states.map(({ model }) => model);
    return new Exploration(site, reaches, models, [...more, ...named], this.budget, reportGap);
  }

  /** Reports what is unread or unknown on the way of some requests. What can only refuse cannot hide an opening. */
  noteDoubts(exploration: Exploration, leaves: readonly Leaf[]): void {
    for (const { outcome, journey } of leaves) {
      for (const doubt of journey.doubts)
        if (!doubt.onlyRefuses && !(doubt.source && this.isAccepted(doubt.source.resource)))
          exploration.reportGap(doubt);
      const { target } = outcome;
      if (target?.destination.service && target.port === undefined && target.portName === undefined)
        exploration.reportGap({
          unknown: "the container's port, which the objects do not give",
          source: { resource: target.destination.service, path: ['spec', 'ports'] },
        });
      if (outcome.status !== null) continue;
      for (const {
        outcome: { unknown },
      } of branchesOf(outcome))
        if (unknown) exploration.reportGap({ ...unknown, source: unknown.source ?? journey.trail.at(-1) });
    }
  }

  /** What has been assumed in place of objects that were not given, each as a sentence. */
  assumptions(): string[] {
    const { states } = this;
    const isAssumed = states.some(
      ({ model }) =>
        model.inventory.has('networking.istio.io/VirtualService') &&
        model.gateways.entrances.some(({ servers }) => servers.some(({ source }) => source === undefined)),
    );
    const deployments = states.flatMap((state) => state.deployments);
    const hasShortHost = deployments.some(({ exposure }) =>
      exposure?.hosts.some((host) => host.endsWith(`.${ASSUMED_DOMAIN}`)),
    );
    const services = distinct(deployments.flatMap(({ assumed }) => assumed)).map(printable);
    const listed = `${services.slice(0, 5).join(', ')}${services.length > 5 ? ` and ${services.length - 5} more` : ''}`;
    return [
      ...(isAssumed
        ? [
            `Kyma's default Gateway, ${KYMA_GATEWAY}, was not given and is assumed${hasShortHost ? `, with ${ASSUMED_DOMAIN} for its domain` : ''}.`,
          ]
        : []),
      ...(services.length > 0
        ? [`Services that were not given are assumed, each selecting app: <its name>: ${listed}.`]
        : []),
    ];
  }

  /** A warning for each thing that could not be judged. */
  warnings(): Diagnostic<'analysis-incomplete'>[] {
    const advice = hint`What is reported holds, but there may be more. Review the object, and if it opens nothing, name it in ${option('harmless')}.`;
    const all = this.unjudged.map(({ object, path, reason }) => ({
      code: 'analysis-incomplete' as const,
      severity: 'warning' as const,
      message: reason,
      object,
      path,
      ...hintMembers(advice),
    }));
    return capDiagnostics(all, this.budget.limits);
  }
}

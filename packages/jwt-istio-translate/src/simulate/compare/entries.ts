import { formatRef, printable } from '@pureplane/core';
import { quote, remember } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { type ExampleRequest, MALFORMED_TOKEN } from '../explore/example.js';
import type { Exploration, Leaf, Run } from '../explore/exploration.js';
import { methodNames } from '../explore/requests.js';
import { isOddPath, plainPathOf, type RequestTrait, TRAITS, traitsOf } from '../explore/traits.js';
import { toVerdict } from '../mesh/verdict.js';
import { splitHost } from '../model/hosts.js';
import type { Model } from '../model/model.js';
import { branchesOf, type Outcome } from '../pipeline/outcome.js';
import { describeCaller, whoIs } from '../survey/callers.js';
import { methodsOfAll, routesOf } from '../survey/routes.js';
import type { AccessSource } from '../survey/types.js';
import { type Causes, MAX_SOURCES } from './causes.js';
import type { CorsChange, Difference } from './differences.js';
import type { Edits } from './edits.js';
import { isAmong, reachedBy, resultKey } from './effects.js';
import type { AccessChange } from './types.js';

/** A change, and whether it lets in only a bad token on a route that was open without one. */
export interface Entry {
  readonly change: AccessChange;
  readonly isOpenAnyway: boolean;
}

interface Draft {
  readonly difference: Difference;
  readonly facts: Pick<AccessChange, 'kind' | 'cause' | 'who' | 'footnote' | 'traits' | 'request'>;
  readonly isOpenAnyway: boolean;
}

/** The differences that make one change. */
interface Gathered {
  best: Draft;
  sources: AccessSource[];
  readonly methods: Map<string, bigint>;
}

/** The traits that the words for a caller leave out. */
const ODDITIES: readonly RequestTrait[] = [
  'authorizer-refuses',
  'token-expired',
  'token-just-expired',
  'token-opaque',
  'token-beside-junk',
  'token-issued-in-future',
  'token-algorithm-other',
  'token-kid-missing',
  'subject-missing',
  'scope-in-list',
  'scope-in-text',
  'scope-behind-scp',
  'scope-wildcard',
];

/** Gathers a site's differences into one change for each edit and kind of caller. */
export class Entries {
  private readonly drafts = new Map<string, Gathered>();

  constructor(
    private readonly exploration: Exploration,
    private readonly models: readonly [before: Model, after: Model],
    private readonly causes: Causes,
    private readonly edits: Edits,
  ) {}

  /** Adds the differences of one path. */
  add(path: string, differences: readonly Difference[]): void {
    const drafts = differences.map((difference) => this.draft(path, difference));
    const major = drafts.filter(
      ({ facts, difference }) => facts.kind !== 'different' && facts.cause === 'rules' && !difference.cors,
    );
    const covered = major.reduce((bits, { difference }) => bits | difference.cell.methods, 0n);
    for (const draft of drafts) {
      const { difference, facts, isOpenAnyway } = draft;
      // Where a route opens or shuts, its refusals change too.
      const isAside = difference.effect.kind === 'different' && facts.cause === 'rules';
      const methods = difference.cell.methods & (isAside ? ~covered : -1n);
      if (methods === 0n) continue;
      const traits = facts.traits.filter((trait) => trait !== 'path-odd');
      // What comes with Istio is said once for a host, whichever objects bring it.
      const own = facts.cause === 'rules' ? this.sourcesOf(path, draft) : undefined;
      const key = [
        difference.effect.key,
        facts.who,
        facts.footnote,
        traits,
        isOpenAnyway,
        JSON.stringify(own),
      ].join('\n');
      const known = remember(this.drafts, key, () => ({
        best: draft,
        sources: own ?? [],
        methods: new Map(),
      }));
      if (!own && known.sources.length < MAX_SOURCES)
        known.sources = distinct([...known.sources, ...this.sourcesOf(path, draft)], ({ object }) =>
          formatRef(object),
        );
      known.methods.set(path, (known.methods.get(path) ?? 0n) | methods);
      const [bits, best] = [difference.cell.methods, known.best.difference.cell.methods];
      if (bits !== best && !isOddPath(path) && methodNames(bits).length > methodNames(best).length)
        known.best = draft;
    }
  }

  private sourcesOf(path: string, { difference: { leaves, cors }, facts }: Draft): AccessSource[] {
    const isOfRule =
      facts.cause === 'rules' && facts.kind !== 'different' && this.exploration.site.kind === 'gateway';
    const field = cors ? ['spec', 'corsPolicy'] : isOfRule ? undefined : ['spec'];
    return this.causes.of(leaves, facts.request.method, path, field);
  }

  /** The changes. Each example is run once more, for the words that explain it. */
  list(): Entry[] {
    const { exploration, models } = this;
    return [...this.drafts.values()].map(
      ({ best: { difference, facts, isOpenAnyway }, sources, methods }) => {
        const [before, after] = [
          exploration.run(models[0], facts.request),
          exploration.run(models[1], facts.request),
        ];
        if (
          [before, after].some(
            ({ outcome }, side) =>
              resultKey(outcome) !== resultKey(difference.leaves[side]?.outcome ?? outcome),
          )
        )
          exploration.reportGap('Some requests are told apart in a way that the analysis cannot follow.');
        const routes = routesOf(methods, exploration.classes);
        const { targets } = difference.effect;
        const shown = ({ outcome }: Run): Outcome =>
          branchesOf(outcome).find(
            ({ outcome: { decidedBy, target } }) =>
              decidedBy === 'workload' && targets.some(({ workload }) => workload === target?.workload),
          )?.outcome ?? (outcome.status === null ? (branchesOf(outcome)[0]?.outcome ?? outcome) : outcome);
        const { kind, cause, ...rest } = facts;
        const change = {
          kind,
          cause,
          host: exploration.site.name,
          methods: methodsOfAll(routes),
          paths: exploration.classes.describe([...methods.keys()]).paths,
          routes,
          ...rest,
          sources,
          before: toVerdict(shown(before)),
          after: toVerdict(shown(after)),
        };
        return { change, isOpenAnyway };
      },
    );
  }

  private draft(path: string, difference: Difference): Draft {
    const { cell, leaves, effect, cors } = difference;
    const { space } = this.exploration;
    const request = space.exampleOf(cell.cube, path);
    request.method = methodNames(cell.methods & -cell.methods)[0] ?? request.method;
    const refused = leaves[effect.kind === 'wider' ? 0 : 1].outcome;
    const hasCredentials = request.token !== undefined || request.approvedBy !== undefined;
    const refusal =
      hasCredentials && !cors && refused.decidedBy !== 'workload' ? refused.explain() : undefined;
    const caller = describeCaller(request, cell.cube, space, refusal);
    const traits = cors
      ? ['cross-origin' as const]
      : traitsOf(request, refusal?.lack, caller.hasWildcardScope);
    const isWider = effect.kind === 'wider' && !cors;
    const isSpelling = isWider && this.reachedBefore(this.respelt(request), request, difference);
    // Where the plain path was shut too, the odd one opens for the same reason as the rest.
    const telling = isWider && !isSpelling ? traits.filter((trait) => trait !== 'path-odd') : traits;
    const cause = comesWithIstio(leaves, telling) ? 'istio' : 'rules';
    const oddities = traits.filter((trait) => ODDITIES.includes(trait)).map((trait) => TRAITS[trait][1]);
    // What comes with Istio is the same for every rule, whichever scopes each of them asks for.
    const isValid = request.token && caller.token !== 'a token that is not valid';
    const general =
      cause === 'istio' && isValid && !refusal?.lack?.startsWith('token')
        ? { ...caller, token: generalToken(traits) }
        : caller;
    const facts: Draft['facts'] = {
      kind: isSpelling ? 'different' : effect.kind,
      cause,
      who: printable(
        cors
          ? describeCors(cors)
          : whoIs(
              general,
              oddities.map((each) => `${effect.kind === 'wider' ? 'even if' : 'if'} ${each}`),
            ),
      ),
      ...(isSpelling && { footnote: 'Only its spelling differs from a request that got in before.' }),
      traits,
      request,
    };
    return {
      difference,
      facts,
      isOpenAnyway: isWider && !isSpelling && this.reachedBefore(withoutTokens(request), request, difference),
    };
  }

  private reachedBefore(twin: ExampleRequest, request: ExampleRequest, { effect }: Difference): boolean {
    if (JSON.stringify(twin) === JSON.stringify(request)) return false;
    const reached = reachedBy(this.exploration.run(this.models[0], twin).outcome);
    return effect.targets.every((target) => isAmong(target, reached, this.edits));
  }

  /** The request as an ordinary client would spell it. */
  private respelt(request: ExampleRequest): ExampleRequest {
    const { site } = this.exploration;
    const [path = '', ...query] = request.path.split('?');
    const { origin: _, 'access-control-request-method': asked, ...others } = request.headers;
    return {
      ...request,
      host: site.kind === 'gateway' ? splitHost(request.host).name : site.host,
      path: [plainPathOf(path), ...query].join('?'),
      headers: asked === undefined ? request.headers : others,
      serverName: undefined,
    };
  }
}

function generalToken(traits: readonly RequestTrait[]): string {
  const place = traits.find((trait) => trait === 'token-in-query' || trait.startsWith('token-scheme'));
  return place ? `a valid token, even if ${TRAITS[place][1]}` : 'a valid token';
}

function withoutTokens({ token: _, ...request }: ExampleRequest): ExampleRequest {
  const [path = '', query = ''] = request.path.split('?');
  const kept = query.split('&').filter((pair) => pair !== '' && !pair.includes(MALFORMED_TOKEN));
  return {
    ...request,
    path: kept.length > 0 ? `${path}?${kept.join('&')}` : path,
    headers: Object.fromEntries(
      Object.entries(request.headers).filter(([, value]) => !value.includes(MALFORMED_TOKEN)),
    ),
  };
}

function describeCors({ kind, origins: { answers, sample }, grants }: CorsChange): string {
  const named = answers.flatMap(({ isYes, question: { pattern } }) =>
    isYes && pattern && pattern.test('*') !== true ? [pattern.source] : [],
  );
  const origins =
    named.length > 0
      ? distinct(named).map(quote).join(' and ')
      : `any origin, such as ${quote(String(sample))}`;
  const shown = grants.includes('read answers') ? grants.filter((grant) => !/ the /.test(grant)) : grants;
  return `web pages of ${origins}, which may ${kind === 'wider' ? 'now' : 'no longer'} ${shown.join(' and ')}`;
}

/** Who checks a request on its way. */
function enforcerOf({ outcome: { decidedBy, target }, journey }: Leaf): 'oathkeeper' | 'sidecar' | 'nobody' {
  if (
    decidedBy === 'oathkeeper' ||
    journey.trail.some(({ resource }) => resource.type === 'oathkeeper.ory.sh/Rule')
  )
    return 'oathkeeper';
  const proxy = target && journey.model.inboundOf(target.workload).proxy;
  return proxy && proxy.allow.policies.length + proxy.providers.length > 0 ? 'sidecar' : 'nobody';
}

function comesWithIstio(leaves: readonly [Leaf, Leaf], traits: readonly RequestTrait[]): boolean {
  if (enforcerOf(leaves[0]) === enforcerOf(leaves[1])) return false;
  // Only the versions that Oathkeeper serves have a CORS policy by default.
  if (traits.includes('cross-origin')) return leaves[1].journey.cors === undefined;
  const outcomes = leaves.map(({ outcome }) => outcome);
  if (outcomes.some(({ decidedBy }) => decidedBy === 'gateway-cors')) return false;
  const statuses = outcomes
    .map(({ status }) => status)
    .sort()
    .join();
  const isBadToken = traits.includes('token-malformed') || traits.includes('token-issuer-other');
  // A sidecar answers 403 where Oathkeeper answers 401, and refuses a bad token even where none is needed.
  if (
    statuses === '401,403' ||
    (isBadToken && statuses === '200,401' && outcomes[1]?.decidedBy === 'sidecar-jwt')
  )
    return true;
  return traits.some((trait) => TRAITS[trait][0]);
}

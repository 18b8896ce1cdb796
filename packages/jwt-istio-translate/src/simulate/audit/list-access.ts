import { type Objects, printable, type Result } from '@pureplane/core';
import { capDiagnostics, checkOptions, FLAG, succeed } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import type { AnalysisCode } from '../compare/compare.js';
import { reachedBy, resultKey } from '../compare/effects.js';
import { reportUnseenRoutes } from '../compare/unjudged.js';
import { cellOf, weakest } from '../explore/cells.js';
import type { ExampleRequest } from '../explore/example.js';
import type { Exploration, Leaf } from '../explore/exploration.js';
import { Reach } from '../explore/reach.js';
import { methodNames } from '../explore/requests.js';
import { allNames, sitesOf } from '../explore/sites.js';
import { isOddPath } from '../explore/traits.js';
import type { Model } from '../model/model.js';
import { isOfType } from '../model/resource.js';
import { SERVICES } from '../model/services.js';
import { API_RULE, hostsNamedBy } from '../model/unread.js';
import type { Target } from '../pipeline/outcome.js';
import { readState, warningsOf } from '../state/state.js';
import { describeCaller, needsOf } from '../survey/callers.js';
import { routesOf } from '../survey/routes.js';
import { limitsOf, Survey, toAccessSource } from '../survey/survey.js';
import type { AccessOptions, AccessRoute, AccessSource, Unjudged } from '../survey/types.js';

/** Requests that reach a workload, and the least that they need to. */
export interface AccessEntry extends AccessRoute {
  /** A host at the gateways, a wildcard, or the full name of a Service that is called directly. */
  host: string;
  /** `nothing`, or all that a caller needs, in words. Where there are alternatives, each is an entry. */
  needs: string;
  /** Whether anyone outside the cluster gets in, with no token, certificate, approval or particular address. */
  open: boolean;
  /** `namespace/name`. */
  service: string;
  /** The container's. */
  port?: number;
  /** The route, and the policy that allows it if that is written by hand. */
  sources: AccessSource[];
  /** One such request. */
  request: ExampleRequest;
}

/** What can be reached. */
export interface AccessList {
  /** Those that are open come first. */
  entries: AccessEntry[];
  /** What is not modelled, and may let in more. */
  unjudged: Unjudged[];
  /** Whether `unjudged` is empty. */
  exhaustive: boolean;
  /** What stands in for objects that were not given, each as a sentence. */
  assumptions: string[];
}

/** The unread kinds that have routes of their own. */
const ROUTING_KIND = /\/(?:APIRule|Ingress|ListenerSet|\w+Route)$/;

/** Options of {@link listAccess}. */
export interface ListAccessOptions extends AccessOptions {
  /** Also list what callers inside the cluster can reach. */
  readonly inCluster?: boolean | undefined;
}

/**
 * Lists every way from outside the cluster to a workload, with what a caller needs for it.
 *
 * @example
 * const { entries } = unwrap(listAccess(objects, { emulate: '3.10' }));
 * // [{ host: 'shop.example.com', methods: ['GET'], paths: ['/health'], needs: 'nothing', service: 'demo/shop', … }]
 */
export function listAccess(
  objects: Objects,
  options: ListAccessOptions = {},
): Result<AccessList, AnalysisCode> {
  const limits = limitsOf(options);
  checkOptions<Pick<ListAccessOptions, 'inCluster'>>(options, { inCluster: FLAG }, TypeError);
  const state = readState(objects, options, limits);
  if (!state.ok) return state;
  const { model, deployments } = state.value;
  const survey = new Survey([state.value], options);
  for (const resource of model.inventory.own) {
    if (
      !(resource.unread[0]?.length === 1 && ROUTING_KIND.test(resource.type)) ||
      survey.isAccepted(resource)
    )
      continue;
    const fault = resource.type === API_RULE ? state.value.deploymentOf(resource)?.refusal : undefined;
    const reason = fault ? `It cannot be translated: ${fault.message}` : 'Its kind is not modelled.';
    survey.report({ resource, path: fault?.path ?? ['spec'] }, reason, hostsNamedBy(resource));
  }
  for (const service of model.inventory.keys(SERVICES)) reportUnseenRoutes(service, survey);
  const sites = sitesOf(allNames([model]), [model]).filter(
    ({ kind }) => options.inCluster || kind !== 'cluster',
  );
  const entries: AccessEntry[] = [];
  for (const [done, site] of survey.visit(sites)) {
    options.onProgress?.(done, sites.length);
    for (const entry of entriesOf(survey.explore(site, [new Reach(model, site)]), model, survey))
      entries.push(entry);
  }
  const { unjudged } = survey;
  const list = {
    entries: entries.sort((a, b) => Number(b.open) - Number(a.open)),
    unjudged,
    exhaustive: unjudged.length === 0,
    assumptions: survey.assumptions(),
  };
  const warnings = warningsOf(deployments.filter(({ exposure }) => exposure));
  return succeed(list, capDiagnostics([...state.diagnostics, ...warnings, ...survey.warnings()], limits));
}

function entriesOf(exploration: Exploration, model: Model, survey: Survey): AccessEntry[] {
  const { space, classes, site } = exploration;
  const drafts = new Map<
    string,
    { entry: Omit<AccessEntry, keyof AccessRoute>; methods: Map<string, bigint> }
  >();
  for (const path of classes.paths) {
    const leaves = exploration.leaves(model, path);
    survey.noteDoubts(exploration, leaves);
    for (const { journey } of leaves) for (const absence of journey.absences) exploration.reportGap(absence);
    const reaching = leaves
      .filter(({ outcome }) => reachedBy(outcome).length > 0)
      .map((leaf) => ({ leaf, key: resultKey(leaf.outcome), cell: cellOf(leaf.cube, space) }));
    for (const { leaf, cell } of weakest(reaching, (kept, item) => kept.key === item.key)) {
      const request = { ...space.exampleOf(cell.cube, path), method: methodNames(cell.methods)[0] ?? 'GET' };
      const caller = describeCaller(request, cell.cube, space);
      const isOpen =
        !caller.origin && !caller.token && caller.approvals.length === 0 && !request.clientCertificate;
      const sources = sourcesOf(leaf, request.method, path, survey);
      for (const { destination, port } of distinct(
        reachedBy(leaf.outcome),
        (target: Target) => `${target.destination.name} ${target.port}`,
      )) {
        const facts = {
          host: site.name,
          needs: printable(needsOf(caller)),
          open: isOpen,
          service: destination.name,
          ...(port !== undefined && { port }),
          sources,
        };
        const key = JSON.stringify(facts);
        const draft = drafts.get(key) ?? { entry: { ...facts, request }, methods: new Map<string, bigint>() };
        draft.methods.set(path, (draft.methods.get(path) ?? 0n) | cell.methods);
        drafts.set(key, draft);
      }
    }
  }
  return [...drafts.values()].flatMap(({ entry: { host, request, ...rest }, methods }) =>
    routesOf(methods, classes).map((route) => {
      const [path = request.path] = [...methods]
        .filter(([, bits]) => methodNames(bits).join() === route.methods.join())
        .map(([each]) => each)
        .sort((a, b) => Number(isOddPath(a)) - Number(isOddPath(b)));
      const query = request.path.includes('?') ? request.path.slice(request.path.indexOf('?')) : '';
      return {
        host,
        ...route,
        ...rest,
        request: { ...request, method: route.methods[0] ?? request.method, path: path + query },
      };
    }),
  );
}

function sourcesOf(
  { journey }: Leaf,
  method: string,
  path: string,
  { rules: [rules] }: Survey,
): AccessSource[] {
  const steering = journey.trail.filter(({ resource }) =>
    isOfType(
      resource,
      'networking.istio.io/VirtualService',
      'gateway.networking.k8s.io/HTTPRoute',
      'security.istio.io/AuthorizationPolicy',
    ),
  );
  const all = (steering.length > 0 ? steering : journey.trail.slice(0, 1)).map((source) => {
    const { origin } = source.resource;
    const index = origin && rules?.indexAt(origin, method, path);
    return toAccessSource(
      origin && index !== undefined ? { resource: origin, path: ['spec', 'rules', index] } : source,
    );
  });
  return distinct(all, (source) => JSON.stringify(source));
}

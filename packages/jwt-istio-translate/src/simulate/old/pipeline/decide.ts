import { merge } from '../../../collections.js';
import type { Model } from '../model/model.js';
import type { Call, PathNormalization } from './call.js';
import { applyRequestHeaders } from './gateway.js';
import { type Arrival, type Itinerary, planItinerary } from './itinerary.js';
import { normalizePath } from './normalize.js';
import { describePass, passRule } from './oathkeeper.js';
import { isOutcome, type Outcome, undetermined } from './outcome.js';
import { passSidecar } from './sidecar.js';
import type { Steps, World } from './world.js';

/** An HTTP request to decide. It is taken to use HTTPS. */
export interface MeshRequest {
  method: string;
  /** The Host header. */
  host: string;
  /** With the query, if any. */
  path: string;
  headers?: Readonly<Record<string, string | readonly string[] | undefined>> | undefined;
  /**
   * Makes this an in-cluster call by that peer, straight to the Service that `host` names:
   * `cluster.local/ns/<namespace>/sa/<account>`, or `''` for a caller without mutual TLS.
   */
  sourcePrincipal?: string | undefined;
}

/** The request as the first proxy reads it, or `undefined` if that refuses it outright. */
export function toCall(
  { method, host, path: target, headers: given = {} }: MeshRequest,
  normalization: PathNormalization,
): Call | undefined {
  const mark = target.includes('?') ? target.indexOf('?') : target.length;
  const path = normalizePath(target.slice(0, mark), normalization);
  if (path === undefined || !/^[A-Z][A-Z-]*$/.test(method)) return undefined;
  const headers = new Map<string, string>();
  for (const [written, values] of Object.entries(given)) {
    const name = written.toLowerCase();
    for (const value of typeof values === 'string' ? [values] : (values ?? [])) {
      if (/[\0\r\n]/.test(value)) return undefined;
      const earlier = headers.get(name);
      headers.set(
        name,
        earlier === undefined ? value.trim() : `${earlier}${name === 'cookie' ? '; ' : ','}${value.trim()}`,
      );
    }
  }
  return { method, host, path, query: target.slice(mark), headers, unknownHeaders: [] };
}

/** Takes a request through every stage. The first refusal is final. */
export function* decide(model: Model, request: MeshRequest, world: World): Steps<Outcome> {
  const call = toCall(request, world.pathNormalization);
  if (call === undefined) {
    const explain = (): string =>
      'Envoy refuses the request as malformed. It needs an upper-case method, a path from "/" with no space, "#" or %00, and headers with no line break.';
    return { decidedBy: 'gateway', status: 400, explain };
  }
  const itinerary = planItinerary(model, call, request.sourcePrincipal);
  const outcome = yield* travel(itinerary, call, world);
  const { route, corsHeaders } = itinerary;
  if (route === undefined || outcome.status === null) return outcome;
  const { set, add } = route.spec.headers.response;
  const routeHeaders = Object.entries({ ...add, ...set }).map(([name, value]) => [name.toLowerCase(), value]);
  return merge(outcome, {
    headers: { ...outcome.headers, ...Object.fromEntries(routeHeaders), ...corsHeaders },
  });
}

/** Takes a request along its itinerary. */
export function* travel({ route, rule, end }: Itinerary, sent: Call, world: World): Steps<Outcome> {
  const call = route ? applyRequestHeaders(route, sent) : sent;
  const passed = rule ? yield* passRule(rule, call, world) : { call, acceptedBy: '' };
  if (isOutcome(passed)) return passed;
  if (isOutcome(end)) return end;
  const outcome = yield* reachWorkload(end, { ...passed.call, host: end.host }, world);
  const object = outcome.object ?? (outcome.blame ? undefined : (rule ?? route)?.object);
  return merge(outcome, {
    explain: rule ? () => `${describePass(rule, passed.acceptedBy)} ${outcome.explain()}` : outcome.explain,
    object,
    service: end.service,
    acceptedBy: passed.acceptedBy + (outcome.acceptedBy ?? ''),
  });
}

function* reachWorkload(
  { service, workloads, principal, port }: Arrival,
  call: Call,
  world: World,
): Steps<Outcome> {
  const outcomes: Outcome[] = [];
  for (const workload of workloads)
    outcomes.push(yield* passSidecar(workload, { call, principal, port, identity: undefined }, world));
  const [first] = outcomes;
  if (first && outcomes.every(({ status }) => status === first.status)) return first;
  return undetermined({
    unknown: `which Pod of Service ${service} gets the request, since they differ in sidecar or policies`,
  });
}

import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { distinct, merge } from '../../collections.js';
import {
  type Backend,
  type HeaderChanges,
  MAX_DESTINATIONS,
  type Route,
  type RouteTable,
} from '../model/routes.js';
import { and, every, isUnknown } from '../model/truth.js';
import { type Call, withTarget } from './call.js';
import { applyCors } from './cors.js';
import { type Facts, holds } from './facts.js';
import { answer, type Branch, isOutcome, mapOutcome, type Outcome, oneOf, undetermined } from './outcome.js';
import { changeHeaders, changeResponse, locationOf, rewritePath } from './rewrite.js';
import type { Steps } from './world.js';

/** Takes a request from a route to one of its destinations. */
export type Forward = (backend: Backend, call: Call, route: Route) => Steps<Outcome>;

/** The first route that takes a request, or the proxy's 404. */
export function selectRoute(table: RouteTable, facts: Facts): Route | Outcome {
  const candidates = table.about(facts.call.path);
  for (const route of candidates) {
    const matches = and(route.path?.test(facts.call.path) ?? true, () =>
      every(route.conditions, (each) => holds(each, facts)),
    );
    if (isUnknown(matches)) return undetermined(matches, route.source);
    if (matches) return route;
  }
  // Istio drops a VirtualService that has no route for the caller's labels, and the Service then answers.
  const [first, ...others] = table.routes.map(({ conditions }) =>
    conditions.find(({ field }) => field === 'sourceLabels'),
  );
  if (first?.on === 'unread' && others.every(Boolean)) return undetermined(first.doubt);
  return answer(
    'gateway',
    404,
    () => explainNoRoute(candidates, facts.call),
    (candidates[0] ?? table.routes[0])?.source,
  );
}

function explainNoRoute(candidates: readonly Route[], { method, host, path }: Call): string {
  if (candidates.length === 0) return `No route of ${quote(host)} matches the path ${quote(path)}.`;
  const conditions = candidates.flatMap((route) => route.conditions);
  const methods = conditions.flatMap((each) => (each.on === 'method' ? each.values : []));
  if (methods.length === candidates.length && methods.every(({ test }) => test(method) !== true)) {
    const listed = distinct(methods.map(({ source }) => quote(source))).join(' or ');
    return `No route takes ${method} for ${quote(path)}, only methods that match ${listed}.`;
  }
  const fields = distinct(conditions.map(({ field }) => quote(field))).join(', ');
  return `The routes of ${quote(host)} for the path ${quote(path)} also have conditions (${fields}), and none has all of its own met.`;
}

/** What a route does with a request: it answers, redirects, or rewrites and forwards it. */
export function* followRoute(route: Route, { call, journey, peer }: Facts, forward: Forward): Steps<Outcome> {
  const { action, source } = route;
  journey.trail.push(source);
  journey.doubts.push(...route.doubts);
  if (action.type === 'respond') {
    const outcome = answer(
      'gateway',
      action.status,
      () => 'The route answers directly.',
      source,
      action.body,
    );
    return { ...outcome, headers: changeResponse({}, action.response, call) };
  }
  if (action.type === 'redirect') {
    const location = locationOf(action.redirect, call, peer.port ?? 80);
    const outcome = answer(
      'gateway',
      action.redirect.status,
      () => `The route redirects to ${quote(location.replace(/\?.*/s, ''))}.`,
      source,
    );
    return { ...outcome, headers: changeResponse({ location }, action.response, call) };
  }
  const { backends, rewrite, cors } = action;
  journey.cors ??= cors;
  const allowed = cors ? applyCors(cors, source, call, journey) : { added: {} };
  if (isOutcome(allowed)) return allowed;
  const path = rewrite ? rewritePath(call.path, rewrite) : call.path;
  if (isUnknown(path)) return undetermined(path, source);
  if (backends.length === 0)
    return undetermined(
      route.doubts[0] ?? { unknown: `a route of ${formatRef(source.resource.ref)} that has no destination` },
      source,
    );
  if (backends.length > MAX_DESTINATIONS) return tooManyDestinations(route);
  const total = backends.reduce((sum, { weight }) => sum + weight, 0);
  const branches: Branch[] = [];
  for (const backend of backends) {
    let sent = backend.request.reduce(changeHeaders, call);
    if (path !== call.path) sent = withTarget(sent, path + call.query);
    if (backend.authority) sent = { ...sent, host: backend.authority };
    const outcome = withResponse(yield* forward(backend, sent, route), backend.response, allowed.added, call);
    if (backends.length === 1) return outcome;
    branches.push({ outcome, share: backend.weight / total });
  }
  return oneOf(branches, () => `which of ${backends.length} destinations the route picks`, source);
}

function tooManyDestinations({ source }: Route): Outcome {
  const unknown = `a route of ${formatRef(source.resource.ref)} with more than ${MAX_DESTINATIONS} destinations`;
  return undetermined({ unknown }, source);
}

function withResponse(
  outcome: Outcome,
  changes: readonly HeaderChanges[],
  cors: Record<string, string>,
  call: Call,
): Outcome {
  const writes = changes.some(({ set, add }) => set.length + add.length > 0) || Object.keys(cors).length > 0;
  if (!writes) return outcome;
  return mapOutcome(outcome, (one) => {
    const changed = changes.reduce((headers, each) => changeResponse(headers, each, call), one.headers ?? {});
    return one.status === null ? one : merge(one, { headers: { ...changed, ...cors } });
  });
}

/** A refusal by one of a proxy's filters gets the response headers of the route that the request would have taken. */
export function refuseOnRoute(refusal: Outcome, route: Route | Outcome, call: Call): Outcome {
  if (isOutcome(route) || route.action.type !== 'forward' || refusal.status === null) return refusal;
  if (route.action.backends.length > MAX_DESTINATIONS) return tooManyDestinations(route);
  const branches = route.action.backends.map(({ response }) => ({
    outcome: withResponse(refusal, response, {}, call),
    share: undefined,
  }));
  return branches.every(({ outcome }) => outcome === refusal)
    ? refusal
    : oneOf(branches, () => 'the destination that the route picks');
}

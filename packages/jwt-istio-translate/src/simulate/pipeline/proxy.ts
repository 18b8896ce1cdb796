import type { Envoy } from '../model/proxies.js';
import type { Source } from '../model/resource.js';
import type { Route } from '../model/routes.js';
import type { Call } from './call.js';
import type { Facts, Peer } from './facts.js';
import { malformed, normalizeCall } from './normalize.js';
import { isOutcome, type Journey, type Outcome, undetermined } from './outcome.js';
import { askAuthorizer, authorize, type Grant } from './policies.js';
import { refuseOnRoute } from './routing.js';
import { authenticate } from './tokens.js';
import type { Steps } from './world.js';

/** A request that a proxy lets through, and is yet to route. */
export interface Passed {
  readonly facts: Facts;
  /** The request as the proxy first read it. Envoy routes by this, unless it has verified a token since. */
  readonly read: Call;
  readonly grant: Grant;
}

/** How the port that a request arrives on treats it. */
export interface Listener {
  /** What makes it one that is not read as HTTP. */
  readonly tcp?: Source | undefined;
  /** A gateway's route, or its own answer if it has none. A sidecar has a route for every request. */
  readonly routeOf?: (facts: Facts) => Route | Outcome;
}

/**
 * The pipeline of every proxy, a gateway's or a sidecar's: normalize, external authorizer, tokens, policies.
 * Each stage sees what the one before it left.
 */
export function* passProxy(
  proxy: Envoy,
  peer: Peer,
  sent: Call,
  journey: Journey,
  { tcp, routeOf }: Listener,
): Steps<Passed | Outcome> {
  journey.doubts.push(...proxy.doubts);
  const read = tcp ? sent : normalizeCall(sent, journey.model.settings);
  if (read === undefined) return malformed(proxy.workload.isGateway ? 'gateway' : 'sidecar-rbac');
  const start: Facts = { journey, proxy, peer, call: read, identity: undefined };
  const refuse = (outcome: Outcome, known: Facts): Outcome =>
    // An analysis does not compare the headers of a refusal.
    routeOf && !journey.world.watcher ? refuseOnRoute(outcome, routeOf(known), known.call) : outcome;
  const first = proxy.custom.policies.length > 0 ? routeOf?.(start) : undefined;
  if (first && isOutcome(first) && first.status === null) return first;
  const way = tcp ? 'tcp' : first && isOutcome(first) && first.status === 404 ? 'unrouted' : 'http';
  const approved = proxy.custom.policies.length > 0 ? yield* askAuthorizer(proxy, start, way) : read;
  if (isOutcome(approved)) return refuse(approved, start);
  const authenticated =
    proxy.providers.length > 0 && !tcp
      ? yield* authenticate(proxy.providers, { ...start, call: approved })
      : { call: approved, identities: [] };
  if (isOutcome(authenticated)) return refuse(authenticated, start);
  const [identity, ...others] = authenticated.identities;
  const facts: Facts = { journey, proxy, peer, call: authenticated.call, identity };
  const grant = authorize(proxy, facts, tcp);
  if (
    others.some(
      (other) => isOutcome(authorize(proxy, { ...facts, identity: other }, tcp)) !== isOutcome(grant),
    )
  )
    return undetermined({ unknown: 'which of two valid tokens Istio takes the claims from' });
  return isOutcome(grant) ? refuse(grant, identity ? facts : start) : { facts, read, grant };
}

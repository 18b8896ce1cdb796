import type { Envoy } from '../model/proxies.js';
import type { Source } from '../model/resource.js';
import type { Call } from './call.js';
import type { Facts, Peer } from './facts.js';
import { normalizeCall } from './normalize.js';
import { answer, isOutcome, type Journey, type Outcome, undetermined } from './outcome.js';
import { askAuthorizer, authorize, type Grant } from './policies.js';
import { authenticate } from './tokens.js';
import type { Steps } from './world.js';

/** A request that a proxy lets through, and is yet to route. */
export interface Passed {
  readonly facts: Facts;
  /** The request as the proxy first read it. Envoy routes by this, unless it has verified a token since. */
  readonly read: Call;
  readonly grant: Grant;
}

/**
 * The pipeline of every proxy, a gateway's or a sidecar's: normalize, external authorizer, tokens, policies.
 * Each stage sees what the one before it left. `tcp` is what makes the port one that is not read as HTTP.
 */
export function* passProxy(
  proxy: Envoy,
  peer: Peer,
  sent: Call,
  journey: Journey,
  tcp?: Source,
): Steps<Passed | Outcome> {
  journey.doubts.push(...proxy.doubts);
  const read = tcp ? sent : normalizeCall(sent, journey.model.settings);
  if (read === undefined) {
    const reason = (): string =>
      'Envoy refuses the request as malformed. It needs a method that it knows, in upper case, and a path from "/" with no space or %00.';
    return answer(
      proxy.workload.isGateway ? 'gateway' : 'sidecar-rbac',
      400,
      reason,
      undefined,
      'Bad Request',
    );
  }
  const start: Facts = { journey, proxy, peer, call: read, identity: undefined };
  const approved =
    proxy.custom.policies.length > 0 ? yield* askAuthorizer(proxy, start, tcp !== undefined) : read;
  if (isOutcome(approved)) return approved;
  const authenticated =
    proxy.providers.length > 0 && !tcp
      ? yield* authenticate(proxy.providers, { ...start, call: approved })
      : { call: approved, identities: [] };
  if (isOutcome(authenticated)) return authenticated;
  const [identity, ...others] = authenticated.identities;
  const facts: Facts = { journey, proxy, peer, call: authenticated.call, identity };
  const grant = authorize(proxy, facts, tcp);
  if (
    others.some(
      (other) => isOutcome(authorize(proxy, { ...facts, identity: other }, tcp)) !== isOutcome(grant),
    )
  )
    return undetermined({ unknown: 'which of two valid tokens Istio takes the claims from' });
  return isOutcome(grant) ? grant : { facts, read, grant };
}

import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { type Condition, holdsForTcp } from '../model/conditions.js';
import type { PolicyRule, RuleSet } from '../model/policies.js';
import type { Envoy } from '../model/proxies.js';
import { isOfType, type Source } from '../model/resource.js';
import { and, every, isUnknown, some, type Truth, type Unknown } from '../model/truth.js';
import { type Call, header, withHeaders } from './call.js';
import { type Facts, holds } from './facts.js';
import { explainRefusal } from './near-miss.js';
import { answer, type Explanation, type Outcome, undetermined } from './outcome.js';
import { type Steps, settled } from './world.js';

/** A rule that matches, or failing that, one that may. */
interface Match {
  readonly source: Source;
  readonly unknown?: Unknown;
}

/** What lets a request through: the ALLOW rule, if any policy asks for one. */
export interface Grant {
  readonly source: Source | undefined;
}

function findMatch(rules: readonly PolicyRule[], test: (condition: Condition) => Truth): Match | undefined {
  let doubt: Match | undefined;
  const named = (condition: Condition): Truth => {
    const truth = test(condition);
    return isUnknown(truth) && condition.on !== 'unread'
      ? { unknown: `${condition.field}, which tests ${truth.unknown}` }
      : truth;
  };
  const all = (conditions: readonly Condition[]): Truth => every(conditions, named);
  for (const { source, to, from, when } of rules) {
    const matches = and(
      and(some(to, all), () => some(from, all)),
      () => all(when),
    );
    if (matches === true) return { source };
    if (matches !== false) doubt ??= { source, unknown: matches };
  }
  return doubt;
}

function matchHttp(rules: RuleSet, facts: Facts): Match | undefined {
  return rules.policies.length === 0
    ? undefined
    : findMatch(rules.about(facts.call.path), (each) => holds(each, facts));
}

/** On a TCP port, Istio drops an ALLOW rule that has an HTTP field, and drops only that field from any other rule. */
function matchTcp({ rules }: RuleSet, facts: Facts, allows: boolean): Match | undefined {
  const kept = allows
    ? rules.filter(({ to, from, when }) => [...to, ...from, when].flat().every(holdsForTcp))
    : rules;
  // No header is read there, so the client's address is the peer's.
  return findMatch(
    kept,
    (condition) =>
      !holdsForTcp(condition) ||
      holds(condition.on === 'clientAddress' ? { ...condition, on: 'peerAddress' } : condition, facts),
  );
}

function denial({ workload }: Envoy, explain: () => Explanation): Outcome {
  return {
    decidedBy: workload.isGateway ? 'gateway' : 'sidecar-rbac',
    status: 403,
    body: 'RBAC: access denied',
    explain,
  };
}

/** CUSTOM policies: the request as the external authorizer leaves it, or the refusal. */
export function* askAuthorizer(
  proxy: Envoy,
  facts: Facts,
  way: 'http' | 'tcp' | 'unrouted',
): Steps<Call | Outcome> {
  const isTcp = way === 'tcp';
  const { call, journey } = facts;
  const match = isTcp ? matchTcp(proxy.custom, facts, false) : matchHttp(proxy.custom, facts);
  if (match === undefined) return call;
  const { source } = match;
  if (match.unknown) return undetermined(match.unknown, source);
  journey.trail.push(source);
  const [name = '', ...others] = distinct(proxy.custom.policies.map(({ spec }) => spec.provider?.name ?? ''));
  if (others.length > 0) {
    const names = [name, ...others].map(quote).join(', ');
    const reason = `The workload has several external authorizers (${names}), so Istio denies what they cover.`;
    return denial(proxy, () => ({ reason, source }));
  }
  // Kyma writes the list from another object, so a ConfigMap that has none may not be the one in force.
  const { extensionProviders } = journey.model.settings.config;
  const provider = extensionProviders?.find((entry) => entry.name === name);
  const service = provider?.envoyExtAuthzHttp ?? provider?.envoyExtAuthzGrpc;
  if (extensionProviders && !service) {
    const reason = `The mesh has no external authorizer ${quote(name)} among its extensionProviders, so Istio denies what the policy covers.`;
    return denial(proxy, () => ({ reason, source }));
  }
  // Envoy asks nobody about a request that has no route.
  if (way === 'unrouted' || (isTcp && provider?.envoyExtAuthzHttp)) return call;
  if (isTcp)
    return undetermined(
      { unknown: `whether the external authorizer ${quote(name)} is asked about a TCP connection` },
      source,
    );
  const decision = yield* settled(journey.world.authorize(name, call));
  if (isUnknown(decision)) return undetermined(decision, source);
  const {
    allowed,
    status = 403,
    headers = {},
  } = decision === 'failed' ? { allowed: service?.failOpen === true } : decision;
  const written = Object.entries(headers).map(([key, value]) => [key.toLowerCase(), value] as const);
  if (allowed)
    return written.length === 0
      ? call
      : withHeaders(
          call,
          written.map(([key, value]) => [key, header(value)]),
        );
  return {
    ...answer('ext-authz', status, () => ''),
    headers: Object.fromEntries(written),
    explain: () => ({
      reason: `The external authorizer ${quote(name)} refuses the request.`,
      source,
      lack: 'authorizer-refuses',
    }),
  };
}

/** DENY policies, and then ALLOW policies. */
export function authorize(proxy: Envoy, facts: Facts, tcp: Source | undefined): Grant | Outcome {
  const { trail } = facts.journey;
  const onTcp = (what: string): string =>
    tcp ? ` ${formatRef(tcp.resource.ref)} makes the port plain TCP, where ${what}. Name the port http.` : '';
  const denied = tcp ? matchTcp(proxy.deny, facts, false) : matchHttp(proxy.deny, facts);
  if (denied && !denied.unknown) {
    const { source } = denied;
    trail.push(source);
    return denial(proxy, () => ({
      source,
      reason: `${formatRef(source.resource.ref)} denies the request${atGateway(proxy, source)}.${onTcp('a DENY rule loses its HTTP fields')}`,
    }));
  }
  const granted = tcp ? matchTcp(proxy.allow, facts, true) : matchHttp(proxy.allow, facts);
  const [first] = proxy.allow.policies;
  if (first && granted === undefined) {
    const source = { resource: first, path: ['spec'] };
    return denial(proxy, () =>
      tcp
        ? {
            source,
            reason: `No ALLOW policy admits the connection.${onTcp('an ALLOW rule with an HTTP field is dropped')}`,
          }
        : explainRefusal(proxy, facts),
    );
  }
  const doubt = denied ?? granted;
  if (doubt?.unknown) return undetermined(doubt.unknown, doubt.source);
  if (granted) trail.push(granted.source);
  return { source: granted?.source };
}

function atGateway({ workload }: Envoy, { resource }: Source): string {
  if (!workload.isGateway) return '';
  const hasSelector =
    isOfType(resource, 'security.istio.io/AuthorizationPolicy') &&
    Object.keys(resource.spec).some((key) => /^(?:selector|targetRef)/.test(key));
  return hasSelector
    ? ' at the gateway'
    : ' at the gateway, to which it applies too, since it has no selector';
}

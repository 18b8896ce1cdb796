import { formatRef } from '@pureplane/core';
import { quote, valueAt } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import type { Condition } from '../model/conditions.js';
import { splitHost } from '../model/hosts.js';
import type { Pattern } from '../model/pattern.js';
import type { PolicyRule } from '../model/policies.js';
import type { Envoy } from '../model/proxies.js';
import { isOfType } from '../model/resource.js';
import { describeLocation } from '../model/token-location.js';
import { headerOf } from './call.js';
import { type Facts, holds } from './facts.js';
import type { Explanation } from './outcome.js';

/** What is wrong with a request, as one rule sees it. */
interface Miss {
  readonly rule: PolicyRule;
  /** The conditions of its nearest `to` that fail. */
  readonly uncovered: readonly Condition[];
  /** The conditions of its nearest `from`, and of its `when`, that fail. */
  readonly unmet: readonly Condition[];
}

type Listed = Exclude<Condition, { on: 'unread' }>;

/** Why no ALLOW policy lets a request through, told by the rule that came nearest. */
export function explainRefusal(proxy: Envoy, given: Facts): Explanation {
  // An analysis must not take these questions for the request's own.
  const { watcher: _, ...world } = given.journey.world;
  const facts = { ...given, journey: { ...given.journey, world } };
  const failing = (conditions: readonly Condition[]): Condition[] =>
    conditions.filter((each) => holds(each, facts) !== true);
  const nearest = (lists: PolicyRule['to']): Condition[] =>
    lists.map(failing).sort((a, b) => a.length - b.length)[0] ?? [];
  const missOf = (rule: PolicyRule): Miss => ({
    rule,
    uncovered: nearest(rule.to),
    unmet: [...nearest(rule.from), ...failing(rule.when)],
  });
  const [covering] = proxy.allow
    .about(facts.call.path)
    .map(missOf)
    .filter(({ uncovered }) => uncovered.length === 0)
    .sort((a, b) => progressOf(b, facts) - progressOf(a, facts));
  const [unmet] = covering?.unmet ?? [];
  if (covering && unmet && unmet.on !== 'unread') {
    const { source } = covering.rule;
    return { source, ...explainCaller(unmet, formatRef(source.resource.ref), proxy, facts) };
  }
  const { method, path, host } = facts.call;
  const who = proxy.workload.isGateway ? 'gateway' : 'workload';
  const general = `The ${who} has ALLOW policies, so all else is denied, and none covers ${method} ${quote(path)} on ${quote(host)}.`;
  const near = proxy.allow.rules.map(missOf).flatMap(({ rule: { source }, uncovered: [only, ...more] }) => {
    if (only === undefined || only.on === 'unread' || more.length > 0) return [];
    const policy = formatRef(source.resource.ref);
    const mistake = findOperationMistake(only, policy, facts);
    const plain = `${policy} comes nearest, and fails only on its ${only.field}${listOf(only)}.`;
    // A rule for another path is further off than one for this path.
    return [
      { source, rank: mistake ? 2 : Number(only.on !== 'path'), reason: `${general} ${mistake ?? plain}` },
    ];
  });
  const [best] = near.sort((a, b) => b.rank - a.rank);
  if (best) return { source: best.source, reason: best.reason };
  const empty = proxy.allow.policies.find(({ spec }) => !spec.rules?.length);
  const resource = empty ?? proxy.allow.policies[0];
  const note = empty
    ? ` ${formatRef(empty.ref)} has no rules, so it allows nothing${proxy.workload.isGateway && !empty.spec.selector ? ', and without a selector it applies to the gateway too' : ''}.`
    : '';
  return { source: resource && { resource, path: ['spec'] }, reason: general + note };
}

/** A rule that fails on a later check, or on a claim that the token has, is nearer. */
function progressOf({ unmet }: Miss, { identity }: Facts): number {
  const [first] = unmet;
  if (first?.on === 'requestPrincipal') return 1;
  if (first?.on !== 'claim' && first?.on !== 'header') return 0;
  const isPresent = first.on === 'claim' && valueAt(identity?.jwt.claims, first.claim) !== undefined;
  return 2 + Number(isPresent) + 1 / (1 + unmet.length);
}

function sourcesOf(values: readonly { source: string }[]): string {
  const all = distinct(values.map(({ source }) => quote(source)));
  return all.slice(0, 5).join(' or ') + (all.length > 5 ? ' or others' : '');
}

function listOf({ values, notValues }: Listed): string {
  const parts = [sourcesOf(values), notValues.length > 0 ? `not ${sourcesOf(notValues)}` : ''];
  return ` (${parts.filter(Boolean).join(', but ')})`;
}

function findOperationMistake(
  condition: Listed,
  policy: string,
  { call, peer, proxy, journey }: Facts,
): string | undefined {
  const takes = (text: string): boolean =>
    'name' in condition || condition.on === 'requestPrincipal'
      ? false
      : condition.values.some(({ test }) => test(text) === true);
  const { method, host, path } = call;
  if (condition.on === 'host' && splitHost(host).port !== undefined && takes(splitHost(host).name))
    return `The Host header ${quote(host)} has a port, and ${policy} names the host without one.`;
  if (condition.on === 'method' && takes(method.toLowerCase()))
    return `${policy} has the method in lower case, and methods are case-sensitive.`;
  if (condition.on === 'path') {
    if (takes(path.endsWith('/') ? path.slice(0, -1) : `${path}/`))
      return `The paths of ${policy} differ from this one only by a final slash.`;
    if (condition.values.some(({ source }) => source !== path && source.toLowerCase() === path.toLowerCase()))
      return `The paths of ${policy} differ from this one only in case.`;
    const starred = condition.values.find(
      ({ source }) => /.\*./.test(source.replace(/\{\*\*?\}/g, '')) || source.endsWith('.*'),
    );
    if (starred && path.startsWith(starred.source.replace(/\.?\*.*/, '')))
      return `${policy} has the path ${quote(starred.source)}, but a path is no regular expression, and a star is a wildcard only at either end. Use {*} or {**}.`;
  }
  const services = condition.on === 'port' && proxy ? journey.model.inboundOf(proxy.workload).services : [];
  if (services.some(({ spec }) => spec.ports?.some(({ port }) => takes(String(port)))))
    return `${policy} names a port of the Service, but a policy must name the container's port, ${peer.port}.`;
  return undefined;
}

function explainCaller(
  condition: Listed,
  policy: string,
  proxy: Envoy,
  facts: Facts,
): Omit<Explanation, 'source'> {
  const { peer, identity, call } = facts;
  const fails = `${policy} covers the request but does not admit`;
  const field = `It fails on its ${condition.field}${listOf(condition)}.`;
  if (condition.on === 'principal') {
    if (peer.principal === '')
      return {
        reason: `${fails} a caller without mutual TLS, which has no principal or namespace. ${field}`,
      };
    const hasScheme = condition.values.some(({ source }) => source.startsWith('spiffe://'));
    const behind = peer.sender === 'gateway' ? ' Behind a gateway, the caller is the gateway.' : '';
    return {
      reason: `${fails} ${quote(peer.principal)}. ${field}${hasScheme ? ' Write a principal without spiffe://.' : behind}`,
    };
  }
  if (condition.on === 'peerAddress' || condition.on === 'clientAddress') {
    const isProxied = condition.on === 'peerAddress' && peer.sender !== 'client';
    const isForwarded = proxy.workload.isGateway && call.headers.has('x-forwarded-for');
    const note = isProxied
      ? " At a sidecar that is the address of the proxy in front; remoteIpBlocks has the client's."
      : isForwarded
        ? ' A gateway believes X-Forwarded-For only for remoteIpBlocks, and only as far as numTrustedProxies says.'
        : '';
    return { reason: `${fails} this address. ${field}${note}` };
  }
  if (condition.on !== 'requestPrincipal' && condition.on !== 'claim') {
    const isRemoved =
      condition.on === 'header' &&
      call.headers.has(condition.name) &&
      headerOf(call, condition.name) === undefined;
    const note = isRemoved ? ' A RequestAuthentication removes that header before policies see it.' : '';
    return {
      reason: `${policy} covers the request, but its condition on ${quote(condition.field)}${listOf(condition)} does not hold.${note}`,
    };
  }
  if (identity === undefined) return { reason: `${policy} needs a token, and ${whyNoToken(proxy, facts)}` };
  const { claims } = identity.jwt;
  if (condition.on === 'claim') return explainClaim(condition, valueAt(claims, condition.claim), policy);
  if (!claims.sub) return { reason: `The token is valid but has no \`sub\`; ${policy} needs one.` };
  const needs = condition.values.length > 0 ? `needs ${sourcesOf(condition.values)}` : 'excludes it';
  if (!condition.values.some(({ issuer }) => issuer.test(String(claims.iss)) === true)) {
    const note = String(claims.sub).includes('/')
      ? ' Istio splits a request principal at its last slash, and this `sub` has one.'
      : '';
    const reason = `The token is valid but from the issuer ${quote(String(claims.iss))}; ${policy} ${needs}.${note}`;
    return { reason, lack: 'token-issuer-other' };
  }
  return {
    reason: `The token is valid, but its \`sub\` does not fit: ${policy} ${needs}.`,
    lack: 'claim-missing',
    without: 'that subject',
  };
}

function whyNoToken({ providers, workload }: Envoy, { call, journey }: Facts): string {
  if (providers.length === 0)
    return `no RequestAuthentication applies to the ${workload.isGateway ? 'gateway' : 'workload'}.`;
  const places = distinct(providers.flatMap(({ locations }) => locations.map(describeLocation)));
  const taker = journey.trail.find(
    ({ resource, path }) =>
      isOfType(resource, 'security.istio.io/RequestAuthentication') &&
      !valueAt(resource.object, [...path, 'forwardOriginalToken']),
  );
  const authorization = headerOf(call, 'authorization');
  const note = taker
    ? ` ${formatRef(taker.resource.ref)} took it at the gateway: set forwardOriginalToken.`
    : typeof authorization === 'string' &&
        /^bearer /i.test(authorization) &&
        !authorization.startsWith('Bearer ')
      ? ' The scheme must be spelt "Bearer".'
      : '';
  return `there is none in ${places.join(' or ')}.${note}`;
}

function explainClaim(
  { claim: path, values }: Extract<Condition, { on: 'claim' }>,
  claim: unknown,
  policy: string,
): Omit<Explanation, 'source'> {
  const name = quote(path.join('.'));
  const takes = (text: string): boolean => values.some(({ test }: Pattern) => test(text) === true);
  const items = [claim].flat();
  if (values.length === 0 || items.some((item) => typeof item === 'string' && takes(item)))
    return {
      reason: `The token is valid, but ${policy} excludes a value of its claim ${name}.`,
      lack: 'claim-missing',
    };
  const mistyped = items.find(
    (item) => (typeof item === 'boolean' || typeof item === 'number') && takes(String(item)),
  );
  let note = '';
  if (mistyped !== undefined)
    note = ` The token has it as a ${typeof mistyped}, and Istio matches only strings: issue it as a string.`;
  else if (typeof claim === 'string' && claim.split(' ').some(takes))
    note =
      ' Istio does not split this claim at spaces: issue it as a list, or name it in spaceDelimitedClaims.';
  else if (claim === undefined && path.length === 1 && path[0]?.includes('.'))
    note = ' A nested claim is written [outer][inner].';
  const wanted = sourcesOf(values);
  const kind = /^(?:scp|scopes?)$/.test(path.join())
    ? 'the scope '
    : path.join() === 'aud'
      ? 'the audience '
      : '';
  return {
    reason: `The token is valid, but ${policy} needs ${wanted} in its claim ${name}.${note}`,
    lack: 'claim-missing',
    without: kind ? kind + wanted : `${wanted} in its claim ${name}`,
  };
}

import { printable } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { groupBy } from '../../collections.js';
import { OTHER_ISSUER } from '../explore/example.js';
import { type RequestTrait, TRAITS } from '../explore/traits.js';
import type { MeshVerdict } from '../mesh/types.js';
import { formatAccessRoute } from '../survey/routes.js';
import type { AccessChange, AccessChangeGroup, AccessChangeKind, AccessComparison } from './types.js';

/** The kinds, the one that matters most first. */
export const KINDS: readonly AccessChangeKind[] = ['wider', 'narrower', 'different'];

/** Whether a change is the same for all of a host's rules: it comes from its CORS policy, or from odd paths. */
function isHostWide({ before, after, traits }: AccessChange): boolean {
  return (
    traits.includes('path-odd') ||
    traits.includes('cross-origin') ||
    [before, after].some(({ decidedBy }) => decidedBy === 'gateway-cors')
  );
}

/** The changes for reading. */
export function groupChanges(changes: readonly AccessChange[]): AccessChangeGroup[] {
  const groups = groupBy(changes, (change) =>
    change.cause === 'istio' || isHostWide(change) ? `${change.kind} ${summarize(change)}` : change,
  );
  return [...groups.values()].flatMap((members) =>
    members.slice(0, 1).map((first) => ({
      kind: first.kind,
      cause: first.cause,
      summary: summarize(first),
      when: conditionOf(first),
      changes: members,
    })),
  );
}

/** Nobody expects a token on a preflight or from inside the cluster, and CORS is the same on every path. */
function notableTraits({ traits, request }: AccessChange): readonly RequestTrait[] {
  if (traits.includes('preflight'))
    return traits.filter((trait) => trait !== 'token-missing' && trait !== 'path-odd');
  const hasOther = traits.includes('caller-in-cluster') || Boolean(request.approvedBy?.length);
  return hasOther ? traits.filter((trait) => trait !== 'token-missing') : traits;
}

function conditionOf(change: AccessChange): string {
  const { approvedBy = [], token, clientCertificate, sourceIp, headers } = change.request;
  if (change.traits.includes('cross-origin')) return `the request comes from ${change.who}`;
  const { iss } = token?.claims ?? {};
  const wordsOf = (trait: RequestTrait): string => {
    if (trait === 'token-issuer-other' && typeof iss === 'string' && iss !== OTHER_ISSUER)
      return `the token is from the issuer ${quote(iss)}`;
    const isNamed =
      trait === 'token-key-other' && token?.jwksUri && !token.jwksUri.trimStart().startsWith('{');
    return isNamed ? `the token is signed with a key from ${quote(token.jwksUri ?? '')}` : TRAITS[trait][1];
  };
  const conditions = [
    ...approvedBy.map((name) => `the authorizer ${quote(name)} approves`),
    ...(clientCertificate ? ['the client shows a certificate'] : []),
    ...(sourceIp && change.who.includes('from ') ? [`the client is at ${sourceIp}`] : []),
    ...Object.keys(headers).flatMap((name) =>
      change.who.includes(`the header ${name}:`)
        ? [`the header ${name} is ${quote(headers[name] ?? '')}`]
        : [],
    ),
    ...notableTraits(change).map(wordsOf),
  ];
  return printable(conditions.join(' and ')) || 'the token is valid';
}

/** What tells the two ends of a change apart: the status, or where that is the same, the Service and the port. */
function endsOf({ before, after }: AccessChange): [string, string] {
  const hasMoved = before.port !== after.port && before.service === after.service;
  const endOf = ({ status, service, port, decidedBy }: MeshVerdict): string => {
    if (before.status !== after.status) return status === 0 ? 'no answer' : String(status);
    return service === undefined || decidedBy !== 'workload'
      ? decidedBy
      : `${service}${hasMoved ? `:${port}` : ''}`;
  };
  const [from, to] = [endOf(before), endOf(after)];
  return [from, from === to ? `other Pods of ${to}` : to];
}

function summarize(change: AccessChange): string {
  const { cause, request, traits } = change;
  if (traits.includes('cross-origin')) return printable(`${request.host}: CORS changes for ${change.who}`);
  const summary = `${endsOf(change).join(' becomes ')} when ${conditionOf(change)}`;
  if (cause === 'istio') return summary;
  return printable(
    `${isHostWide(change) ? request.host : `${request.method} ${request.host}${request.path}`}: ${summary}`,
  );
}

/**
 * A change in one sentence.
 *
 * @example
 * formatAccessChange(change);
 * // 'GET, POST /orders/{**} on shop.example.com now lets in anyone (403 becomes 200 at demo/shop:8080).'
 */
export function formatAccessChange(change: AccessChange): string {
  const { kind, routes, host, who, traits, after, request } = change;
  const where = `${routes.map(formatAccessRoute).join('; ')} on ${request.viaLoadBalancer ? `the load balancer of ${host}` : host}`;
  if (traits.includes('cross-origin')) return printable(`${where} changes for ${who}.`);
  const verb = { wider: 'now lets in', narrower: 'no longer lets in', different: 'answers otherwise to' }[
    kind
  ];
  const isArrival = kind === 'wider' && change.before.status !== after.status;
  const at = isArrival ? ` at ${after.service}${after.port === undefined ? '' : `:${after.port}`}` : '';
  const odd = traits.includes('path-odd') ? `, where ${TRAITS['path-odd'][1]}` : '';
  return printable(`${where} ${verb} ${who}${odd} (${endsOf(change).join(' becomes ')}${at}).`);
}

/**
 * A comparison in one sentence.
 *
 * @example
 * formatAccessSummary(comparison); // 'Access changes: 1 wider, 0 narrower, 2 different.'
 */
export function formatAccessSummary({
  groups,
  exhaustive,
}: Pick<AccessComparison, 'groups' | 'exhaustive'>): string {
  const counts = KINDS.map((kind) => `${groups.filter((group) => group.kind === kind).length} ${kind}`);
  const found =
    groups.length === 0 ? 'No request changes its outcome' : `Access changes: ${counts.join(', ')}`;
  return `${found}${exhaustive ? '.' : ', as far as the analysis got.'}`;
}

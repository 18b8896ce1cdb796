import { quote } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import {
  type ExampleRequest,
  type ExampleToken,
  MALFORMED_TOKEN,
  OTHER_ISSUER,
  USUAL_ADDRESSES,
} from '../explore/example.js';
import type { Cube, Region } from '../explore/regions.js';
import type { RequestSpace } from '../explore/requests.js';
import { splitHost } from '../model/hosts.js';
import { PRESENT } from '../model/pattern.js';
import { describeLocation } from '../model/token-location.js';
import type { Explanation } from '../pipeline/outcome.js';

/** What the requests of a cube have in common, in words. */
export interface Caller {
  /** Where they come from, if not from anywhere: `callers in the cluster`. */
  readonly origin: string | undefined;
  /** Such as `a token of "https://id.example.com" with the scope "read"`. */
  readonly token: string | undefined;
  /** What else they bring: `a client certificate`, `the header x-role: "admin"`. */
  readonly extras: readonly string[];
  /** The external authorizers that must approve. */
  readonly approvals: readonly string[];
  /** A granted scope covers the required one without being it. */
  readonly hasWildcardScope: boolean;
}

function wantedOf({ answers }: Region): string[] {
  return distinct(
    answers.flatMap(({ isYes, question: { pattern } }) =>
      isYes && pattern && pattern !== PRESENT && pattern.source ? [pattern.source] : [],
    ),
  ).sort();
}

/** Describes the requests of a cube, of which `request` is the plainest. `refusal` is what another state holds against it. */
export function describeCaller(
  request: ExampleRequest,
  cube: Cube,
  space: RequestSpace,
  refusal?: Explanation,
): Caller {
  const claims = space.claimsOf(cube).filter(({ region }) => region.weight > 0);
  const wanted = (name: string): string => {
    const region = space.regionOf(cube, name);
    const sources = region ? wantedOf(region) : [];
    return sources.length > 0 ? sources.join(' and ') : String(region?.sample);
  };
  const {
    sourcePrincipal,
    sourceIp = USUAL_ADDRESSES.sourceIp,
    gatewayIp = USUAL_ADDRESSES.gatewayIp,
    token,
  } = request;
  const isSpecial = (space.regionOf(cube, 'principal')?.weight ?? 0) > 0;
  const inCluster =
    sourcePrincipal === ''
      ? ' without mutual TLS'
      : isSpecial
        ? ` such as ${quote(sourcePrincipal ?? '')}`
        : '';
  const places = [
    ...(sourcePrincipal === undefined ? [] : [`in the cluster${inCluster}`]),
    ...(sourceIp === USUAL_ADDRESSES.sourceIp ? [] : [`from ${wanted('sourceIp')}`]),
  ];
  const texts = [
    ...Object.entries(request.headers).map(([name, value]) => [`the header ${name}`, value]),
    ...(request.path.split('?')[1]?.split('&') ?? []).map((pair) =>
      `the query parameter ${pair}`.split(/=(.*)/s),
    ),
  ];
  const hasJunk = texts.some(([, value]) => value?.includes(MALFORMED_TOKEN));
  const isPreflight = 'access-control-request-method' in request.headers;
  const isRespelt = space.site.kind === 'gateway' && splitHost(request.host).name !== request.host;
  return {
    origin: places.length > 0 ? `callers ${places.join(', ')}` : undefined,
    token: token ? describeToken(token, claims, refusal) : hasJunk ? 'a malformed token' : undefined,
    extras: [
      ...(request.clientCertificate ? ['a client certificate'] : []),
      ...(request.scheme === 'http' ? ['plain HTTP'] : []),
      ...(request.port === undefined ? [] : [`the port ${request.port}`]),
      ...(request.gateway === undefined ? [] : [`the gateway ${request.gateway}`]),
      ...(request.serverName === undefined ? [] : [`the TLS server name ${quote(request.serverName)}`]),
      ...(isRespelt || (space.site.kind === 'cluster' && request.host !== space.site.host)
        ? [`the Host header ${quote(request.host)}`]
        : []),
      ...(isPreflight ? ['a CORS preflight'] : []),
      ...texts.flatMap(([name, value = '']) =>
        value.includes(MALFORMED_TOKEN) || (isPreflight && /origin$|access-control/.test(name ?? ''))
          ? []
          : [`${name}: ${quote(value)}`],
      ),
      ...(gatewayIp === USUAL_ADDRESSES.gatewayIp
        ? []
        : [`a gateway whose Pod is in ${wanted('gatewayIp')}`]),
    ],
    approvals: request.approvedBy ?? [],
    hasWildcardScope: claims.some(({ path, region }) => {
      const items = [region.sample].flat().flatMap((value) => String(value).split(' '));
      return (
        /^(?:scp|scopes?)$/.test(path.join()) &&
        wantedOf(region).some((source) => !source.includes('*') && !items.includes(source))
      );
    }),
  };
}

function describeToken(
  token: ExampleToken,
  claims: readonly { path: readonly string[]; region: Region }[],
  refusal: Explanation | undefined,
): string {
  const { jwksUri, introspectionUrl, location } = token;
  if (jwksUri === undefined && introspectionUrl === undefined) return 'a token that is not valid';
  const { iss } = token.claims;
  const isNamed = typeof iss === 'string' && iss !== OTHER_ISSUER;
  const keys = jwksUri?.trimStart().startsWith('{')
    ? 'a key of an inline set'
    : `a key from ${quote(jwksUri ?? '')}`;
  const voucher =
    jwksUri === undefined ? `that ${quote(introspectionUrl ?? '')} knows` : `signed with ${keys}`;
  const held = distinct(
    claims.flatMap(({ path, region }) => {
      const name = path.join('.');
      if (name === 'iss' || region.sample === undefined) return [];
      const kind = /^(?:scp|scopes?)$/.test(name)
        ? 'the scope'
        : name === 'aud'
          ? 'the audience'
          : name === 'sub'
            ? 'the subject'
            : undefined;
      return wantedOf(region).map((source) =>
        kind ? `${kind} ${quote(source)}` : `${quote(source)} in its claim ${quote(name)}`,
      );
    }),
  ).sort();
  const isUsualPlace =
    'header' in location && location.header === 'authorization' && location.prefix === 'Bearer ';
  return [
    held.length === 0 && !refusal?.without ? 'any token' : 'a token',
    isNamed && `of ${quote(iss)}`,
    (!isNamed || refusal?.lack === 'token-key-other') && voucher,
    held.length > 0 && `with ${held.join(' and ')}`,
    refusal?.without && `${held.length > 0 ? 'but ' : ''}without ${refusal.without}`,
    !isUsualPlace && `in ${describeLocation(location)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

const approversOf = ({ approvals }: Caller): string => `the authorizer ${approvals.map(quote).join(' and ')}`;

/** Who the callers are: `anyone`, `any token of "…"`, `callers in the cluster, if the authorizer "sso" approves`. */
export function whoIs(caller: Caller, oddities: readonly string[]): string {
  const { origin, token, extras, approvals } = caller;
  const brought = [...(origin && token ? [token] : []), ...extras];
  const conditions = [...(approvals.length > 0 ? [`if ${approversOf(caller)} approves`] : []), ...oddities];
  const subject = origin ?? token ?? 'anyone';
  const joint = token && !origin ? ', with ' : ' with ';
  return [brought.length > 0 ? subject + joint + brought.join(' and ') : subject, ...conditions].join(', ');
}

/** What a caller needs: `nothing`, or all of a list. */
export function needsOf(caller: Caller): string {
  const { origin, token, extras, approvals } = caller;
  const needs = [
    origin?.replace('callers', 'a caller'),
    token,
    ...extras,
    approvals.length > 0 && `the approval of ${approversOf(caller)}`,
  ];
  return needs.filter(Boolean).join(' and ') || 'nothing';
}

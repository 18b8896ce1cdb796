import { setOwn } from '@pureplane/core/internal';
import { clusterHost, OATHKEEPER } from '../../istio/kyma.js';
import { MAX_REGEX_LENGTH } from '../../istio/re2-syntax.js';
import type { HttpRoute, VirtualService } from '../../istio/resources.js';
import type { Context } from '../context.js';
import type { ExposedRule, Exposure } from '../exposure/exposure.js';
import { checkRouteRegex } from '../exposure/paths.js';
import type { Labeller } from './labels.js';
import { routedRules, routeUri } from './routing.js';

const CORS_RESPONSE_HEADERS = [
  'Access-Control-Allow-Origin',
  'Access-Control-Expose-Headers',
  'Access-Control-Allow-Headers',
  'Access-Control-Allow-Credentials',
  'Access-Control-Allow-Methods',
  'Access-Control-Max-Age',
];

/** The one VirtualService of an APIRule, with its routes in rule order. */
export function buildVirtualService(
  exposure: Exposure,
  labeller: Labeller,
  context: Context,
): VirtualService {
  const http: HttpRoute[] = [];
  for (const { index, methods } of routedRules(exposure, context)) {
    const rule = exposure.rules[index];
    if (rule) http.push(buildRoute(rule, methods, exposure, context));
  }
  return {
    apiVersion: 'networking.istio.io/v1beta1',
    kind: 'VirtualService',
    metadata: labeller.metadataIn(exposure.namespace),
    spec: { hosts: [...exposure.hosts], gateways: [exposure.gateway], http },
  };
}

function buildRoute(
  rule: ExposedRule,
  methods: readonly string[] | undefined,
  exposure: Exposure,
  context: Context,
): HttpRoute {
  const { hosts, cors, ownsCors } = exposure;
  const uri = routeUri(rule, exposure, context);
  // Our own expressions are well formed, but may be too long.
  if (
    'regex' in uri &&
    uri.regex !== rule.path &&
    (context.traits.hasDefects || uri.regex.length > MAX_REGEX_LENGTH)
  )
    checkRouteRegex(uri.regex, rule, context);
  const target = rule.access.via === 'oathkeeper' ? OATHKEEPER : rule.service;
  const [host = ''] = hosts;
  const set = { 'x-forwarded-host': host.startsWith('*.') ? '%REQ(:AUTHORITY)%' : host };
  for (const [name, value] of rule.headers) setOwn(set, name, value);
  const route: HttpRoute = {
    match: [methods ? { uri, method: { regex: `^(${methods.join('|')})$` } } : { uri }],
    route: [{ destination: { host: clusterHost(target), port: { number: target.port } }, weight: 100 }],
    timeout: `${rule.timeout}s`,
    headers: { request: { set }, response: ownsCors ? { remove: [...CORS_RESPONSE_HEADERS] } : {} },
  };
  if (cors) route.corsPolicy = { ...cors };
  return route;
}

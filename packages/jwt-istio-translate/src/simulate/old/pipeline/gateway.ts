import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import type { Model } from '../model/model.js';
import type { Pattern } from '../model/pattern.js';
import type { RouteSpec } from '../model/schemas.js';
import { and, every, isUnknown, not, some, type Truth } from '../model/truth.js';
import type { Route } from '../model/virtual-hosts.js';
import { type Call, queryValue, splitHost, withHeaders } from './call.js';
import { type Outcome, undetermined, unmodelledField } from './outcome.js';

/** The Service that a route or a Rule points at. */
export interface Destination {
  readonly namespace: string;
  readonly name: string;
  readonly port: number | undefined;
}

/** The first route that takes a request, or the gateway's 404. */
export function selectRoute({ virtualHosts }: Model, call: Call): Route | Outcome {
  const routes = virtualHosts.routesOf(splitHost(call.host).name);
  for (const route of routes ?? []) {
    const { match, unmodelled } = route.spec;
    if (match.length === 1 && match[0]?.uri?.test(call.path) === false) continue;
    const matches = match.length === 0 || some(match, (entry) => matchesRequest(entry, call, route));
    if (matches === false) continue;
    const field = route.unmodelled[0] ?? unmodelled[0];
    const unknown = isUnknown(matches) ? matches : field && unmodelledField(field, formatRef(route.object));
    return unknown ? undetermined(unknown, route.object) : route;
  }
  return {
    decidedBy: 'gateway',
    status: 404,
    object: routes?.[0]?.object,
    explain: () => explainNoRoute(routes, call),
  };
}

function matchesRequest(match: RouteSpec['match'][number], call: Call, { object }: Route): Truth {
  const holds = (pattern: Pattern, value: string | undefined): Truth =>
    value !== undefined && pattern.test(value);
  const header = ([name, pattern]: [string, Pattern]): Truth =>
    holds(pattern, call.headers.get(name.toLowerCase()));
  return and(match.uri?.test(call.path) ?? true, () =>
    every(
      [
        match.method?.test(call.method) ?? true,
        every(Object.entries(match.headers), header),
        not(some(Object.entries(match.withoutHeaders), header)),
        every(Object.entries(match.queryParams), ([name, pattern]) => holds(pattern, queryValue(call, name))),
        match.unmodelled.length === 0 || (unmodelledField(match.unmodelled[0], formatRef(object)) ?? true),
      ],
      (truth) => truth,
    ),
  );
}

function explainNoRoute(routes: readonly Route[] | undefined, { method, host, path }: Call): string {
  if (routes === undefined) return `No VirtualService on a gateway serves the host ${quote(host)}.`;
  const methods = routes
    .flatMap(({ spec }) => spec.match)
    .flatMap((match) => (match.method && match.uri?.test(path) !== false ? [match.method.source] : []));
  return methods.length > 0
    ? `No route takes ${method} for ${quote(path)}, only methods that match ${methods.map(quote).join(' or ')}.`
    : `No route of ${quote(host)} matches the path ${quote(path)}.`;
}

/** The Service that a host names, or `undefined` for a host outside the cluster. */
export function serviceAt(
  host: string,
  port: number | undefined,
  ownNamespace?: string,
): Destination | undefined {
  const [name = '', namespace = ownNamespace, ...rest] = host.split('.');
  const isLocal = ['', 'svc', 'svc.cluster.local'].includes(rest.join('.'));
  return isLocal && namespace !== undefined ? { namespace, name, port } : undefined;
}

/** Where a route sends its requests, or what the gateway answers instead. */
export function destinationOf({ spec, object }: Route): Destination | Outcome {
  if (spec.directResponse) {
    const { status, body } = spec.directResponse;
    return {
      decidedBy: 'gateway',
      status,
      body: body?.string ?? '',
      object,
      explain: () => 'The route answers directly.',
    };
  }
  const targets = spec.route.length > 1 ? spec.route.filter(({ weight }) => weight) : spec.route;
  const [target] = targets;
  if (target === undefined || targets.length > 1) {
    return undetermined({ unknown: `which of ${targets.length} destinations the gateway picks` }, object);
  }
  const { host, port, unmodelled } = target.destination;
  const unknown = unmodelledField(target.unmodelled[0] ?? unmodelled[0], formatRef(object));
  if (unknown) return undetermined(unknown, object);
  return (
    serviceAt(host, port?.number, object.namespace) ??
    undetermined({ unknown: `${quote(host)}, which is not a Service of the cluster` }, object)
  );
}

/** The request with a route's header changes. */
export function applyRequestHeaders({ spec }: Route, call: Call): Call {
  const { remove, set, add } = spec.headers.request;
  const added = ([name, template]: [string, string]): [string, string | undefined] => {
    const [old, value] = [call.headers.get(name.toLowerCase()), expandVariables(template, call)];
    return [name, old === undefined || value === undefined ? value : `${old},${value}`];
  };
  return withHeaders(call, [
    ...remove.map((name) => [name, null] as const),
    ...Object.entries(set).map(([name, template]) => [name, expandVariables(template, call)] as const),
    ...Object.entries(add).map(added),
  ]);
}

/** Envoy's `%%` and `%REQ(name)%`. Any other variable makes the value unknown. */
function expandVariables(template: string, call: Call): string | undefined {
  if (!template.includes('%')) return template;
  const pseudoHeaders = new Map([
    [':authority', call.host],
    [':method', call.method],
    [':path', call.path + call.query],
  ]);
  let isKnown = true;
  const value = template.replace(/%%|%REQ\(([\w:-]+)\)%|%/g, (variable, header: string | undefined) => {
    isKnown &&= variable !== '%';
    const name = header?.toLowerCase();
    return name === undefined ? '%' : (pseudoHeaders.get(name) ?? call.headers.get(name) ?? '');
  });
  return isKnown ? value : undefined;
}

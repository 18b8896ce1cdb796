import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { clusterHost, INGRESS_PRINCIPAL, OATHKEEPER, OATHKEEPER_PRINCIPAL } from '../../../istio/kyma.js';
import type { Model } from '../model/model.js';
import type { AccessRule } from '../model/oathkeeper-rules.js';
import type { Unknown } from '../model/truth.js';
import type { Route } from '../model/virtual-hosts.js';
import type { Workload } from '../model/workloads.js';
import { type Call, splitHost } from './call.js';
import { applyCors } from './cors.js';
import { type Destination, destinationOf, selectRoute, serviceAt } from './gateway.js';
import { selectRule, upstreamOf } from './oathkeeper.js';
import { isOutcome, type Outcome, undetermined } from './outcome.js';

/** The last hop of a request. */
export interface Arrival {
  readonly service: string;
  readonly workloads: readonly Workload[];
  readonly host: string;
  readonly principal: string;
  readonly port: string | Unknown;
}

/** The way that a request takes if nothing stops it. No token has a say in this. */
export interface Itinerary {
  readonly route?: Route;
  readonly corsHeaders?: Readonly<Record<string, string>>;
  readonly rule?: AccessRule;
  readonly end: Arrival | Outcome;
}

/** Routes a request through the gateway and Oathkeeper, or straight to a Service if it has an in-cluster caller. */
export function planItinerary(model: Model, call: Call, caller: string | undefined): Itinerary {
  if (caller !== undefined) return { end: arriveInCluster(model, call.host, caller) };
  const { gatewayUnmodelled } = model.workloads;
  const route = gatewayUnmodelled ? undetermined(gatewayUnmodelled) : selectRoute(model, call);
  if (isOutcome(route)) return { end: route };
  const cors = applyCors(route, call);
  if (isOutcome(cors)) return { route, end: cors };
  const start = { route, corsHeaders: cors.added };
  const destination = destinationOf(route);
  if (isOutcome(destination)) return { ...start, end: destination };
  if (!isOathkeeper(destination))
    return { ...start, end: arrive(model, destination, call.host, INGRESS_PRINCIPAL) };
  const rule = selectRule(model, call);
  if (isOutcome(rule)) return { ...start, end: rule };
  const upstream = upstreamOf(rule, call);
  const end = isOutcome(upstream)
    ? upstream
    : arrive(model, upstream.destination, upstream.host, OATHKEEPER_PRINCIPAL);
  return { ...start, rule, end };
}

/** Whether a destination is Oathkeeper's proxy. */
export function isOathkeeper({ namespace, name }: Destination): boolean {
  return name === OATHKEEPER.name && namespace === OATHKEEPER.namespace;
}

function arriveInCluster(model: Model, host: string, caller: string): Arrival | Outcome {
  const { name, port } = splitHost(host);
  const destination = serviceAt(name, port, caller.split('/')[2]);
  if (!destination || !model.workloads.services.has(`${destination.namespace}/${destination.name}`)) {
    return undetermined({ unknown: `the Service at ${quote(host)}, which was not given` });
  }
  const rerouted = model.virtualHosts.meshRouteOf(clusterHost(destination));
  if (rerouted)
    return undetermined(
      { unknown: `${formatRef(rerouted)}, since routing inside the mesh is not modelled` },
      rerouted,
    );
  return arrive(model, destination, host, caller);
}

function arrive(
  { workloads }: Model,
  { namespace, name, port }: Destination,
  host: string,
  principal: string,
): Arrival {
  const service = `${namespace}/${name}`;
  const ports = workloads.services.get(service)?.spec.ports ?? [];
  const entry =
    port === undefined && ports.length === 1 ? ports[0] : ports.find((candidate) => candidate.port === port);
  // Policies name the container's port, not the Service's.
  const target = entry?.targetPort ?? entry?.port ?? port;
  const known =
    typeof target === 'number' ? String(target) : { unknown: `the container port behind Service ${service}` };
  return { service, workloads: workloads.behind(namespace, name), host, principal, port: known };
}

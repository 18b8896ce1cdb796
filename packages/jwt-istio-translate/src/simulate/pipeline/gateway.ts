import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { type Entrance, nameOfGateway } from '../model/gateways.js';
import { covers, overlapOf, splitHost } from '../model/hosts.js';
import { exactPattern } from '../model/pattern.js';
import { isOfType } from '../model/resource.js';
import type { Route } from '../model/routes.js';
import { isIngress } from '../model/servers.js';
import { doubtsAboutHost } from '../model/unread.js';
import { gatewaysOf } from '../model/virtual-services.js';
import { containerPortOf, type Workload } from '../model/workloads.js';
import { type Call, type Header, headerText, withHeaders } from './call.js';
import { type Application, deliver } from './delivery.js';
import { type Facts, forwardedFor, watchHeader } from './facts.js';
import {
  answer,
  type Branch,
  isOutcome,
  type Journey,
  type Outcome,
  oneOf,
  undetermined,
} from './outcome.js';
import { passProxy } from './proxy.js';
import { followRoute, selectRoute } from './routing.js';
import type { Steps } from './world.js';

/** How a client outside the cluster connects. */
export interface Dial {
  readonly port: number;
  readonly serverName: string;
  readonly clientCertificate: boolean;
  readonly gateway: string | undefined;
}

/** Takes a request from outside through the gateway that serves its host. */
export function* enter(dial: Dial, call: Call, journey: Journey, application: Application): Steps<Outcome> {
  const { model } = journey;
  const { name } = splitHost(call.host);
  journey.doubts.push(...doubtsAboutHost(model.inventory, 'ingress', name));
  const isTls = call.scheme === 'https';
  const asked = isTls ? dial.serverName : name;
  const isChosen = chooser(dial, model.gateways.serving(asked));
  const listening = model.gateways.find(dial.port, isTls, asked, isChosen);
  const routed =
    listening.length > 1
      ? listening.filter(({ servers }) => model.virtualHosts.atGateway(servers, name))
      : [];
  const entrances = routed.length > 0 ? routed : listening.slice(0, 1);
  if (entrances.length === 0) {
    const server = isTls ? `a TLS server for the name ${quote(dial.serverName)}` : 'a server without TLS';
    return answer(
      'gateway',
      0,
      () => `No Gateway has ${server} on the port ${dial.port}, so the connection fails.`,
    );
  }
  const branches: Branch[] = [];
  for (const entrance of entrances)
    branches.push({
      outcome: yield* passGateway(entrance, dial, call, journey, application),
      share: undefined,
    });
  const names = (): string => entrances.map(({ workload }) => nameOfGateway(workload)).join(' or ');
  return oneOf(branches, () => `which gateway the host's address leads to, ${names()}: pass \`gateway\``);
}

/** A host's address leads to a gateway that serves it on some port, or else to the default one. */
function chooser({ gateway }: Dial, serving: readonly Entrance[]): (workload: Workload) => boolean {
  if (gateway !== undefined) return (workload) => nameOfGateway(workload) === gateway;
  return serving.length === 0 ? isIngress : (workload) => serving.some((each) => each.workload === workload);
}

function* passGateway(
  entrance: Entrance,
  dial: Dial,
  sent: Call,
  journey: Journey,
  application: Application,
): Steps<Outcome> {
  const { model, world } = journey;
  const { workload, servers, isTls } = entrance;
  const { name } = splitHost(sent.host);
  const server = servers.find(({ hosts }) => hosts.some((entry) => covers(entry.name, name))) ?? servers[0];
  if (server.source) journey.trail.push(server.source);
  journey.doubts.push(...entrance.doubts, ...server.doubts, ...model.inboundOf(workload).doubts);
  if (server.protocol.startsWith('opaque'))
    return undetermined(
      { unknown: `the port ${dial.port} of the gateway, which passes connections on unread` },
      server.source,
    );
  if (server.needsCertificate) world.watcher?.fact('client-certificate');
  if (server.needsCertificate && !dial.clientCertificate)
    return answer(
      'gateway',
      0,
      () => 'The server demands a client certificate, so the handshake fails.',
      server.source,
    );

  const proxy = model.proxyOf(workload);
  const port = model
    .inboundOf(workload)
    .services.flatMap(({ spec }) => spec.ports ?? [])
    .find((entry) => entry.port === dial.port);
  const peer = {
    principal: '',
    sender: 'client' as const,
    port: containerPortOf(workload, port?.targetPort) ?? dial.port,
    serverName: isTls ? dial.serverName : '',
    hasCertificate: server.asksCertificate ? dial.clientCertificate : undefined,
  };
  const virtualHost = model.virtualHosts.atGateway(servers, name);
  function routeOf(known: Facts): Route | Outcome {
    if (virtualHost === undefined)
      return answer('gateway', 404, () => explainNoHost(entrance, name, journey));
    journey.doubts.push(...virtualHost.doubts);
    const { scheme, host, path, query } = known.call;
    if (!virtualHost.redirectsToHttps || scheme === 'https') return selectRoute(virtualHost.table, known);
    const outcome = answer('gateway', 301, () => 'The server redirects plain HTTP to HTTPS.', server.source);
    return { ...outcome, headers: { location: `https://${host}${path}${query}` } };
  }
  const passed = yield* passProxy(proxy, peer, withEdgeHeaders(sent, journey), journey, { routeOf });
  if (isOutcome(passed)) return passed;
  const { facts, read } = passed;
  const route = routeOf(facts.identity ? facts : { ...facts, call: read });
  if (isOutcome(route)) return route;
  const sender = {
    kind: 'gateway' as const,
    principal: proxy.principal,
    namespace: workload.namespace,
    labels: workload.labels,
  };
  const missing = route.action.type === 'forward' ? route.action.missing : 503;
  const leaving = {
    ...facts,
    peer: { ...peer, port: dial.port },
    call: withPeerAppended(facts.call, journey),
  };
  return yield* followRoute(route, leaving, ({ host, port: number, subset }, call) =>
    deliver(
      { host, port: number, subset, listenerPort: dial.port, missing, source: route.source },
      { sender, call, journey, application },
    ),
  );
}

function own(call: Call, name: string, value: string | undefined, from: Header['from']): [string, Header] {
  const isImplicit = call.headers.get(name)?.isImplicit ?? !call.headers.has(name);
  return [name, { values: value === undefined ? undefined : [value], from, isImplicit }];
}

/** A gateway overwrites what a client says about its connection, unless it is told of proxies in front. */
function withEdgeHeaders(call: Call, { model, sourceIp, world }: Journey): Call {
  const hops = model.settings.numTrustedProxies;
  if (hops > 0)
    for (const each of ['http', 'https'])
      watchHeader(call, 'x-forwarded-proto', exactPattern(each), world.watcher);
  const said = (name: string): string => (hops > 0 ? headerText(call, name) : '');
  const from = hops > 0 ? 'request' : undefined;
  const proto = said('x-forwarded-proto');
  const scheme = proto === 'http' || proto === 'https' ? proto : call.scheme;
  return withHeaders({ ...call, scheme }, [
    own(call, 'x-forwarded-proto', said('x-forwarded-proto') || call.scheme, from ?? 'constant'),
    own(
      call,
      'x-envoy-external-address',
      forwardedFor(said('x-forwarded-for'), hops) ?? sourceIp,
      from ?? 'address',
    ),
  ]);
}

function withPeerAppended(call: Call, { sourceIp }: Journey): Call {
  const earlier = headerText(call, 'x-forwarded-for');
  return withHeaders(call, [
    own(call, 'x-forwarded-for', sourceIp && (earlier ? `${earlier},${sourceIp}` : sourceIp), 'address'),
  ]);
}

/** The near miss is an object that has the host, and does not attach to this server. */
function explainNoHost({ servers }: Entrance, name: string, { model }: Journey): string {
  const general = `No VirtualService or HTTPRoute on this gateway serves the host ${quote(name)}.`;
  const [router] = model.virtualHosts.routersOf(name);
  if (router === undefined) return general;
  const has = `${general} ${formatRef(router.ref)} has it, but`;
  if (!isOfType(router, 'networking.istio.io/VirtualService'))
    return `${has} no listener here takes it: compare its parentRefs with the listeners' allowedRoutes.`;
  const named = gatewaysOf(router);
  const bound = servers.filter(({ gateway = '' }) => named.includes(gateway));
  if (bound.length === 0) {
    const exists = model.gateways.entrances.some((entrance) =>
      entrance.servers.some(({ gateway = '' }) => named.includes(gateway)),
    );
    const why =
      named.join() === 'mesh' ? ', as it names no gateway' : exists ? '' : ', and no such Gateway was given';
    return `${has} for ${named.map(quote).join(' and ')}${why}.`;
  }
  const entry = bound.flatMap(({ hosts }) => hosts).find((each) => overlapOf(each.name, name));
  if (entry === undefined) return `${has} the Gateway's server does not.`;
  return entry.namespace === undefined || entry.namespace === router.namespace
    ? `${has} its exportTo or its matches leave this gateway out.`
    : `${has} the server takes routes for it only from the namespace ${quote(entry.namespace)}.`;
}

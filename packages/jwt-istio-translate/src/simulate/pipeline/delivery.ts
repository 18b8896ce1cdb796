import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import type { Labels } from '../../cluster/selector-index.js';
import { merge } from '../../collections.js';
import { covers } from '../model/hosts.js';
import type { Destination } from '../model/model.js';
import { trustDomainPattern } from '../model/policies.js';
import type { Envoy } from '../model/proxies.js';
import type { Source } from '../model/resource.js';
import { type Connection, connectionTo, isVisible, tcpSourceOf } from '../model/services.js';
import { isUnknown, some } from '../model/truth.js';
import { doubtsAboutHost } from '../model/unread.js';
import { bypassesSidecar, containerPortOf, type Workload } from '../model/workloads.js';
import type { Call } from './call.js';
import type { Peer } from './facts.js';
import {
  answer,
  type Branch,
  type Explanation,
  isOutcome,
  type Journey,
  type Outcome,
  oneOf,
  type Target,
  undetermined,
} from './outcome.js';
import { passProxy } from './proxy.js';
import type { Steps } from './world.js';

/** Who opens a connection to a Service. */
export interface Sender {
  readonly kind: Peer['sender'];
  /** Empty for one that has no proxy. */
  readonly principal: string;
  readonly namespace: string;
  readonly labels: Labels | undefined;
}

/** Where a proxy is told to send a request. */
export interface Address {
  readonly host: string | undefined;
  readonly port: number | undefined;
  readonly subset: string | undefined;
  /** The port to try if none is given and the Service has several. */
  readonly listenerPort: number;
  /** The status if there is no such destination. */
  readonly missing: number;
  readonly source: Source | undefined;
}

/** What the container does with a request that reaches it, if it does more than answer. */
export type Application = (target: Target, call: Call, journey: Journey) => Steps<Outcome> | undefined;

/** One request on its way from a sender to a Service. */
export interface Hop {
  readonly sender: Sender;
  readonly call: Call;
  readonly journey: Journey;
  readonly application: Application;
  /** The sender's own sidecar passes the connection on unread, so it cannot answer in place of the Pod. */
  readonly isOpaque?: boolean;
}

const RESET =
  'upstream connect error or disconnect/reset before headers. reset reason: connection termination';

/** Takes a request to each kind of Pod behind a Service. */
export function* deliver(address: Address, hop: Hop): Steps<Outcome> {
  const { sender, journey } = hop;
  const { model } = journey;
  const { host, subset, source } = address;
  const missing = (reason: string, status = address.missing): Outcome =>
    answer('gateway', status, () => reason, source);
  if (host === undefined)
    return missing(
      'The route names a Service in another namespace, and no ReferenceGrant there allows that.',
    );
  const destination = model.destination(host);
  if (destination === undefined) {
    const [entry] = doubtsAboutHost(model.inventory, 'destination', host);
    if (entry) return undetermined(entry);
    if (!model.isComplete)
      journey.absences.push({ unknown: `the Service at ${quote(host)}, which was not given`, source });
    const isShort = !covers('*.svc.cluster.local', host) && /^[^.]+\.[^.]+(?:\.svc)?$/.test(host);
    return missing(
      `No Service has the host ${quote(host)}.${isShort ? ' Istio completes only a name without a dot: write it in full.' : ''}`,
    );
  }
  journey.doubts.push(...destination.doubts);
  const { service, name } = destination;
  const hasProxy = sender.principal !== '';
  if (service) journey.trail.push({ resource: service, path: ['spec'] });
  if (service && hasProxy && !isVisible(service, sender.namespace, model.settings))
    return missing(`Service ${name} is not exported to the namespace of the proxy that routes to it.`);
  const ports = service?.spec.ports?.filter(({ protocol }) => protocol !== 'UDP');
  const number = address.port ?? (ports?.length === 1 ? ports[0]?.port : ports && address.listenerPort);
  const port = ports?.find((entry) => entry.port === number);
  if (ports && !port) {
    const has = `Service ${name} has ${ports.length === 1 ? 'the port' : 'the ports'} ${ports.map((entry) => entry.port).join(', ')}`;
    const isTarget = ports.some(({ targetPort }) => targetPort === number);
    const reason =
      address.port === undefined
        ? `No port is named, and ${has}.`
        : `${has}, and not ${number}${isTarget ? ', which is its targetPort' : ''}.`;
    return missing(reason, sender.kind === 'client' && source === undefined ? 0 : address.missing);
  }
  const rules = hasProxy ? destination.rules : [];
  const connection =
    rules.length > 0
      ? connectionTo(
          rules,
          { host, namespace: destination.namespace, port: number ?? 0, subset },
          sender,
          model.settings,
        )
      : { labels: subset === undefined ? {} : undefined, tls: undefined, doubts: [] };
  journey.doubts.push(...connection.doubts);
  if (connection.labels === undefined)
    return missing(`No DestinationRule gives Service ${name} the subset ${quote(subset ?? '')}.`);
  const workloads =
    subset === undefined ? destination.workloads : model.subsetOf(destination, connection.labels);
  const branches: Branch[] = [];
  for (const workload of workloads) {
    const named = port?.targetPort || number;
    const target = {
      destination,
      workload,
      port: containerPortOf(workload, named),
      portName: typeof named === 'string' ? named : undefined,
    };
    // Kubernetes leaves a Pod out of a port that it does not have by that name.
    if (target.port === undefined && workload.resource && named !== undefined) continue;
    if (!destination.workloads.includes(workload)) {
      const unknown = `whether a Pod has the labels of the subset ${quote(subset ?? '')}, since none was given`;
      journey.doubts.push({ unknown, source, onlyRefuses: true });
    }
    const outcome = yield* arrive(target, connection, hop, source);
    branches.push({
      outcome: outcome.target || outcome.branches ? outcome : merge(outcome, { target }),
      share: workloads.length === 1 ? 1 : undefined,
    });
  }
  if (branches.length > 0)
    return oneOf(
      branches,
      () => `which Pod of Service ${name} gets the request, since they differ in sidecar or policies`,
    );
  const what =
    subset === undefined
      ? `the port ${quote(String(port?.targetPort))}`
      : `the labels of the subset ${quote(subset)}`;
  return answer(
    'gateway',
    hop.isOpaque || !hasProxy ? 0 : 503,
    () => `No Pod of Service ${name} has ${what}.`,
    source,
    'no healthy upstream',
  );
}

/** A connection that fails is a 503 where a proxy made it for the client, and otherwise no answer at all. */
function broken({ sender, isOpaque }: Hop, isProxied: boolean, explain: () => Explanation): Outcome {
  if (sender.kind === 'client' && (isOpaque || !isProxied))
    return { decidedBy: 'sidecar-rbac', status: 0, explain };
  return {
    decidedBy: sender.kind === 'gateway' ? 'gateway' : 'sidecar-rbac',
    status: 503,
    body: RESET,
    explain,
  };
}

/** Whether the sender's proxy starts mutual TLS: as a DestinationRule says, or else if the other side takes it. */
function usesMutualTls(
  { sender, journey }: Hop,
  proxy: Envoy | undefined,
  port: number | undefined,
  { tls }: Connection,
): boolean {
  if (sender.principal === '') return false;
  if (tls) return tls.mode === 'ISTIO_MUTUAL';
  if (!proxy || journey.model.settings.config.enableAutoMtls === false) return false;
  return proxy.peerMode().mode !== 'DISABLE' && proxy.peerMode(port ?? 0).mode !== 'DISABLE';
}

function* arrive(target: Target, connection: Connection, hop: Hop, via: Source | undefined): Steps<Outcome> {
  const { sender, journey } = hop;
  const { workload, port } = target;
  const { proxy, services, doubts } = journey.model.inboundOf(workload);
  journey.doubts.push(...doubts);
  if (connection.tls) journey.trail.push(connection.tls.source);
  const isMutual = usesMutualTls(hop, proxy, port, connection);
  const fail = (reason: string, source: Source | undefined): Outcome =>
    broken(hop, sender.principal !== '', () => ({ reason, source }));
  if (!proxy || (port !== undefined && bypassesSidecar(workload, port))) {
    if (isMutual && !proxy)
      return fail(
        'A DestinationRule starts mutual TLS, and the Pod has no sidecar to take it.',
        connection.tls?.source,
      );
    if (isMutual) journey.doubts.push(unansweredTls(workload, port));
    const reason = proxy
      ? `The Pod's annotations take the port ${port} past its sidecar, so no policy is enforced.`
      : `The Pod has no sidecar, since ${workload.withoutProxy}, so no policy is enforced.`;
    return yield* serve(target, hop.call, hop, () => ({ reason, source: via }));
  }
  const { mode, source } = proxy.peerMode(port ?? 0);
  if (source) journey.trail.push(source);
  if (source && mode === (isMutual ? 'DISABLE' : 'STRICT')) {
    const cause = connection.tls
      ? `${formatRef(connection.tls.source.resource.ref)} turns it ${isMutual ? 'on' : 'off'}`
      : 'the caller does not use it';
    return fail(
      `${formatRef(source.resource.ref)} ${isMutual ? 'turns mutual TLS off' : 'demands mutual TLS'}, and ${cause}.`,
      source,
    );
  }
  if (isMutual && sender.kind === 'client' && !isTrusted(sender.principal, journey)) {
    const reason = `The caller is not of the mesh's trust domain ${quote(journey.model.settings.trustDomain)}, or of an alias.`;
    return broken(hop, false, () => ({ reason }));
  }
  const tcp = port === undefined ? undefined : tcpSourceOf(services, workload, port);
  if (tcp) journey.trail.push(tcp);
  const serverName = isMutual ? { unknown: 'the server name that one proxy sends to another' } : '';
  const peer = { principal: isMutual ? sender.principal : '', sender: sender.kind, port, serverName };
  const passed = yield* passProxy(proxy, peer, hop.call, journey, { tcp });
  if (isOutcome(passed))
    return tcp && passed.status === 403 ? broken(hop, sender.principal !== '', passed.explain) : passed;
  const grant = passed.grant.source;
  return yield* serve(target, passed.facts.call, hop, () => {
    const unchecked = tcp
      ? ` ${formatRef(tcp.resource.ref)} makes the port plain TCP, so no token is checked.`
      : '';
    const reason = grant
      ? `${formatRef(grant.resource.ref)} allows the request.`
      : 'No ALLOW policy applies to the workload, so its sidecar lets the request through.';
    return { reason: reason + unchecked, source: grant ?? via };
  });
}

function unansweredTls({ resource }: Workload, port: number | undefined) {
  const unknown = `whether the container takes the mutual TLS that the caller's proxy still starts, though the port ${port} goes past the sidecar`;
  return { unknown, onlyRefuses: true, source: resource && { resource, path: ['metadata', 'annotations'] } };
}

function isTrusted(principal: string, { model, world }: Journey): boolean {
  const isOwn = some(model.settings.trustDomains.map(trustDomainPattern), (pattern) => {
    world.watcher?.text('principal', pattern);
    return pattern.test(principal);
  });
  return isUnknown(isOwn) || isOwn;
}

function* serve(
  target: Target,
  call: Call,
  { application, journey }: Hop,
  explain: () => Explanation,
): Steps<Outcome> {
  const steps = application(target, call, journey);
  return steps ? yield* steps : { decidedBy: 'workload', status: 200, target, delivered: call, explain };
}

/** The port of a Service that a caller means by a Host header without one. */
export function usualPortOf({ service }: Destination): number {
  const ports = service?.spec.ports ?? [];
  return ports.length === 1 ? (ports[0]?.port ?? 80) : 80;
}

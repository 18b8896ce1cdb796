import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { isTcp } from '../../istio/ports.js';
import { addressPattern } from '../model/addresses.js';
import { resolveInCluster, splitHost } from '../model/hosts.js';
import type { Destination } from '../model/model.js';
import { NOT_EMPTY } from '../model/pattern.js';
import { namespacePattern } from '../model/policies.js';
import { isOfType } from '../model/resource.js';
import { exportsOf, isExposed, isVisible } from '../model/services.js';
import { isUnknown } from '../model/truth.js';
import { doubtsAboutProxy } from '../model/unread.js';
import type { Call } from './call.js';
import { type Application, deliver, type Hop, usualPortOf } from './delivery.js';
import { holds } from './facts.js';
import { malformed, normalizeCall } from './normalize.js';
import { answer, isOutcome, type Journey, type Outcome, undetermined } from './outcome.js';
import { followRoute, selectRoute } from './routing.js';
import type { Steps } from './world.js';

/** A request that goes straight to the Service that its host names. */
export interface Direct {
  /** Empty for a caller without mutual TLS. */
  readonly principal: string;
  readonly port: number | undefined;
  readonly isFromOutside: boolean;
}

/** Takes a request from a caller to a Service, with no gateway between. */
export function* callDirectly(
  direct: Direct,
  call: Call,
  journey: Journey,
  application: Application,
): Steps<Outcome> {
  const { principal, isFromOutside } = direct;
  const { name, port: written } = splitHost(call.host);
  const namespace = principal.split('/')[2];
  const host = resolveInCluster(name, namespace);
  const destination = host === undefined ? undefined : journey.model.destination(host);
  if (!destination?.service)
    return undetermined({ unknown: `the Service at ${quote(call.host)}, which was not given` });
  const port = direct.port ?? written ?? usualPortOf(destination);
  const sender = { kind: 'client' as const, principal, namespace: namespace ?? '', labels: undefined };
  const hop = { sender, call, journey, application };
  const refusal = isFromOutside ? refuseFromOutside(destination, hop) : undefined;
  if (refusal) return refusal;
  watchCaller(destination, journey);
  return yield* callService(destination.host, port, hop);
}

function refuseFromOutside({ service, name }: Destination, { journey, call }: Hop): Outcome | undefined {
  const at = (field: string) => service && { resource: service, path: ['spec', field] };
  if (!service || !isExposed(service))
    return answer('gateway', 0, () => `Service ${name} has no address outside the cluster.`, at('type'));
  const ranges = service.spec.type === 'LoadBalancer' ? (service.spec.loadBalancerSourceRanges ?? []) : [];
  const values = ranges.flatMap((range) => addressPattern(range.trim()) ?? []);
  const peer = { principal: '', sender: 'client' as const, port: undefined, serverName: '' };
  const facts = { journey, call, peer, proxy: undefined, identity: undefined };
  const isAdmitted = holds(
    { on: 'peerAddress', field: 'loadBalancerSourceRanges', values, notValues: [] },
    facts,
  );
  if (isUnknown(isAdmitted)) return undetermined(isAdmitted, at('loadBalancerSourceRanges'));
  const reason = (): string => `The load balancer of Service ${name} does not take this address.`;
  return isAdmitted ? undefined : answer('gateway', 0, reason, at('loadBalancerSourceRanges'));
}

/** Which routes and DestinationRules a caller has depends on its namespace. */
function watchCaller({ host, rules, service }: Destination, { model, world: { watcher } }: Journey): void {
  if (watcher === undefined) return;
  watcher.text('principal', NOT_EMPTY);
  const namespaces = [...rules, ...model.virtualHosts.routersOf(host)].flatMap((resource) => {
    if (isOfType(resource, 'networking.istio.io/DestinationRule'))
      return [resource.namespace, ...(resource.spec.exportTo ?? [])];
    if (!isOfType(resource, 'networking.istio.io/VirtualService')) return [resource.namespace];
    const { http = [], exportTo = [] } = resource.spec;
    return [
      resource.namespace,
      ...exportTo,
      ...http.flatMap(({ match = [] }) => match.flatMap((each) => each.sourceNamespace ?? [])),
    ];
  });
  const exportTo = service ? exportsOf(service, model.settings) : [];
  if (service && exportTo.length > 0) namespaces.push(service.namespace, ...exportTo);
  for (const namespace of namespaces)
    if (namespace !== '*' && namespace !== '.') watcher.text('principal', namespacePattern(namespace));
}

/** Takes a request through the sender's own sidecar, if it has one, to a Service. */
export function* callService(host: string, port: number, hop: Hop): Steps<Outcome> {
  const { sender, journey } = hop;
  const { model } = journey;
  const address = { host, port, subset: undefined, listenerPort: port, missing: 503, source: undefined };
  if (sender.principal === '') return yield* deliver(address, hop);
  const own = {
    namespace: sender.namespace,
    isGateway: false,
    ...(sender.labels && { labels: sender.labels }),
  };
  // A caller can always do without its own sidecar's help, so what is unread there opens nothing.
  for (const doubt of doubtsAboutProxy(model.inventory, model.settings.rootNamespace, own, 'outbound'))
    journey.doubts.push({ ...doubt, onlyRefuses: sender.kind === 'client' });
  const service = model.destination(host)?.service;
  if (service && !isVisible(service, sender.namespace, model.settings)) {
    const unknown = `what the caller's sidecar does with ${formatRef(service.ref)}, which is not exported to its namespace`;
    return undetermined({ unknown, source: { resource: service, path: ['metadata', 'annotations'] } });
  }
  const entry = service?.spec.ports?.find((each) => each.port === port);
  if (entry && isTcp(entry)) return yield* deliver(address, { ...hop, isOpaque: true });
  const table = model.virtualHosts.inMesh(host, port, sender);
  const call = normalizeCall(hop.call, model.settings);
  if (!call) return malformed('sidecar-rbac');
  if (!table) return yield* deliver(address, { ...hop, call });
  const peer = { principal: '', sender: sender.kind, port, serverName: '' };
  const facts = { journey, call, peer, proxy: undefined, identity: undefined };
  const route = selectRoute(table, facts);
  if (isOutcome(route)) return route;
  const missing = route.action.type === 'forward' ? route.action.missing : 503;
  return yield* followRoute(route, facts, (backend, sent) =>
    deliver(
      {
        ...address,
        host: backend.host,
        port: backend.port,
        subset: backend.subset,
        missing,
        source: route.source,
      },
      { ...hop, call: sent },
    ),
  );
}

import { formatRef } from '@pureplane/core';
import { quote } from '@pureplane/core/internal';
import { type Labels, selects } from '../../cluster/selector-index.js';
import { distinct } from '../../collections.js';
import { clusterHost } from '../../istio/kyma.js';
import { isTcp } from '../../istio/ports.js';
import { isExported, namesFor, qualify } from './hosts.js';
import { type Inventory, indexBySelector, indexOf } from './inventory.js';
import { byAge, type ItemOf, type Source, type Typed, unreadAt } from './resource.js';
import type { Settings } from './settings.js';
import type { Unknown } from './truth.js';
import { containerPortOf, type Workload } from './workloads.js';

/** A Service as it was read. */
export type Service = Typed<'/Service'>;

/** One port of a Service. */
export type ServicePort = ItemOf<Service['spec']['ports']>;

/** A DestinationRule as it was read. */
export type DestinationRule = Typed<'networking.istio.io/DestinationRule'>;

type TrafficPolicy = NonNullable<DestinationRule['spec']['trafficPolicy']>;

/** Services by their full name. */
export const SERVICES = /* @__PURE__ */ indexOf(['/Service'], (service) => [clusterHost(service)]);

const SELECTING = /* @__PURE__ */ indexBySelector(['/Service'], ({ spec }) => spec.selector);
const RULES = /* @__PURE__ */ indexOf(['networking.istio.io/DestinationRule'], (rule) => {
  const host = hostOf(rule);
  return [host.startsWith('*') ? '*' : host];
});

/** The Services that select a workload, the oldest first. */
export function servicesOf(
  inventory: Inventory,
  { namespace, labels }: Pick<Workload, 'namespace' | 'labels'>,
): Service[] {
  return inventory
    .selecting(SELECTING, namespace, labels)
    .filter(({ spec }) => Object.keys(spec.selector ?? {}).length > 0)
    .sort(byAge);
}

/** The entry that makes a container's port plain TCP, if one does. Of several Services, the oldest decides. */
export function tcpSourceOf(
  services: readonly Service[],
  workload: Workload,
  port: number,
): Source | undefined {
  for (const resource of services) {
    for (const [index, entry] of (resource.spec.ports ?? []).entries()) {
      if (entry.protocol === 'UDP' || containerPortOf(workload, entry.targetPort || entry.port) !== port)
        continue;
      return isTcp(entry) ? { resource, path: ['spec', 'ports', index] } : undefined;
    }
  }
  return undefined;
}

/** Whether a Service takes connections from outside the cluster. */
export function isExposed({ spec }: Service): boolean {
  return spec.type === 'LoadBalancer' || spec.type === 'NodePort' || Boolean(spec.externalIPs?.length);
}

/** The namespaces that a Service is exported to, as `exportTo` writes them. */
export function exportsOf({ object }: Service, { config }: Settings): readonly string[] {
  const listed = object.metadata.annotations?.['networking.istio.io/exportTo']?.split(',');
  return listed?.map((to) => to.trim()) ?? config.defaultServiceExportTo ?? [];
}

/** Whether the proxies of a namespace know a Service. */
export function isVisible(service: Service, namespace: string, settings: Settings): boolean {
  return isExported(exportsOf(service, settings), service.namespace, namespace);
}

function hostOf({ spec, namespace }: DestinationRule): string {
  return qualify(spec.host ?? '', namespace);
}

/** The DestinationRules that name a host, for whichever caller. */
export function rulesNaming(inventory: Inventory, host: string): DestinationRule[] {
  const wildcards = inventory.find(RULES, '*').filter((rule) => namesFor(host, [hostOf(rule)]).length > 1);
  return [...inventory.find(RULES, host), ...wildcards];
}

/** How one caller connects to a Service. */
export interface Connection {
  /** The labels that a subset adds to the selector. They are `undefined` if no DestinationRule has that subset. */
  readonly labels: Labels | undefined;
  /** What a DestinationRule says. Without one, Istio chooses. */
  readonly tls:
    | { readonly mode: 'DISABLE' | 'ISTIO_MUTUAL' | 'SIMPLE' | 'MUTUAL'; readonly source: Source }
    | undefined;
  readonly doubts: readonly Unknown[];
}

/** Istio takes the rules of the caller's namespace, or else of the Service's, or else of the root namespace. */
export function connectionTo(
  named: readonly DestinationRule[],
  target: { host: string; namespace: string; port: number; subset: string | undefined },
  caller: { namespace: string; labels: Labels | undefined },
  settings: Settings,
): Connection {
  const doubts: Unknown[] = [];
  const selectorOf = ({ spec }: DestinationRule): Labels => spec.workloadSelector?.matchLabels ?? {};
  const hasSelector = (rule: DestinationRule): boolean => Object.keys(selectorOf(rule)).length > 0;
  const isFor = (rule: DestinationRule): boolean => {
    const exportTo = rule.spec.exportTo?.length
      ? rule.spec.exportTo
      : settings.config.defaultDestinationRuleExportTo;
    if (!hasSelector(rule)) return isExported(exportTo ?? [], rule.namespace, caller.namespace);
    if (rule.namespace !== caller.namespace) return false;
    if (caller.labels) return selects(selectorOf(rule), caller.labels);
    const source = { resource: rule, path: ['spec', 'workloadSelector'] };
    doubts.push({ unknown: `the caller's labels, which ${formatRef(rule.ref)} selects by`, source });
    return false;
  };
  const visible = named.filter(isFor);
  // The root namespace's rules for the whole mesh come last, even for a proxy that runs there.
  const isLocal = ({ namespace, spec }: DestinationRule): boolean =>
    namespace === caller.namespace &&
    (namespace !== settings.rootNamespace ||
      spec.workloadSelector !== undefined ||
      spec.exportTo?.join() === '.');
  const level =
    [
      visible.filter(isLocal),
      ...distinct([target.namespace, settings.rootNamespace]).map((home) =>
        visible.filter(({ namespace }) => namespace === home),
      ),
    ].find((rules) => rules.length > 0) ?? [];
  const name = namesFor(target.host, level.map(hostOf)).find((host) =>
    level.some((rule) => hostOf(rule) === host),
  );
  const narrowest = level.filter((rule) => hostOf(rule) === name).sort(byAge);
  const rules = narrowest.some(hasSelector) ? narrowest.filter(hasSelector) : narrowest;

  const owner = rules.find(({ spec }) => spec.subsets?.some((entry) => entry.name === target.subset));
  const subset = owner?.spec.subsets?.find((entry) => entry.name === target.subset);
  const general = rules.find(({ spec }) => spec.trafficPolicy);
  // An entry for the port stands in for the whole policy, with or without `tls`.
  const forPort = (policy: TrafficPolicy | undefined) =>
    policy?.portLevelSettings?.find(({ port }) => port?.number === target.port);
  const tlsOf = (resource: DestinationRule | undefined, policy: TrafficPolicy | undefined, field: string) => {
    const tls = (forPort(policy) ?? policy)?.tls;
    return resource && tls && { mode: tls.mode ?? 'DISABLE', source: { resource, path: ['spec', field] } };
  };
  const inherited = forPort(subset?.trafficPolicy)
    ? undefined
    : tlsOf(general, general?.spec.trafficPolicy, 'trafficPolicy');
  // Automatic mutual TLS is decided for each endpoint, and there an entry without `tls` does inherit it.
  const outer = (policy: TrafficPolicy | undefined) =>
    policy && (forPort(policy)?.tls ? policy : { ...policy, portLevelSettings: [] });
  const ofEndpoints =
    tlsOf(owner, outer(subset?.trafficPolicy), 'subsets') ??
    tlsOf(general, outer(general?.spec.trafficPolicy), 'trafficPolicy');
  const plain =
    ofEndpoints && ofEndpoints.mode !== 'ISTIO_MUTUAL'
      ? { ...ofEndpoints, mode: 'DISABLE' as const }
      : undefined;
  const tls = tlsOf(owner, subset?.trafficPolicy, 'subsets') ?? inherited ?? plain;
  if (tls?.mode === 'SIMPLE' || tls?.mode === 'MUTUAL') {
    const unknown = `whether the workload takes the TLS that ${formatRef(tls.source.resource.ref)} starts in mode ${quote(tls.mode)}`;
    doubts.push({ unknown, source: tls.source });
  }
  for (const rule of rules) for (const path of rule.unread) doubts.push(unreadAt(rule, path));
  return { labels: target.subset === undefined ? {} : subset && (subset.labels ?? {}), tls, doubts };
}

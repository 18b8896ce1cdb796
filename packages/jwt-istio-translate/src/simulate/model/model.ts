import { formatRef } from '@pureplane/core';
import { remember } from '@pureplane/core/internal';
import { type Labels, labelsKey, selects } from '../../cluster/selector-index.js';
import { clusterHost, OATHKEEPER } from '../../istio/kyma.js';
import { Gateways } from './gateways.js';
import { type Inventory, indexOf } from './inventory.js';
import { OathkeeperRules } from './oathkeeper-rules.js';
import { compilePolicy, type Policy, type PolicyRule, SharedValues } from './policies.js';
import { buildProxy, type Envoy } from './proxies.js';
import { type Resource, unreadUnder } from './resource.js';
import { readServers } from './servers.js';
import { type DestinationRule, rulesNaming, SERVICES, type Service, servicesOf } from './services.js';
import { type MeshSettingsOptions, readSettings, type Settings } from './settings.js';
import type { Unknown } from './truth.js';
import { doubtsAboutAll, doubtsAboutHost, doubtsAboutNetwork } from './unread.js';
import { VirtualHosts } from './virtual-hosts.js';
import { impliedWorkload, type PodResource, podsSelectedBy, type Workload, workloadOf } from './workloads.js';

/** The full name of Oathkeeper's proxy. */
export const OATHKEEPER_HOST = /* @__PURE__ */ clusterHost(OATHKEEPER);

const OATHKEEPER_LABELS = { 'app.kubernetes.io/name': 'oathkeeper', 'app.kubernetes.io/instance': 'ory' };

const BY_LABELS = /* @__PURE__ */ indexOf(
  ['security.istio.io/AuthorizationPolicy', 'security.istio.io/RequestAuthentication'],
  ({ namespace, spec }) => (Object.keys(spec.selector?.matchLabels ?? {}).length > 0 ? [namespace] : []),
);

/** What is behind a Service's host. */
export interface Destination {
  readonly host: string;
  readonly namespace: string;
  /** `namespace/name`. */
  readonly name: string;
  /** Absent for a Service that is assumed, which has every port. */
  readonly service: Service | undefined;
  readonly selector: Labels;
  /** Never empty. Where no Pod was given, the selector stands for one. */
  readonly workloads: readonly Workload[];
  readonly rules: readonly DestinationRule[];
  readonly doubts: readonly Unknown[];
}

/** What stands between a connection and a workload's container. */
export interface Inbound {
  readonly proxy: Envoy | undefined;
  /** They say which of its ports are HTTP. */
  readonly services: readonly Service[];
  readonly doubts: readonly Unknown[];
}

/** A cluster's proxies and what is behind them. Each part is built when a request first needs it. */
export class Model {
  readonly settings: Settings;
  readonly gateways: Gateways;
  readonly virtualHosts: VirtualHosts;
  readonly oathkeeper: OathkeeperRules;
  /** What is unread and could change any answer. */
  readonly doubts: readonly Unknown[];
  private readonly destinations = new Map<string, Destination>();
  private readonly workloads = new Map<PodResource | string, Workload>();
  private readonly proxies = new Map<Workload, Envoy>();
  private readonly inbounds = new Map<Workload, Inbound>();
  private readonly policies = new Map<Resource, readonly PolicyRule[]>();
  private readonly shared = new SharedValues();

  /** `isComplete` is the caller's word that what was not given does not exist. */
  constructor(
    readonly inventory: Inventory,
    readonly isComplete: boolean,
    options: MeshSettingsOptions,
  ) {
    this.settings = readSettings(inventory, options);
    this.gateways = new Gateways(readServers(inventory, isComplete));
    this.virtualHosts = new VirtualHosts(inventory, this.settings);
    this.oathkeeper = new OathkeeperRules(inventory);
    this.doubts = [...this.settings.doubts, ...doubtsAboutAll(inventory)];
  }

  /** The destination of a full name, or `undefined` if no Service has it. With no Service given at all, each is assumed. */
  destination(host: string): Destination | undefined {
    const known = this.destinations.get(host);
    if (known) return known;
    const [service] = this.inventory.find(SERVICES, host);
    const [name = '', namespace = ''] = host.split('.');
    const mayExist = host === OATHKEEPER_HOST || !(this.isComplete || this.inventory.has('/Service'));
    if (!service && !(mayExist && host === clusterHost({ name, namespace }))) return undefined;
    const selector = service?.spec.selector ?? (host === OATHKEEPER_HOST ? OATHKEEPER_LABELS : {});
    const pods = podsSelectedBy(this.inventory, namespace, selector).map((resource) =>
      remember(this.workloads, resource, () => workloadOf(resource, this.inventory)),
    );
    const account = host === OATHKEEPER_HOST ? 'oathkeeper-maester-account' : undefined;
    const destination = {
      host,
      namespace,
      name: `${namespace}/${name}`,
      service,
      selector,
      workloads: pods.length > 0 ? pods : [this.implied(namespace, selector, account)],
      rules: rulesNaming(this.inventory, host),
      doubts: [
        ...(service ? unreadUnder(service) : []),
        ...(Object.keys(selector).length === 0 ? this.doubtsAboutPods(service, namespace, name) : []),
        ...doubtsAboutHost(this.inventory, 'destination', host),
      ],
    };
    this.destinations.set(host, destination);
    return destination;
  }

  /** The workloads of a subset. Where no Pod was given, one is taken to have its labels. */
  subsetOf({ workloads, namespace, selector }: Destination, labels: Labels): readonly Workload[] {
    const found = workloads.filter((workload) => selects(labels, workload.labels));
    const both = { ...labels, ...selector };
    const isImplied =
      found.length === 0 && !workloads[0]?.resource && !this.isComplete && selects(labels, both);
    return isImplied ? [this.implied(namespace, both, undefined)] : found;
  }

  proxyOf(workload: Workload): Envoy {
    const compile = (policy: Policy) =>
      remember(this.policies, policy, () => compilePolicy(policy, this.settings, this.shared));
    return remember(this.proxies, workload, () =>
      buildProxy(workload, this.inventory, this.settings, compile),
    );
  }

  inboundOf(workload: Workload): Inbound {
    return remember(this.inbounds, workload, () => ({
      proxy: workload.withoutProxy === undefined ? this.proxyOf(workload) : undefined,
      services: servicesOf(this.inventory, workload),
      doubts: [...workload.doubts, ...doubtsAboutNetwork(this.inventory, workload)],
    }));
  }

  private implied(namespace: string, labels: Labels, account: string | undefined): Workload {
    return remember(this.workloads, labelsKey(namespace, labels), () =>
      impliedWorkload(this.inventory, namespace, labels, account ? { account } : {}),
    );
  }

  /** Without a selector the Pods are unknown. For a Service that was not given, that matters only if something selects by labels. */
  private doubtsAboutPods(service: Service | undefined, namespace: string, name: string): Unknown[] {
    if (service) {
      const source = { resource: service, path: ['spec', 'selector'] };
      return [{ unknown: `the endpoints of ${formatRef(service.ref)}, which has no selector`, source }];
    }
    const [resource] = this.inventory.find(BY_LABELS, namespace);
    const unknown = `the selector of Service ${namespace}/${name}, which was not given`;
    return resource ? [{ unknown, source: { resource, path: ['spec', 'selector'] } }] : [];
  }
}

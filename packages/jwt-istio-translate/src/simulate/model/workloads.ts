import { hasSidecar } from '@pureplane/apirule-convert/internal';
import { formatRef } from '@pureplane/core';
import { getOwn, listAt, quote, valueAt } from '@pureplane/core/internal';
import { type Labels, labelsKey, selects } from '../../cluster/selector-index.js';
import { type Inventory, indexOf } from './inventory.js';
import { isOfType, type Resource, type SpecOf, type Typed } from './resource.js';
import type { Unknown } from './truth.js';

const POD_TYPES = ['/Pod', 'apps/Deployment', 'apps/StatefulSet', 'apps/DaemonSet'] as const;
const INJECT = 'sidecar.istio.io/inject';
const REVISION = 'istio.io/rev';
const DATAPLANE = 'istio.io/dataplane-mode';

/** A Pod, or something that makes Pods. */
export type PodResource = Typed<(typeof POD_TYPES)[number]>;

/** Pods that treat requests alike. */
export interface Workload {
  /** Equal for the same workload in another state of the cluster. */
  readonly id: string;
  readonly namespace: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  readonly account: string;
  /** Absent for Pods that were not given, and are known only by what selects them. */
  readonly resource: PodResource | undefined;
  readonly spec: SpecOf<'/Pod'>;
  readonly isGateway: boolean;
  /** Why it has no proxy, if it has none. It completes "It has no sidecar, since …". */
  readonly withoutProxy: string | undefined;
  readonly doubts: readonly Unknown[];
  /** The objects that all this comes from. */
  readonly inputs: readonly Resource[];
}

/** Namespaces by name. */
export const NAMESPACES = /* @__PURE__ */ indexOf(['/Namespace'], ({ name }) => [name]);

const BY_LABEL = /* @__PURE__ */ indexOf(POD_TYPES, (resource) =>
  labelPairs(resource.namespace, templateOf(resource).labels),
);
const GATEWAYS = /* @__PURE__ */ indexOf(POD_TYPES, (resource) => (isGateway(resource) ? [''] : []));

/** Each label as a key of an index. */
export function labelPairs(namespace: string, labels: Labels): string[] {
  return Object.entries(labels).map(([name, value]) => `${namespace} ${name}=${value}`);
}

/** The labels, annotations and spec that the Pods have. */
export function templateOf(resource: PodResource): {
  labels: Labels;
  annotations: Labels;
  spec: SpecOf<'/Pod'>;
} {
  if (isOfType(resource, '/Pod')) {
    const { labels = {}, annotations = {} } = resource.object.metadata;
    return { labels, annotations, spec: resource.spec };
  }
  const template = 'template' in resource.spec ? resource.spec.template : undefined;
  const { labels = {}, annotations = {} } = template?.metadata ?? {};
  return { labels, annotations, spec: template?.spec ?? {} };
}

function isGateway(resource: PodResource): boolean {
  const { annotations, spec } = templateOf(resource);
  return (
    getOwn(annotations, 'inject.istio.io/templates')?.includes('gateway') === true ||
    (spec.containers ?? []).some(
      (container) => container.name === 'istio-proxy' && listAt(container, 'args').includes('router'),
    )
  );
}

/** The Pods and templates of a namespace that a selector, which must not be empty, takes. */
export function podsSelectedBy(inventory: Inventory, namespace: string, selector: Labels): PodResource[] {
  const [fewest = []] = labelPairs(namespace, selector)
    .map((pair) => inventory.find(BY_LABEL, pair))
    .sort((a, b) => a.length - b.length);
  return fewest.filter(
    (resource) =>
      selects(selector, templateOf(resource).labels) &&
      !['Succeeded', 'Failed'].includes(String(valueAt(resource.object, ['status', 'phase']))),
  );
}

/** The Pods and templates that run a gateway. */
export function gatewayPods(inventory: Inventory): PodResource[] {
  return inventory.find(GATEWAYS, '');
}

/** The workload of a Pod or a template. */
export function workloadOf(resource: PodResource, inventory: Inventory): Workload {
  const { namespace, name, type } = resource;
  return complete(
    { id: `${type} ${namespace}/${name}`, namespace, resource, ...templateOf(resource) },
    isGateway(resource),
    inventory,
  );
}

/** The workload of Pods that were not given. */
export function impliedWorkload(
  inventory: Inventory,
  namespace: string,
  labels: Labels,
  { account = 'default', isGateway: asGateway = false } = {},
): Workload {
  const pods = {
    namespace,
    labels,
    annotations: {},
    resource: undefined,
    spec: { serviceAccountName: account },
  };
  return complete({ id: labelsKey(namespace, labels), ...pods }, asGateway, inventory);
}

type Pods = Pick<Workload, 'id' | 'namespace' | 'labels' | 'annotations' | 'resource' | 'spec'>;

function complete(pods: Pods, asGateway: boolean, inventory: Inventory): Workload {
  const { id, labels, annotations, resource, spec } = pods;
  const [namespace] = asGateway ? [] : inventory.find(NAMESPACES, pods.namespace);
  const withoutProxy = asGateway ? undefined : whyNoSidecar(pods, namespace);
  const mode = getOwn(labels, DATAPLANE) ?? getOwn(namespace?.object.metadata.labels, DATAPLANE);
  const labelled = getOwn(labels, DATAPLANE) ? resource : namespace;
  const doubts: Unknown[] = [];
  if (
    mode === 'ambient' &&
    labelled &&
    (withoutProxy !== undefined || !(namespace || hasSidecar({ spec })))
  ) {
    const source = { resource: labelled, path: ['metadata', 'labels', DATAPLANE] };
    doubts.push({ unknown: `the ambient mode of ${formatRef(labelled.ref)}, which is not modelled`, source });
  }
  return {
    id,
    namespace: pods.namespace,
    labels,
    annotations,
    resource,
    spec,
    account: spec.serviceAccountName || 'default',
    isGateway: asGateway,
    withoutProxy,
    doubts,
    inputs: [resource, namespace].filter((input) => input !== undefined),
  };
}

/** What Istio's injector does. Where the objects do not say, a workload is taken to have a sidecar. */
function whyNoSidecar(
  { resource, labels, annotations, spec }: Pods,
  namespace: Resource | undefined,
): string | undefined {
  if (hasSidecar({ spec })) return undefined;
  const isPod = resource?.type === '/Pod';
  if (isPod && (resource.object.metadata.uid || resource.object.status || !namespace))
    return 'it has no container istio-proxy';
  const { 'istio-injection': injection, [REVISION]: revision } = namespace?.object.metadata.labels ?? {};
  if (injection !== undefined && injection !== 'enabled')
    return `its namespace is labelled istio-injection=${quote(injection)}`;
  if ((labels[INJECT] ?? annotations[INJECT]) === 'false') return `it sets ${INJECT} to "false"`;
  if (spec.hostNetwork) return 'it uses the host network';
  if (injection || revision || labels[INJECT] === 'true' || labels[REVISION] || !namespace) return undefined;
  return 'its namespace lacks the label istio-injection=enabled';
}

/** Whether a port's traffic goes past the workload's sidecar. */
export function bypassesSidecar({ annotations }: Workload, port: number): boolean {
  const listed = (name: string): string[] | undefined =>
    getOwn(annotations, `traffic.sidecar.istio.io/${name}`)
      ?.split(',')
      .map((entry) => entry.trim());
  const included = listed('includeInboundPorts') ?? ['*'];
  if (!included.includes('*')) return !included.includes(String(port));
  return listed('excludeInboundPorts')?.includes(String(port)) === true;
}

/** The number of a port that a Service may give by name. */
export function containerPortOf({ spec }: Workload, target: unknown): number | undefined {
  if (typeof target === 'number') return target;
  if (typeof target === 'string' && /^\d+$/.test(target)) return Number(target);
  return [...(spec.containers ?? []), ...(spec.initContainers ?? [])]
    .flatMap(({ ports = [] }) => ports)
    .find(({ name }) => name === target)?.containerPort;
}

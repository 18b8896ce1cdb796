import { DEFAULT_LIMITS, type InputCode, type Limits, type Result } from '@pureplane/core';
import {
  type ClusterObject,
  getOwn,
  groupOf,
  isRecord,
  readObjects,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import { namespaceOf } from '../model/ownership.js';

const GROUPS = {
  Service: '',
  Pod: '',
  ConfigMap: '',
  Gateway: 'networking.istio.io',
  VirtualService: 'networking.istio.io',
  ExternalGateway: 'gateway.kyma-project.io',
} as const;

/** The kinds that validation and translation look up. */
export type ClusterKind = keyof typeof GROUPS;

/** Whether a {@link Cluster} has a use for objects of a kind. */
export function isClusterKind(apiVersion: string, kind: string): boolean {
  return getOwn<string>(GROUPS, kind) === groupOf(apiVersion);
}

/** The strings of a list in someone else's object, which may hold anything. */
export function textsAt(root: unknown, path: readonly string[]): string[] {
  const list = valueAt(root, path);
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

/** The labels by which a Service selects Pods, or `undefined` if it has none that can be read. */
export function selectorOf(service: ClusterObject): Record<string, string> | undefined {
  const selector = valueAt(service, ['spec', 'selector']);
  return isLabelMap(selector) && Object.keys(selector).length > 0 ? selector : undefined;
}

function isLabelMap(value: unknown): value is Record<string, string> {
  return isRecord(value) && Object.values(value).every((label) => typeof label === 'string');
}

function indexBy(
  objects: readonly ClusterObject[],
  keysOf: (object: ClusterObject) => Iterable<string>,
): Map<string, ClusterObject[]> {
  const index = new Map<string, ClusterObject[]>();
  for (const object of objects) {
    for (const key of keysOf(object)) {
      const listed = index.get(key);
      if (listed) listed.push(object);
      else index.set(key, [object]);
    }
  }
  return index;
}

/** Up to this many objects, a scan is cheaper than an index. */
const SCAN_LIMIT = 8;

/** A snapshot of the objects that a caller gave. Each index is built on first use. */
export class Cluster {
  /** Whether the caller said that these objects are all there are. */
  readonly isComplete: boolean;
  readonly #objects: readonly ClusterObject[];
  #byKind: Map<string, ClusterObject[]> | undefined;
  #byName: Map<string, ClusterObject[]> | undefined;
  #podsByLabel: Map<string, ClusterObject[]> | undefined;
  #byHost: Map<string, ClusterObject[]> | undefined;
  #derived: Map<unknown, Map<unknown, unknown>> | undefined;

  /** With `isComplete`, a kind of which there is no object is known to have none in the cluster. */
  constructor(objects: readonly ClusterObject[], isComplete = false) {
    this.#objects = objects.filter(({ apiVersion, kind }) => isClusterKind(apiVersion, kind));
    this.isComplete = isComplete;
  }

  /** Whether the caller gave the cluster's objects of a kind, so that a missing one does not exist. */
  knows(kind: ClusterKind): boolean {
    return this.isComplete || this.list(kind).length > 0;
  }

  /** All objects of a kind. */
  list(kind: ClusterKind): readonly ClusterObject[] {
    if (this.#objects.length <= SCAN_LIMIT) return this.#objects.filter((object) => object.kind === kind);
    this.#byKind ??= indexBy(this.#objects, (object) => [object.kind]);
    return this.#byKind.get(kind) ?? [];
  }

  /** One object. If it was given twice, the later one counts. */
  get(kind: ClusterKind, namespace: string, name: string): ClusterObject | undefined {
    const isIt = (object: ClusterObject): boolean =>
      object.kind === kind && object.metadata.name === name && namespaceOf(object) === namespace;
    if (this.#objects.length <= SCAN_LIMIT) return this.#objects.findLast(isIt);
    this.#byName ??= indexBy(this.#objects, (object) => [
      `${object.kind}/${namespaceOf(object)}/${object.metadata.name}`,
    ]);
    return this.#byName.get(`${kind}/${namespace}/${name}`)?.findLast(isIt);
  }

  /** The Pods of a namespace that have all the labels of a selector, which must not be empty. */
  podsMatching(namespace: string, selector: Readonly<Record<string, string>>): ClusterObject[] {
    this.#podsByLabel ??= indexBy(this.list('Pod'), (pod) =>
      Object.entries(pod.metadata.labels ?? {}).map(([key, value]) => `${namespaceOf(pod)}/${key}=${value}`),
    );
    const labels = Object.entries(selector);
    let rarest: ClusterObject[] | undefined;
    for (const [key, value] of labels) {
      const pods = this.#podsByLabel.get(`${namespace}/${key}=${value}`) ?? [];
      if (rarest === undefined || pods.length < rarest.length) rarest = pods;
    }
    return (rarest ?? []).filter((pod) =>
      labels.every(([key, value]) => getOwn(pod.metadata.labels, key) === value),
    );
  }

  /** The VirtualServices, in any namespace, that list exactly this host. */
  virtualServicesFor(host: string): readonly ClusterObject[] {
    this.#byHost ??= indexBy(
      this.list('VirtualService'),
      (object) => new Set(textsAt(object, ['spec', 'hosts'])),
    );
    return this.#byHost.get(host) ?? [];
  }

  /** What `derive` makes of one of the objects, worked out once however many APIRules ask. */
  derive<T>(object: ClusterObject, derive: (object: ClusterObject, cluster: Cluster) => T): T;
  derive(object: ClusterObject, derive: (object: ClusterObject, cluster: Cluster) => unknown): unknown {
    this.#derived ??= new Map();
    const results = this.#derived.get(derive) ?? new Map<unknown, unknown>();
    if (!results.has(object)) this.#derived.set(derive, results.set(object, derive(object, this)));
    return results.get(object);
  }
}

/** Builds the snapshot from a caller's objects of any kinds. */
export function readCluster(
  objects: unknown,
  isComplete = false,
  limits: Limits = DEFAULT_LIMITS,
): Result<Cluster, InputCode> {
  const read = readObjects(objects, isClusterKind, limits);
  return read.ok ? succeed(new Cluster(read.value, isComplete), read.diagnostics) : read;
}

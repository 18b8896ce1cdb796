import { DEFAULT_LIMITS, type InputCode, type Limits, type Result } from '@pureplane/core';
import {
  append,
  type ClusterObject,
  getOwn,
  isRecord,
  kindFilter,
  remember,
  type Selection,
  selectObjects,
  succeed,
  valueAt,
} from '@pureplane/core/internal';
import { namespaceOf } from '../model/ownership.js';

/** The kinds that validation looks up, with their API groups. */
export const CLUSTER_KINDS = {
  Service: '',
  Pod: '',
  ConfigMap: '',
  Gateway: 'networking.istio.io',
  VirtualService: 'networking.istio.io',
  ExternalGateway: 'gateway.kyma-project.io',
  APIRule: 'gateway.kyma-project.io',
} as const;

/** The kinds that validation and translation look up. */
export type ClusterKind = keyof typeof CLUSTER_KINDS;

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
    for (const key of keysOf(object)) append(index, key, object);
  }
  return index;
}

/** The look-ups of validation in the objects that a caller gave. Each is built on first use. */
export class Cluster {
  readonly objects: Selection;
  readonly #wholes = new Map<unknown, unknown>();
  /** By kind, namespace and name. */
  #byName: Map<string, Map<string, Map<string | undefined, ClusterObject>>> | undefined;
  #podsByLabel: Map<string, ClusterObject[]> | undefined;
  #byHost: Map<string, ClusterObject[]> | undefined;
  #derived: Map<unknown, Map<unknown, unknown>> | undefined;

  constructor(objects: Selection) {
    this.objects = objects;
  }

  /** One object. A manifest without a namespace stands for one in `default`. */
  get(kind: ClusterKind, namespace: string, name: string): ClusterObject | undefined {
    if (this.#byName === undefined) {
      this.#byName = new Map();
      for (const object of this.objects.objects) {
        const namespaces = remember(this.#byName, object.kind, () => new Map());
        remember(namespaces, namespaceOf(object), () => new Map()).set(object.metadata.name, object);
      }
    }
    return this.#byName.get(kind)?.get(namespace)?.get(name);
  }

  /** The Pods of a namespace that have all the labels of a selector, which must not be empty. */
  podsMatching(namespace: string, selector: Readonly<Record<string, string>>): ClusterObject[] {
    this.#podsByLabel ??= indexBy(this.objects.list('Pod'), (pod) =>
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
      this.objects.list('VirtualService'),
      (object) => new Set(textsAt(object, ['spec', 'hosts'])),
    );
    return this.#byHost.get(host) ?? [];
  }

  /** What `derive` makes of the whole cluster, worked out once however many APIRules ask. */
  deriveOnce<T>(derive: (cluster: Cluster) => T): T;
  deriveOnce(derive: (cluster: Cluster) => unknown): unknown {
    if (!this.#wholes.has(derive)) this.#wholes.set(derive, derive(this));
    return this.#wholes.get(derive);
  }

  /** What `derive` makes of one of the objects, worked out once however many APIRules ask. */
  derive<T>(object: ClusterObject, derive: (object: ClusterObject, cluster: Cluster) => T): T;
  derive(object: ClusterObject, derive: (object: ClusterObject, cluster: Cluster) => unknown): unknown {
    this.#derived ??= new Map();
    const known = this.#derived.get(derive)?.get(object);
    if (known !== undefined) return known;
    const results = this.#derived.get(derive) ?? new Map<unknown, unknown>();
    if (!results.has(object)) this.#derived.set(derive, results.set(object, derive(object, this)));
    return results.get(object);
  }
}

const isClusterKind = /* @__PURE__ */ kindFilter(CLUSTER_KINDS);
const toCluster = (objects: Selection): Cluster => new Cluster(objects);

/** The look-ups in a caller's objects of any kinds. */
export function readCluster(
  objects: unknown,
  isComplete = false,
  limits: Limits = DEFAULT_LIMITS,
): Result<Cluster, InputCode> {
  const read = selectObjects(objects, isClusterKind, limits, isComplete);
  return read.ok ? succeed(read.value.derive(toCluster), read.diagnostics) : read;
}

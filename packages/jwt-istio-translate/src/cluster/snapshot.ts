import {
  API_GROUP,
  Cluster,
  isClusterKind,
  namespaceOf,
  ownerKeyOf,
} from '@pureplane/apirule-convert/internal';
import {
  DEFAULT_LIMITS,
  type InputCode,
  type LimitOptions,
  type Limits,
  type ObjectLike,
  type Result,
} from '@pureplane/core';
import { type ClusterObject, groupOf, readObjects, resolveLimits, succeed } from '@pureplane/core/internal';
import { distinct, groupBy } from '../collections.js';
import { labelsAt } from './read.js';
import { type Labels, SelectorIndex } from './selector-index.js';
import { indexTenancies, type Tenancy } from './tenancy.js';

const GENERATED_KINDS = ['VirtualService', 'RequestAuthentication', 'AuthorizationPolicy', 'Rule'];
const TEMPLATE_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const GROUPS: ReadonlyMap<string, string> = /* @__PURE__ */ new Map([
  ['APIRule', API_GROUP],
  ['RequestAuthentication', 'security.istio.io'],
  ['AuthorizationPolicy', 'security.istio.io'],
  ['Rule', 'oathkeeper.ory.sh'],
  ['Namespace', ''],
  ['Deployment', 'apps'],
  ['StatefulSet', 'apps'],
  ['DaemonSet', 'apps'],
]);

/** A cluster's objects, read and indexed once. It is a snapshot: make a new one when they change. */
export interface ClusterIndex {
  readonly kind: 'ClusterIndex';
}

/** Options of {@link indexCluster}. */
export interface IndexClusterOptions extends LimitOptions {
  /** Says that the objects are all there is, so that a check runs even if none of the kind that it needs is given. */
  readonly complete?: boolean | undefined;
}

interface Workload {
  readonly namespace: string;
  readonly labels: Labels;
}

/** The look-ups that translation and planning need, each built on first use. */
export class Snapshot implements ClusterIndex {
  readonly kind = 'ClusterIndex';
  readonly #objects: readonly ClusterObject[];
  readonly #limits: Limits;
  readonly #cluster: Cluster;
  #byKind: Map<string, ClusterObject[]> | undefined;
  #byOwner: Map<string | undefined, ClusterObject[]> | undefined;
  #namespaces: Map<string | undefined, ClusterObject[]> | undefined;
  #templates: SelectorIndex<Workload & { owner: ClusterObject }> | undefined;
  #tenancies: SelectorIndex<Tenancy> | undefined;

  constructor(objects: readonly ClusterObject[], isComplete: boolean, limits: Limits) {
    this.#objects = objects;
    this.#limits = limits;
    this.#cluster = new Cluster(objects, isComplete);
  }

  /** What validation looks up. */
  get cluster(): Cluster {
    return this.#cluster;
  }

  /** The objects generated for an APIRule, under either scheme of labels. */
  ownedBy(apiRuleKey: string): readonly ClusterObject[] {
    this.#byOwner ??= groupBy(this.#list(GENERATED_KINDS), ownerKeyOf);
    return this.#byOwner.get(apiRuleKey) ?? [];
  }

  namespace(name: string): ClusterObject | undefined {
    if (!this.#has('Namespace')) return undefined;
    this.#namespaces ??= groupBy(this.#list(['Namespace']), ({ metadata }) => metadata.name);
    return this.#namespaces.get(name)?.at(-1);
  }

  /** The Deployments and the like whose Pods a selector will match. */
  templatesOf(selector: Workload): ClusterObject[] {
    if (!TEMPLATE_KINDS.some((kind) => this.#has(kind))) return [];
    this.#templates ??= new SelectorIndex(
      this.#list(TEMPLATE_KINDS).map((owner) => ({
        owner,
        namespace: namespaceOf(owner),
        labels: labelsAt(owner, 'spec', 'template', 'metadata', 'labels'),
      })),
    );
    return this.#templates.selectedBy(selector).map(({ owner }) => owner);
  }

  /** Who has a say over a selector's Pods: through a wider or a narrower selector, or one that a known Pod has too. */
  tenanciesOf(selector: Workload): Tenancy[] {
    if (!this.#has('APIRule') && !this.#has('AuthorizationPolicy')) return [];
    this.#tenancies ??= indexTenancies(
      this.#list(['APIRule', 'AuthorizationPolicy']),
      this.#cluster,
      this.#limits,
    );
    const { namespace } = selector;
    const pods = [
      selector.labels,
      ...this.#cluster.podsMatching(namespace, selector.labels).map(({ metadata }) => metadata.labels ?? {}),
      ...this.templatesOf(selector).map((owner) => labelsAt(owner, 'spec', 'template', 'metadata', 'labels')),
    ];
    const tenancies = this.#tenancies;
    return distinct([
      ...tenancies.selectedBy(selector),
      ...pods.flatMap((labels) => tenancies.selecting({ namespace, labels })),
    ]);
  }

  #has(kind: string): boolean {
    this.#byKind ??= groupBy(this.#objects, (object) => object.kind);
    return this.#byKind.has(kind);
  }

  #list(kinds: readonly string[]): ClusterObject[] {
    return kinds.flatMap((kind) => (this.#has(kind) && this.#byKind?.get(kind)) || []);
  }
}

function isWanted(apiVersion: string, kind: string): boolean {
  return isClusterKind(apiVersion, kind) || GROUPS.get(kind) === groupOf(apiVersion);
}

/** The snapshot of a caller's objects, or the one that the caller made before. */
export function toSnapshot(
  objects: unknown,
  isComplete: boolean,
  limits: Limits,
): Result<Snapshot, InputCode> {
  if (objects instanceof Snapshot) return succeed(objects);
  const read = readObjects(objects, isWanted, limits);
  return read.ok ? succeed(new Snapshot(read.value, isComplete, limits), read.diagnostics) : read;
}

/**
 * Reads a cluster's objects once. Pass the result as `objects`, and planning any number of APIRules is
 * linear in all.
 *
 * @example
 * const objects = unwrap(indexCluster(everything));
 * const plans = apiRules.map((apiRule) => planApiRule(apiRule, { objects, now }));
 */
export function indexCluster(
  objects: readonly ObjectLike[],
  options: IndexClusterOptions = {},
): Result<ClusterIndex, InputCode> {
  return toSnapshot(objects, options.complete ?? false, resolveLimits(DEFAULT_LIMITS, options.limits));
}

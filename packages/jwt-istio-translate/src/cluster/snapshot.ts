import {
  API_GROUP,
  CLUSTER_KINDS,
  Cluster,
  namespaceOf,
  ownerKeyOf,
} from '@pureplane/apirule-convert/internal';
import { DEFAULT_LIMITS, type InputCode, type Limits, type Result } from '@pureplane/core';
import {
  type ClusterObject,
  kindFilter,
  type Selection,
  selectObjects,
  succeed,
} from '@pureplane/core/internal';
import { distinct, groupBy } from '../collections.js';
import { labelsAt } from './read.js';
import { type Labels, SelectorIndex } from './selector-index.js';
import { indexTenancies, type Tenancy } from './tenancy.js';

const GENERATED_KINDS = ['VirtualService', 'RequestAuthentication', 'AuthorizationPolicy', 'Rule'];
const TEMPLATE_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const isWanted = /* @__PURE__ */ (() =>
  kindFilter({
    ...CLUSTER_KINDS,
    APIRule: API_GROUP,
    RequestAuthentication: 'security.istio.io',
    AuthorizationPolicy: 'security.istio.io',
    Rule: 'oathkeeper.ory.sh',
    Namespace: '',
    Deployment: 'apps',
    StatefulSet: 'apps',
    DaemonSet: 'apps',
  }))();

interface Workload {
  readonly namespace: string;
  readonly labels: Labels;
}

/** The look-ups that translation and planning need, each built on first use. */
export class Snapshot {
  /** What validation looks up. */
  readonly cluster: Cluster;
  readonly #objects: Selection;
  #byOwner: Map<string | undefined, ClusterObject[]> | undefined;
  #namespaces: Map<string | undefined, ClusterObject[]> | undefined;
  #templates: SelectorIndex<Workload & { owner: ClusterObject }> | undefined;
  #tenancies: SelectorIndex<Tenancy> | undefined;

  constructor(objects: Selection) {
    this.#objects = objects;
    this.cluster = new Cluster(objects);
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
      this.cluster,
      // The index has bounded each APIRule already.
      { ...DEFAULT_LIMITS, maxValues: Infinity, maxDepth: Infinity },
    );
    const { namespace } = selector;
    const pods = [
      selector.labels,
      ...this.cluster.podsMatching(namespace, selector.labels).map(({ metadata }) => metadata.labels ?? {}),
      ...this.templatesOf(selector).map((owner) => labelsAt(owner, 'spec', 'template', 'metadata', 'labels')),
    ];
    const tenancies = this.#tenancies;
    return distinct([
      ...tenancies.selectedBy(selector),
      ...pods.flatMap((labels) => tenancies.selecting({ namespace, labels })),
    ]);
  }

  #has(kind: string): boolean {
    return this.#objects.list(kind).length > 0;
  }

  #list(kinds: readonly string[]): ClusterObject[] {
    return kinds.flatMap((kind) => this.#objects.list(kind));
  }
}

const fromSelection = (objects: Selection): Snapshot => new Snapshot(objects);

/** The snapshot of a caller's objects. Calls that share an index share it too. */
export function toSnapshot(
  objects: unknown,
  isComplete: boolean,
  limits: Limits,
): Result<Snapshot, InputCode> {
  const read = selectObjects(objects, isWanted, limits, isComplete);
  return read.ok ? succeed(read.value.derive(fromSelection), read.diagnostics) : read;
}

import { originalVersionOf } from '@pureplane/apirule-convert';
import {
  apiRuleKeyOf,
  type Cluster,
  methodBitsOf,
  namespaceOf,
  ownerKeyOf,
  readApiRule,
  resolveHosts,
  selectorOf,
  serviceOf,
  toOriginalVersion,
} from '@pureplane/apirule-convert/internal';
import { type Limits, type ObjectRef, refOf } from '@pureplane/core';
import { type ClusterObject, listAt, remember, valueAt } from '@pureplane/core/internal';
import { OATHKEEPER_PRINCIPAL } from '../istio/kyma.js';
import { actionOf, labelsAt, textsAt } from './read.js';
import { type Labels, labelsKey, SelectorIndex } from './selector-index.js';

/** What an APIRule's policy lets through from the gateway on more than its own host. */
export interface BroadGrant {
  readonly policy: ObjectRef;
  readonly owner: string;
  readonly hosts: readonly string[];
  readonly notHosts: readonly string[];
  readonly methodBits: number;
  readonly paths: readonly string[];
}

/** The APIRules that share the Pods of one selector, known from themselves or from their policies. */
export interface Tenancy {
  readonly namespace: string;
  readonly labels: Labels;
  /** By owner, the hosts that it exposes. */
  readonly hosts: Map<string, Set<string>>;
  /** The owners that have an ALLOW policy here, or get one while Istio checks v1beta1 tokens. */
  readonly restricting: Set<string>;
  /** Of those, the ones that have it or get it whoever checks v1beta1 tokens. */
  readonly guarding: Set<string>;
  /** By external authorizer, the owners that use it. A policy of no APIRule is under `''`. */
  readonly authorizers: Map<string, Set<string>>;
  readonly broadGrants: BroadGrant[];
}

/** Whether some owner other than `self` is in a set. */
export function hasOther(owners: { has(owner: string): boolean; size: number }, self: string): boolean {
  return owners.size > (owners.has(self) ? 1 : 0);
}

/** Pools APIRules and policies by workload, which is how a sidecar sees them. */
export function indexTenancies(
  objects: readonly ClusterObject[],
  cluster: Cluster,
  limits: Limits,
): SelectorIndex<Tenancy> {
  const tenancies = new Map<string, Tenancy>();
  const at = (namespace: string, labels: Labels): Tenancy =>
    remember(tenancies, labelsKey(namespace, labels), () => ({
      namespace,
      labels,
      hosts: new Map(),
      restricting: new Set(),
      guarding: new Set(),
      authorizers: new Map(),
      broadGrants: [],
    }));
  for (const object of objects) {
    if (object.kind === 'APIRule') addApiRule(object, cluster, limits, at);
    else addPolicy(object, at(namespaceOf(object), labelsAt(object, 'spec', 'selector', 'matchLabels')));
  }
  return new SelectorIndex([...tenancies.values()]);
}

function addTo(sets: Map<string, Set<string>>, key: string, values: readonly string[]): void {
  const set = remember(sets, key, () => new Set());
  for (const value of values) set.add(value);
}

function addApiRule(
  object: ClusterObject,
  cluster: Cluster,
  limits: Limits,
  at: (namespace: string, labels: Labels) => Tenancy,
): void {
  const read = readApiRule(object, limits);
  if (!read.ok) return;
  const apiRule = toOriginalVersion(read.value, limits);
  const owner = apiRuleKeyOf(apiRule);
  const hosts = resolveHosts(apiRule, cluster).hosts.filter((host) => host !== undefined);
  const isLegacy = originalVersionOf(apiRule) === 'v1beta1';
  for (const rule of apiRule.spec?.rules ?? []) {
    const address = serviceOf(apiRule, rule);
    const service = address && cluster.get('Service', address.namespace, address.name);
    const selector = service && selectorOf(service);
    if (!selector) continue;
    const tenancy = at(address.namespace, selector);
    addTo(tenancy.hosts, owner, hosts);
    const handlers = 'accessStrategies' in rule ? rule.accessStrategies.map(({ handler }) => handler) : [];
    if (!isLegacy || handlers.includes('jwt') || handlers.includes('no_auth')) tenancy.restricting.add(owner);
    if (!isLegacy) tenancy.guarding.add(owner);
    for (const name of textsAt(rule, 'extAuth', 'authorizers')) addTo(tenancy.authorizers, name, [owner]);
  }
}

function addPolicy(policy: ClusterObject, tenancy: Tenancy): void {
  const owner = ownerKeyOf(policy);
  const provider = valueAt(policy, ['spec', 'provider', 'name']);
  if (typeof provider === 'string') addTo(tenancy.authorizers, provider, [owner ?? '']);
  if (owner === undefined || actionOf(policy) !== 'ALLOW') return;
  tenancy.restricting.add(owner);
  tenancy.guarding.add(owner);
  // A generated policy's rules differ only in their conditions.
  const [rule] = listAt(policy, 'spec', 'rules');
  const sources = listAt(rule, 'from').map((entry) => textsAt(entry, 'source', 'principals').join());
  for (const entry of listAt(rule, 'to')) {
    const field = (name: string): string[] => textsAt(entry, 'operation', name);
    const hosts = field('hosts');
    addTo(tenancy.hosts, owner, hosts);
    const isBroad = hosts.length === 0 || hosts.some((host) => host.startsWith('*'));
    if (!isBroad || sources.every((principals) => principals === OATHKEEPER_PRINCIPAL)) continue;
    tenancy.broadGrants.push({
      policy: refOf(policy),
      owner,
      hosts,
      notHosts: field('notHosts'),
      methodBits: methodBitsOf(field('methods')),
      paths: field('paths'),
    });
  }
}

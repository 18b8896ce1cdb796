import { distinct } from '../../collections.js';
import { clusterHost, OATHKEEPER } from '../../istio/kyma.js';
import { allNames } from '../explore/sites.js';
import { qualify, splitHost } from '../model/hosts.js';
import { indexOf } from '../model/inventory.js';
import { type Model, OATHKEEPER_HOST } from '../model/model.js';
import { literalHostOf, upstreamOf } from '../model/oathkeeper-rules.js';
import { isOfType, type Resource, type Typed } from '../model/resource.js';
import { type Service, servicesOf } from '../model/services.js';
import { API_RULE } from '../model/unread.js';
import { namesOf } from '../model/virtual-hosts.js';
import { labelPairs, podsSelectedBy, templateOf } from '../model/workloads.js';

const SENDER_TYPES = [
  'networking.istio.io/VirtualService',
  'gateway.networking.k8s.io/HTTPRoute',
  'oathkeeper.ory.sh/Rule',
] as const;

/** The kinds that apply to the workloads that they select. */
export const SELECTING_TYPES = [
  'security.istio.io/AuthorizationPolicy',
  'security.istio.io/RequestAuthentication',
  'security.istio.io/PeerAuthentication',
] as const;

type Sender = Typed<(typeof SENDER_TYPES)[number]>;

/** What routes requests, by each host that it sends them to. */
export const SENDERS = /* @__PURE__ */ indexOf(SENDER_TYPES, (sender) => {
  if (isOfType(sender, 'oathkeeper.ory.sh/Rule')) return [upstreamOf(sender).host ?? ''];
  if (isOfType(sender, 'networking.istio.io/VirtualService'))
    return (sender.spec.http ?? []).flatMap(({ route = [] }) =>
      route.map(({ destination }) => qualify(destination?.host ?? '', sender.namespace)),
    );
  return (sender.spec.rules ?? []).flatMap(({ backendRefs = [] }) =>
    backendRefs.map(({ name = '', namespace = sender.namespace }) => clusterHost({ name, namespace })),
  );
});

const REHOSTING = /* @__PURE__ */ indexOf(['networking.istio.io/VirtualService'], (resource) => {
  const toOathkeeper = (resource.spec.http ?? []).filter(({ route = [] }) =>
    route.some(({ destination }) => qualify(destination?.host ?? '', resource.namespace) === OATHKEEPER_HOST),
  );
  const rehosts = toOathkeeper.some(({ rewrite, headers, route = [] }) => {
    const changes = [headers, ...route.map((each) => each.headers)].flatMap((each) =>
      Object.keys({ ...each?.request?.set, ...each?.request?.add }),
    );
    return rewrite?.authority || changes.some((name) => /^(?:host|:authority)$/i.test(name));
  });
  return rehosts ? [''] : [];
});

const BY_LABEL = /* @__PURE__ */ indexOf(['/Service'], ({ namespace, spec }) => [
  namespace,
  ...labelPairs(namespace, spec.selector ?? {}),
]);

/** The hosts that a sender takes requests for. `*` is any. */
export function hostsTakenBy(sender: Sender): string[] {
  return isOfType(sender, 'oathkeeper.ory.sh/Rule')
    ? [splitHost(literalHostOf(sender) ?? '*').name]
    : namesOf(sender);
}

/** The Services whose workloads a selector may take. */
export function servicesUnder(
  { inventory }: Model,
  { namespace, spec }: Typed<(typeof SELECTING_TYPES)[number]>,
): Service[] {
  const selector = spec.selector?.matchLabels ?? {};
  const pairs = labelPairs(namespace, selector);
  if (pairs.length === 0) return inventory.find(BY_LABEL, namespace);
  const [implied = []] = pairs
    .map((pair) => inventory.find(BY_LABEL, pair))
    .sort((a, b) => a.length - b.length);
  const pods = podsSelectedBy(inventory, namespace, selector);
  return distinct([
    ...implied,
    ...pods.flatMap((resource) => servicesOf(inventory, { namespace, labels: templateOf(resource).labels })),
  ]);
}

/** Whether a policy in a namespace can apply to more than the workloads of that namespace's Services. */
export function isSharedNamespace({ settings, gateways }: Model, namespace: string): boolean {
  return (
    [settings.rootNamespace, OATHKEEPER.namespace].includes(namespace) ||
    gateways.entrances.some(({ workload }) => workload.namespace === namespace)
  );
}

/** The names that one resource bears on directly, or `undefined` if it may bear on any. */
function namesOfEdit(resource: Resource, model: Model): string[] | undefined {
  const { inventory, oathkeeper } = model;
  if (resource.type === API_RULE) return resource.unread.length > 0 ? undefined : [];
  // A Rule that does not compile fails every host, and a rewritten Host header leads to another host's Rules.
  if (
    resource.type === 'oathkeeper.ory.sh/Rule' &&
    (oathkeeper.broken().length > 0 || inventory.find(REHOSTING, '').length > 0)
  )
    return undefined;
  if (isOfType(resource, ...SENDER_TYPES)) return hostsTakenBy(resource);
  if (!isOfType(resource, ...SELECTING_TYPES) || isSharedNamespace(model, resource.namespace))
    return undefined;
  // A subset, or a Service that is assumed, has workloads whose labels no index knows.
  if (inventory.has('networking.istio.io/DestinationRule') || !inventory.has('/Service')) return undefined;
  return servicesUnder(model, resource).map(clusterHost);
}

/**
 * The hosts and Services that some edits may bear on. For the usual edit, of routes and policies, that is found
 * without a look at the others. For any other it is all of them.
 */
export function namesTouchedBy(edits: readonly Resource[], models: readonly Model[]): string[] {
  const names = new Set<string>();
  for (const model of models) {
    for (const resource of edits) {
      const found = namesOfEdit(resource, model);
      if (found === undefined) return allNames(models);
      for (const name of found) names.add(name);
    }
  }
  for (const name of names) {
    if (name.startsWith('*')) return allNames(models);
    for (const { inventory } of models)
      for (const sender of inventory.find(SENDERS, name))
        for (const host of hostsTakenBy(sender)) names.add(host);
  }
  return [...names];
}

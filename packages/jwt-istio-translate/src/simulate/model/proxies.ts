import { compareUtf8, getOwn } from '@pureplane/core/internal';
import { distinct } from '../../collections.js';
import { type Inventory, indexBySelector } from './inventory.js';
import { exactPattern, type Pattern } from './pattern.js';
import { findUnloadable, type Policy, type PolicyRule, RuleSet } from './policies.js';
import {
  byAge,
  type ItemOf,
  isOfType,
  type Resource,
  type Source,
  type Typed,
  unreadAt,
  unreadUnder,
} from './resource.js';
import type { Settings } from './settings.js';
import { istioLocations, type TokenLocation } from './token-location.js';
import type { Unknown } from './truth.js';
import { doubtsAboutProxy } from './unread.js';
import type { Workload } from './workloads.js';

type Authentication = Typed<'security.istio.io/RequestAuthentication'>;
type PeerAuthentication = Typed<'security.istio.io/PeerAuthentication'>;

/** The label by which a proxy belongs to a Gateway of Gateway API. */
export const GATEWAY_NAME_LABEL = 'gateway.networking.k8s.io/gateway-name';

const SECURITY = /* @__PURE__ */ indexBySelector(
  [
    'security.istio.io/AuthorizationPolicy',
    'security.istio.io/RequestAuthentication',
    'security.istio.io/PeerAuthentication',
  ],
  ({ spec }) => spec.selector?.matchLabels,
);

/** One issuer that a proxy trusts. */
export interface Provider {
  readonly source: Source;
  readonly rule: ItemOf<Authentication['spec']['jwtRules']>;
  /** Without one, any issuer will do. */
  readonly issuer: Pattern | undefined;
  /** A URI, the key set itself as JSON, or the address at which discovery starts. */
  readonly keySet: string;
  readonly isDiscovered: boolean;
  readonly locations: readonly TokenLocation[];
  /** The same, in the order in which Envoy checks what it finds there. */
  readonly checkOrder: readonly TokenLocation[];
  readonly doubts: readonly Unknown[];
}

/** Whether a sidecar takes mutual TLS, plain text or both, and what says so. */
export interface PeerMode {
  readonly mode: 'STRICT' | 'PERMISSIVE' | 'DISABLE';
  readonly source?: Source;
}

/** The Envoy of a gateway or of a sidecar, with all that it enforces. Objects are pooled, whoever wrote them. */
export interface Envoy {
  readonly workload: Workload;
  readonly principal: string;
  readonly custom: RuleSet;
  readonly providers: readonly Provider[];
  readonly deny: RuleSet;
  readonly allow: RuleSet;
  /** Without a port, the mode of the workload's namespace. */
  peerMode(port?: number): PeerMode;
  readonly doubts: readonly Unknown[];
  readonly inputs: readonly Resource[];
}

/** The proxy of a workload that has one. */
export function buildProxy(
  workload: Workload,
  inventory: Inventory,
  settings: Settings,
  compile: (policy: Policy) => readonly PolicyRule[],
): Envoy {
  const { namespace, labels, account } = workload;
  const { rootNamespace } = settings;
  const selecting = distinct([namespace, rootNamespace]).flatMap((home) =>
    inventory.selecting(SECURITY, home, labels).toSorted(byAge),
  );
  const policies = selecting
    .filter((resource) => isOfType(resource, 'security.istio.io/AuthorizationPolicy'))
    .filter((policy) => isTarget(policy, workload) && !isDryRun(policy));
  const authentications = selecting
    .filter((resource) => isOfType(resource, 'security.istio.io/RequestAuthentication'))
    .filter((authentication) => isTarget(authentication, workload));
  const peers = workload.isGateway
    ? []
    : selecting.filter((resource) => isOfType(resource, 'security.istio.io/PeerAuthentication'));
  const inputs = [...policies, ...authentications, ...peers];
  const rulesFor = (action: string): RuleSet =>
    new RuleSet(
      policies.filter(({ spec }) => (spec.action ?? 'ALLOW') === action),
      compile,
    );
  return {
    workload,
    principal: `${settings.trustDomain}/ns/${namespace}/sa/${account}`,
    custom: rulesFor('CUSTOM'),
    deny: rulesFor('DENY'),
    allow: rulesFor('ALLOW'),
    providers: authentications
      .flatMap(providersOf)
      .sort((a, b) => compareUtf8(a.rule.issuer ?? '', b.rule.issuer ?? '')),
    peerMode: (port) => peerModeOf(peers, rootNamespace, port),
    doubts: [
      ...doubtsAboutProxy(inventory, rootNamespace, workload, 'inbound'),
      ...policies.flatMap(findUnloadable),
      // What is unread inside a rule matters only to the requests that meet that rule.
      ...inputs.flatMap((resource) =>
        resource.unread
          .filter(([, field]) => field !== 'rules' && field !== 'jwtRules')
          .map((path) => unreadAt(resource, path)),
      ),
    ],
    inputs,
  };
}

/** `targetRefs` attach only to a Gateway of Gateway API, or to a waypoint, which ambient mode has. */
function isTarget({ spec, namespace }: Policy | Authentication, workload: Workload): boolean {
  const targets = spec.targetRefs?.length ? spec.targetRefs : spec.targetRef ? [spec.targetRef] : [];
  if (targets.length === 0) return true;
  return (
    namespace === workload.namespace &&
    targets.some(
      (target) =>
        target.group === 'gateway.networking.k8s.io' &&
        target.kind === 'Gateway' &&
        target.name === getOwn(workload.labels, GATEWAY_NAME_LABEL) &&
        (target.namespace || namespace) === namespace,
    )
  );
}

/** The annotation takes any of Go's words for true. */
function isDryRun({ object }: Policy): boolean {
  return /^(?:1|[tT]|true|True|TRUE)$/.test(object.metadata.annotations?.['istio.io/dry-run'] ?? '');
}

/** Envoy collects tokens from headers, then parameters, then cookies, each by name, and takes them from the end. */
function sortKeyOf(location: TokenLocation): string {
  if ('header' in location) return `0${location.header}${location.prefix ?? ''}`;
  return 'query' in location ? `1${location.query}` : `2${location.cookie}`;
}

function providersOf(resource: Authentication): Provider[] {
  return (resource.spec.jwtRules ?? []).map((rule, index) => {
    const path = ['spec', 'jwtRules', index];
    const keySet = rule.jwks || rule.jwksUri || rule.jwks_uri;
    const locations = istioLocations(rule);
    return {
      source: { resource, path },
      rule,
      issuer: rule.issuer ? exactPattern(rule.issuer) : undefined,
      keySet: keySet ?? `${rule.issuer?.replace(/\/$/, '')}/.well-known/openid-configuration`,
      isDiscovered: !keySet,
      locations,
      checkOrder: locations.toSorted((a, b) => compareUtf8(sortKeyOf(b), sortKeyOf(a))),
      doubts: unreadUnder(resource, ...path),
    };
  });
}

/** The narrowest level that sets a mode decides: port, workload, namespace, mesh. At each, the oldest object counts. */
function peerModeOf(
  peers: readonly PeerAuthentication[],
  rootNamespace: string,
  port: number | undefined,
): PeerMode {
  const at = (isRoot: boolean, hasSelector: boolean): PeerAuthentication | undefined =>
    peers.find(
      ({ namespace, spec }) =>
        (namespace === rootNamespace) === isRoot &&
        Object.keys(spec.selector?.matchLabels ?? {}).length > 0 === hasSelector,
    );
  const own = port === undefined ? undefined : at(false, true);
  const forPort = getOwn(own?.spec.portLevelMtls, String(port))?.mode ?? 'UNSET';
  if (own && forPort !== 'UNSET')
    return { mode: forPort, source: { resource: own, path: ['spec', 'portLevelMtls', String(port)] } };
  for (const resource of [own, at(false, false), at(true, false)]) {
    const mode = resource?.spec.mtls?.mode ?? 'UNSET';
    if (resource && mode !== 'UNSET') return { mode, source: { resource, path: ['spec', 'mtls', 'mode'] } };
  }
  return { mode: 'PERMISSIVE' };
}

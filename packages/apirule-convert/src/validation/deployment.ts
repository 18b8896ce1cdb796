import { type Diagnostic, type FieldPath, formatRef, type Limits, refOf } from '@pureplane/core';
import {
  append,
  type ClusterObject,
  createReporter,
  getOwn,
  quote,
  type Report,
  UNLIMITED,
} from '@pureplane/core/internal';
import { type Cluster, selectorOf, textsAt } from '../cluster/cluster.js';
import { jwtToggleOf } from '../cluster/config-maps.js';
import { serversOf } from '../cluster/gateways.js';
import { resolveHosts } from '../cluster/hosts.js';
import type { ApiRuleCode } from '../codes.js';
import { toOriginalVersion } from '../conversion/route.js';
import { toGatewayReference } from '../model/gateway-name.js';
import { apiRuleKeyOf, namespaceOf } from '../model/ownership.js';
import { type RuleService, serviceOf } from '../model/service.js';
import { readApiRule } from '../schema/read.js';
import type { ApiRule, JwtHandler } from '../schema/types.js';
import { isV2Family, originalVersionOf } from '../schema/versions.js';

// What the controller accepts, and what then does not work. All of these are warnings.

type Warn = Report<ApiRuleCode>;

/** An APIRule of the cluster, and the Service through which it reaches some Pods. */
interface Tenant {
  readonly apiRule: ApiRule;
  /** The JWT handlers under which it gets policies. */
  readonly restrictsUnder: readonly string[];
  readonly selector: Readonly<Record<string, string>> | undefined;
}

/** The cluster's APIRules, in the versions that they really are. */
interface Directory {
  readonly byHost: Map<string, ApiRule[]>;
  /** By `namespace/name` of a Service, and by `namespace/key=value` of each label that it selects. */
  readonly byWorkload: Map<string, Tenant[]>;
}

const MOST_NAMED = 10;

/** Warns of what would keep a valid APIRule, or another one, from serving requests. */
export function checkDeployment(
  given: ApiRule,
  cluster: Cluster,
  { jwtHandler, limits }: { jwtHandler: JwtHandler | undefined; limits: Limits },
): Diagnostic<ApiRuleCode>[] {
  const diagnostics: Diagnostic<ApiRuleCode>[] = [];
  const warn = createReporter(diagnostics, refOf(given)).warning;
  const apiRule = toOriginalVersion(given, limits);
  const at = given.apiVersion === 'gateway.kyma-project.io/v1beta1' ? ['spec', 'host'] : ['spec', 'hosts', 0];
  checkHosts(apiRule, cluster, at, warn);
  checkPreflights(apiRule, warn);
  checkNeighbours(apiRule, cluster, jwtHandler, warn);
  return diagnostics;
}

function directoryOf(cluster: Cluster): Directory {
  const directory: Directory = { byHost: new Map(), byWorkload: new Map() };
  for (const object of cluster.objects.list('APIRule')) {
    const read = readApiRule(object, UNLIMITED);
    if (!read.ok || object.metadata.deletionTimestamp) continue;
    const apiRule = toOriginalVersion(read.value, UNLIMITED);
    for (const host of resolveHosts(apiRule, cluster).hosts)
      if (host) append(directory.byHost, host, apiRule);
    const restrictsUnder = handlersWithPolicies(apiRule);
    for (const { keys, selector } of workloadsOf(apiRule, cluster))
      for (const key of keys) append(directory.byWorkload, key, { apiRule, restrictsUnder, selector });
  }
  return directory;
}

function workloadsOf(
  apiRule: ApiRule,
  cluster: Cluster,
): (Pick<Tenant, 'selector'> & { service: RuleService; keys: string[] })[] {
  const addresses = (apiRule.spec?.rules ?? []).flatMap((rule) => serviceOf(apiRule, rule) ?? []);
  const byName = new Map(addresses.map((address) => [`${address.namespace}/${address.name}`, address]));
  return [...byName].map(([key, service]) => {
    const found = cluster.get('Service', service.namespace, service.name);
    const selector = found && selectorOf(found);
    const labels = Object.entries(selector ?? {}).map(
      ([label, value]) => `${service.namespace}/${label}=${value}`,
    );
    return { service, selector, keys: [key, ...labels] };
  });
}

function nameAll(apiRules: readonly ApiRule[]): string {
  const names = apiRules.slice(0, MOST_NAMED).map((apiRule) => formatRef(refOf(apiRule)));
  return names.join(', ') + (apiRules.length > MOST_NAMED ? ` and ${apiRules.length - MOST_NAMED} more` : '');
}

function checkHosts(apiRule: ApiRule, cluster: Cluster, at: FieldPath, warn: Warn): void {
  const { gateway, hosts } = resolveHosts(apiRule, cluster);
  const [namespace = '', name = ''] = toGatewayReference(gateway, namespaceOf(apiRule))?.split('/') ?? [];
  const found = cluster.get('Gateway', namespace, name);
  for (const host of hosts.filter((each) => each !== undefined)) {
    const claimants = cluster.deriveOnce(directoryOf).byHost.get(host) ?? [];
    const others = claimants.filter((other) => apiRuleKeyOf(other) !== apiRuleKeyOf(apiRule));
    if (others.length > 0) {
      const message = `${quote(host)} is also the host of ${nameAll(others)}. The controller serves only the first to be applied.`;
      warn('host-shared', at, message, 'Give each its own host, or join their rules in one APIRule.');
    }
    if (found && !serves(found, host, namespaceOf(apiRule))) {
      const message = `${formatRef(refOf(found))} has no server for ${quote(host)} that is open to this namespace, so no request arrives.`;
      warn('host-not-served', at, message, 'Use a host that the Gateway lists, or add a server to it.');
    }
  }
}

/** A server's host may start with the namespaces that it is open to: `*`, `.` for its own, or a name. */
function serves(gateway: ClusterObject, host: string, namespace: string): boolean {
  const covers = (outer: string, inner: string): boolean =>
    outer === inner || (outer.startsWith('*') && inner.endsWith(outer.slice(1)));
  return serversOf(gateway)
    .flatMap((server) => textsAt(server, ['hosts']))
    .some((entry) => {
      const [pattern = '', scope = '*'] = entry.toLowerCase().split('/').reverse();
      const isOpen = scope === '*' || (scope === '.' ? namespaceOf(gateway) : scope) === namespace;
      return isOpen && (covers(pattern, host.toLowerCase()) || covers(host.toLowerCase(), pattern));
    });
}

function checkPreflights(apiRule: ApiRule, warn: Warn): void {
  const { corsPolicy, rules = [] } = apiRule.spec ?? {};
  if (!isV2Family(originalVersionOf(apiRule)) || !corsPolicy?.allowOrigins?.length) return;
  if (rules.some(({ methods }) => methods.includes('OPTIONS'))) return;
  const message = 'No rule lists OPTIONS, so every preflight gets a 404, and browsers refuse the request.';
  warn('preflight-unrouted', ['spec', 'corsPolicy'], message, 'Add OPTIONS to the methods of the rules.');
}

/** One ALLOW policy makes a sidecar refuse all that no policy lists, and Ory's APIRules come with none. */
function handlersWithPolicies(apiRule: ApiRule): JwtHandler[] {
  if (apiRule.apiVersion !== 'gateway.kyma-project.io/v1beta1' || originalVersionOf(apiRule) !== 'v1beta1')
    return ['ory', 'istio'];
  const strategies = (apiRule.spec?.rules ?? []).flatMap(({ accessStrategies }) => accessStrategies);
  return strategies.some(({ handler }) => handler === 'jwt') ? ['istio'] : [];
}

/** One of an APIRule's Services, and the APIRules on the same Pods that it cannot share them with. */
export interface Neighbourhood {
  readonly service: RuleService;
  /** Whether it is this APIRule that has the policies, and so shuts the others out. */
  readonly restricts: boolean;
  readonly others: readonly ApiRule[];
}

/** An APIRule's Services, each with the APIRules that its policies shut out, or whose policies shut it out. */
export function findNeighbours(
  apiRule: ApiRule,
  cluster: Cluster,
  jwtHandler: JwtHandler | undefined,
): Neighbourhood[] {
  const handler = jwtHandler ?? jwtToggleOf(cluster);
  const restricts = handlersWithPolicies(apiRule).some((each) => each === handler);
  const within = (inner: Tenant['selector'] = {}, outer: Tenant['selector'] = {}): boolean =>
    Object.entries(inner).every(([key, value]) => getOwn(outer, key) === value);
  return workloadsOf(apiRule, cluster).map(({ service, selector, keys }) => {
    const others = keys
      .flatMap((key) => cluster.deriveOnce(directoryOf).byWorkload.get(key) ?? [])
      .filter((other) => other.restrictsUnder.includes(handler) !== restricts)
      .filter((other) => within(selector, other.selector) || within(other.selector, selector))
      .map((other) => other.apiRule)
      .filter((other) => apiRuleKeyOf(other) !== apiRuleKeyOf(apiRule));
    return { service, restricts, others: [...new Set(others)] };
  });
}

/** Warns of each of {@link findNeighbours}. */
export function checkNeighbours(
  apiRule: ApiRule,
  cluster: Cluster,
  jwtHandler: JwtHandler | undefined,
  warn: Warn,
): void {
  for (const { service, restricts, others } of findNeighbours(apiRule, cluster, jwtHandler)) {
    if (others.length === 0) continue;
    const [names, pods] = [nameAll(others), `the Pods of the Service ${quote(service.name)}`];
    warn(
      'neighbour-cut-off',
      ['spec'],
      restricts
        ? `This APIRule's policies on ${pods} make the requests of ${names}, still v1beta1, get a 403.`
        : `The policies of ${names} on ${pods} make the requests of this v1beta1 APIRule get a 403.`,
      'Migrate all APIRules of a workload together, or let the old ones in with an AuthorizationPolicy until then.',
    );
  }
}

import { distinct } from '../../collections.js';
import { OATHKEEPER_PRINCIPAL } from '../../istio/kyma.js';
import { nameOfGateway } from '../model/gateways.js';
import { covers, splitHost } from '../model/hosts.js';
import { indexOf } from '../model/inventory.js';
import { type Model, OATHKEEPER_HOST } from '../model/model.js';
import { literalHostOf } from '../model/oathkeeper-rules.js';
import { isExposed, SERVICES } from '../model/services.js';
import { ROUTERS } from '../model/virtual-hosts.js';
import type { ExampleRequest } from './example.js';

/** How a client connects, as the members of a request that differ from the usual. */
export type Dial = Pick<ExampleRequest, 'scheme' | 'port' | 'serverName' | 'gateway' | 'viaLoadBalancer'>;

/** Somewhere that requests go: a host at the gateways, or a Service's port from inside or outside the cluster. */
export interface Site {
  readonly kind: 'gateway' | 'cluster' | 'load-balancer';
  /** A host, a wildcard for those that no narrower name takes, or a Service's full name. */
  readonly name: string;
  /** Its plainest Host header. */
  readonly host: string;
  /** The Service's port. */
  readonly port?: number;
  /** The usual one first. */
  readonly dials: readonly Dial[];
}

const RULE_HOSTS = /* @__PURE__ */ indexOf(['oathkeeper.ory.sh/Rule'], (rule) => {
  const host = literalHostOf(rule);
  return host === undefined ? [] : [splitHost(host).name];
});

/** Every name that an object tells from the others, a Service's too. */
export function allNames(models: readonly Model[]): string[] {
  return distinct(
    models.flatMap(({ inventory, gateways }) => [
      ...inventory.keys(ROUTERS),
      ...inventory.keys(RULE_HOSTS),
      ...gateways.entrances.flatMap(({ servers }) =>
        servers.flatMap(({ hosts }) => hosts.map(({ name }) => name)),
      ),
      ...inventory.keys(SERVICES),
    ]),
  );
}

/** The principals of the gateways and Oathkeeper. They are no callers of a Service: what they send is tried as the traffic that they carry. */
export function carriersOf(model: Model): string[] {
  const { trustDomain } = model.settings;
  return distinct([
    OATHKEEPER_PRINCIPAL.replace('cluster.local', () => trustDomain),
    ...model.gateways.entrances.map(({ workload }) => model.proxyOf(workload).principal),
    `${trustDomain}/ns/istio-system/sa/istio-ingressgateway-service-account`,
  ]);
}

/** Whether a host is one that a wildcard stands for, and that no narrower name takes. */
export function isLeftTo(wildcard: string, host: string, names: readonly string[]): boolean {
  const isNarrower = (name: string): boolean =>
    name !== wildcard && covers(wildcard, name) && covers(name, host);
  return covers(wildcard, host) && /^[a-z\d][a-z\d.-]*$/.test(host) && !names.some(isNarrower);
}

/** A host that only a wildcard takes. */
function instanceOf(wildcard: string, names: readonly string[]): string {
  const rest = wildcard === '*' ? '.example' : wildcard.slice(1);
  let count = 1;
  const hostAt = (): string => `any${count > 1 ? count : ''}${rest}`;
  while (count <= names.length && !isLeftTo(wildcard, hostAt(), names)) count++;
  return hostAt();
}

/** The site of a name at the gateways, if any of them has a route for it. */
export function gatewaySite(name: string, models: readonly Model[]): Site | undefined {
  const host = name.startsWith('*') ? instanceOf(name, allNames(models)) : name;
  const serving = models.flatMap((model) =>
    model.gateways.serving(host).map((entrance) => {
      const hasRoutes = Boolean(model.virtualHosts.atGateway(entrance.servers, host)?.table.routes.length);
      return { model, entrance, hasRoutes };
    }),
  );
  if (!serving.some(({ hasRoutes }) => hasRoutes)) return undefined;
  const isAmbiguous = new Set(serving.map(({ entrance }) => nameOfGateway(entrance.workload))).size > 1;
  const dials = serving.flatMap(({ model, entrance, hasRoutes }): Dial[] => {
    const { port, isTls, workload, servers } = entrance;
    const dial = {
      ...(!isTls && { scheme: 'http' as const }),
      ...(port !== (isTls ? 443 : 80) && { port }),
      ...(isAmbiguous && { gateway: nameOfGateway(workload) }),
    };
    const picks = (serverName: string): boolean =>
      model.gateways.find(port, isTls, serverName).includes(entrance);
    if (!isTls || picks(host)) return [dial];
    // A client can get past a narrower server by asking for another name in the handshake.
    const others = hasRoutes
      ? servers[0].hosts.map((entry) => entry.name.replace(/^\*$/, '*.example').replace('*', 'other'))
      : [];
    return others
      .filter(picks)
      .slice(0, 1)
      .map((serverName) => ({ ...dial, serverName }));
  });
  const oddness = ({ scheme, port, serverName }: Dial): number =>
    [scheme, port, serverName].filter(Boolean).length;
  return {
    kind: 'gateway',
    name,
    host,
    dials: distinct(dials, (dial) => JSON.stringify(dial)).sort((a, b) => oddness(a) - oddness(b)),
  };
}

/** The site of a host at the gateways, whether any of them has a route for it or not. */
export function siteOfHost(name: string, models: readonly Model[]): Site {
  const host = name.startsWith('*') ? instanceOf(name, allNames(models)) : name;
  return gatewaySite(name, models) ?? { kind: 'gateway', name, host, dials: [{}] };
}

/**
 * The sites of a Service. Inside the cluster, only the ports that it has in every state count, since a Pod can
 * be called by its address whether a Service names it or not.
 */
export function serviceSites(name: string, models: readonly Model[]): Site[] {
  const services = models.map(({ inventory }) => inventory.find(SERVICES, name)[0]);
  const isProxy = (model: Model, index: number): boolean =>
    services[index] !== undefined &&
    model.destination(name)?.workloads.some(({ isGateway }) => isGateway) === true;
  if (
    name === OATHKEEPER_HOST ||
    name.startsWith('istio-ingressgateway.istio-system.') ||
    models.some(isProxy)
  )
    return [];
  const ports = services.map((service) =>
    (service?.spec.ports ?? []).flatMap(({ port, protocol }) =>
      port === undefined || protocol === 'UDP' ? [] : [port],
    ),
  );
  return distinct(ports.flat()).flatMap((port): Site[] => {
    const host =
      ports.every((list) => list.length <= 1 || port === 80) && distinct(ports.flat()).length === 1
        ? name
        : `${name}:${port}`;
    const isInAll = ports.every((list) => list.includes(port));
    const isOutside = services.some(
      (service, index) => service && isExposed(service) && ports[index]?.includes(port),
    );
    return [
      ...(isOutside
        ? [{ kind: 'load-balancer' as const, name, host, port, dials: [{ viaLoadBalancer: true }] }]
        : []),
      ...(isInAll ? [{ kind: 'cluster' as const, name, host, port, dials: [{}] }] : []),
    ];
  });
}

/** The sites of some names, those at the gateways first. */
export function sitesOf(names: readonly string[], models: readonly Model[]): Site[] {
  return [
    ...names.flatMap((name) => gatewaySite(name, models) ?? []),
    ...names.flatMap((name) => serviceSites(name, models)),
  ];
}

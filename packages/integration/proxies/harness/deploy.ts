import { buildCluster, type Cluster } from './cluster.js';
import type { Pilot, ProxyConfig, ProxyInput } from './pilot.js';
import type { Pod } from './pods.js';
import { type Server, startAuthorizer, startWorkload } from './servers.js';
import {
  gatewayListeners,
  inboundListeners,
  outboundListeners,
  type Placement,
  type Resources,
  toStaticResources,
} from './static-config.js';
import { CLIENT_IP, GATEWAY_IP, type Request, type Trial } from './trial.js';

/** A mesh whose workloads run, and whose proxies are ready to be given to Envoy. */
export interface Deployment {
  cluster: Cluster;
  /** The sidecars of callers in the cluster, by {@link callerOf}. */
  callers: Map<string, Placement>;
  resources: Resources[];
}

/** A proxy, and how to place it once its configuration is known. */
type Planned = [
  ProxyInput,
  (config: ProxyConfig) => Pick<Placement, 'listeners' | 'source' | 'workloads'>,
  identity?: string,
];

let meshesStarted = 0;

/** A /24 of loopback for one mesh, apart from those of other test processes. */
function nextNetwork(): string {
  return `127.${32 + (process.pid % 220)}.${meshesStarted++ % 256}`;
}

/** Whether iptables would hand a connection to this port to the sidecar. */
function isIntercepted({ proxy, annotations }: Pod, port: number): boolean {
  const listed = (key: string): string[] | undefined =>
    annotations[`traffic.sidecar.istio.io/${key}InboundPorts`]?.split(',').map((each) => each.trim());
  const included = listed('include') ?? ['*'];
  if (proxy !== 'sidecar') return false;
  return included.includes('*') ? !listed('exclude')?.includes(`${port}`) : included.includes(`${port}`);
}

/** Starts a server behind each of a Pod's ports, and gives those that are behind its sidecar. */
async function startWorkloads(
  { endpoints }: Cluster,
  pod: Pod,
  servers: Server[],
): Promise<Map<number, Server>> {
  const own = endpoints.filter((endpoint) => endpoint.pod === pod);
  const intercepted = new Map<number, Server>();
  for (const port of new Set(own.map((endpoint) => endpoint.port))) {
    const services = own.filter((endpoint) => endpoint.port === port).map(({ service }) => service);
    const hidden = isIntercepted(pod, port);
    const server = await startWorkload(
      { host: pod.ip, port: hidden ? 0 : port },
      { services, pod: pod.name, port },
    );
    servers.push(server);
    if (hidden) intercepted.set(port, server);
  }
  return intercepted;
}

/** Requests with the same principal and address come from one Pod. */
export function callerOf({ sourcePrincipal, sourceIp = CLIENT_IP }: Request): string {
  return `${sourcePrincipal} ${sourceIp}`;
}

function planCallers(requests: readonly Request[], network: string): Planned[] {
  const names = new Set(requests.filter(({ sourcePrincipal }) => sourcePrincipal).map(callerOf));
  return [...names].map((name, index) => {
    const [principal = '', source = ''] = name.split(' ');
    const [, , namespace = '', , serviceAccount = ''] = principal.split('/');
    const ip = `${network}.${100 + index}`;
    return [
      { type: 'sidecar', isCaller: true, name, namespace, serviceAccount, ip, labels: {}, annotations: {} },
      (config) => ({ listeners: outboundListeners(config), source }),
      `spiffe://${principal}`,
    ];
  });
}

/** Starts a mesh's workloads, adding them to `servers`, and has pilot configure its proxies. */
export async function deploy(
  pilot: Pilot,
  { objects, jwks, requests }: Trial,
  servers: Server[],
): Promise<Deployment> {
  const network = nextNetwork();
  const serving = await pilot.certify('gateway.test');
  const cluster = buildCluster(objects, network, serving);
  const authorizer = await startAuthorizer(`${network}.254`);
  servers.push(authorizer);
  const planned = planCallers(requests, network);
  for (const pod of cluster.pods) {
    if (pod.proxy === 'router') {
      planned.push([
        { ...pod, type: 'router' },
        (config) => ({ listeners: gatewayListeners(config), source: GATEWAY_IP }),
      ]);
      continue;
    }
    const workloads = await startWorkloads(cluster, pod, servers);
    if (workloads.size > 0)
      planned.push([
        { ...pod, type: 'sidecar' },
        (config) => ({ listeners: inboundListeners(config, workloads.keys()), source: pod.ip, workloads }),
      ]);
  }
  const configs = await pilot.configure({
    objects: cluster.objects,
    settings: cluster.settings,
    keySets: Object.fromEntries(Object.entries(jwks).map(([uri, keys]) => [uri, JSON.stringify(keys)])),
    proxies: planned.map(([proxy]) => proxy),
  });
  const deployment: Deployment = { cluster, callers: new Map(), resources: [] };
  for (const [index, [{ name, ip, isCaller }, place, identity]] of planned.entries()) {
    const config = configs[index];
    if (!config) throw new Error(`Pilot gave no configuration for ${name}.`);
    const own = await pilot.certify(identity ?? config.identity);
    const placement = { ...place(config), ip, authorizer, own, serving };
    if (isCaller) deployment.callers.set(name, placement);
    deployment.resources.push(toStaticResources(config, placement));
  }
  return deployment;
}

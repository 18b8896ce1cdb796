import { buildCluster, type Cluster } from './cluster.js';
import { endpointFor, gatewayFor } from './entrance.js';
import { startEnvoy } from './envoy.js';
import type { Manifest } from './objects.js';
import type { Pilot, ProxyConfig } from './pilot.js';
import type { Pod } from './pods.js';
import { RECEIVED, type Received, type Server, startAuthorizer, startWorkload } from './servers.js';
import { findAll, inboundChains, type Resources, toStaticResources } from './static-config.js';
import { createClient, type Dial } from './wire.js';

/** A request, in the terms of the simulator's `send`. */
export interface Request {
  method: string;
  host: string;
  path: string;
  headers?: Record<string, string | string[]>;
  scheme?: 'https' | 'http';
  port?: number;
  clientCertificate?: boolean;
  /** An address in 127.0.0.0/8. */
  sourceIp?: string;
  /** Marks a caller in the cluster. `''` is one without mutual TLS. */
  sourcePrincipal?: string;
}

/** What the proxies answered. Status 0 is no answer at all. */
export interface Answer {
  status: number;
  body: string;
  headers: Record<string, string>;
  received?: Received;
}

/** A mesh to start, and the requests to send to it. */
export interface Trial {
  objects: readonly Manifest[];
  /** The key set that each URI serves. */
  jwks: Record<string, object>;
  requests: readonly Request[];
}

interface Prepared {
  cluster: Cluster;
  configs: Map<Pod, ProxyConfig>;
  resources: Resources[];
}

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

async function prepare(pilot: Pilot, { objects, jwks }: Trial, servers: Server[]): Promise<Prepared> {
  const network = nextNetwork();
  const serving = await pilot.certify('gateway.test');
  const cluster = buildCluster(objects, network, serving);
  const proxies = cluster.pods.flatMap((pod) => (pod.proxy ? [{ ...pod, type: pod.proxy }] : []));
  const keySets = Object.fromEntries(Object.entries(jwks).map(([uri, keys]) => [uri, JSON.stringify(keys)]));
  const generated = await pilot.configure({
    objects: cluster.objects,
    settings: cluster.settings,
    keySets,
    proxies,
  });
  const authorizer = await startAuthorizer(`${network}.254`);
  servers.push(authorizer);
  const prepared: Prepared = { cluster, configs: new Map(), resources: [] };
  for (const pod of cluster.pods) {
    const workloads = pod.proxy === 'router' ? undefined : await startWorkloads(cluster, pod, servers);
    const config = generated[proxies.findIndex(({ ip }) => ip === pod.ip)];
    if (!config) continue;
    const own = await pilot.certify(config.identity);
    prepared.configs.set(pod, config);
    prepared.resources.push(toStaticResources(config, { ip: pod.ip, workloads, authorizer, own, serving }));
  }
  return prepared;
}

async function dialFor(
  pilot: Pilot,
  { cluster, configs }: Prepared,
  request: Request,
): Promise<Dial | undefined> {
  const { scheme = 'https', sourceIp: localAddress = '127.0.0.1', sourcePrincipal } = request;
  const [name = '', portInHost] = request.host.toLowerCase().split(':');
  if (sourcePrincipal === undefined) {
    const credential = request.clientCertificate ? await pilot.certify('client.test') : undefined;
    const tls = scheme === 'https' ? { servername: name, alpn: 'http/1.1', credential } : undefined;
    return { ...gatewayFor(cluster, name, request.port ?? (tls ? 443 : 80)), localAddress, tls };
  }
  const endpoint = endpointFor(cluster, name, request.port ?? (portInHost ? Number(portInHost) : undefined));
  if (!endpoint) return undefined;
  const { pod, port } = endpoint;
  const config = configs.get(pod);
  // A caller's own sidecar uses mutual TLS only where the Pod's sidecar offers it.
  const isOffered = config && findAll(inboundChains(config, port), 'requireClientCertificate').length > 0;
  const credential =
    sourcePrincipal && isOffered ? await pilot.certify(`spiffe://${sourcePrincipal}`) : undefined;
  return { host: pod.ip, port, localAddress, tls: credential && { alpn: 'istio-http/1.1', credential } };
}

function serialize({ method, path, host, headers = {} }: Request): string {
  const fields = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}: ${value}`),
  );
  return [`${method} ${path} HTTP/1.1`, `host: ${host}`, ...fields, '', ''].join('\r\n');
}

async function sendAll(pilot: Pilot, mesh: Prepared, requests: readonly Request[]): Promise<Answer[]> {
  const client = createClient();
  const answers: Answer[] = [];
  try {
    for (const request of requests) {
      const dial = await dialFor(pilot, mesh, request);
      const response = dial && (await client.exchange(dial, serialize(request)));
      const { [RECEIVED]: received, ...headers } = response?.headers ?? {};
      const status = Number(response?.line.split(' ')[1] ?? 0);
      answers.push({
        status,
        body: response?.body ?? '',
        headers,
        ...(received && { received: JSON.parse(atob(received)) }),
      });
    }
  } finally {
    client.close();
  }
  return answers;
}

/**
 * Starts the meshes on real proxies, sends their requests, and stops them again.
 * The meshes share one Envoy, whose start is a fixed cost, so give a dozen or two at a time.
 */
export async function runTrials(pilot: Pilot, trials: readonly Trial[]): Promise<Answer[][]> {
  const servers: Server[] = [];
  try {
    const meshes: [Prepared, Trial][] = [];
    for (const trial of trials) meshes.push([await prepare(pilot, trial, servers), trial]);
    const envoy = await startEnvoy(meshes.flatMap(([{ resources }]) => resources));
    try {
      return await Promise.all(meshes.map(([mesh, { requests }]) => sendAll(pilot, mesh, requests)));
    } finally {
      await envoy.stop();
    }
  } finally {
    for (const server of servers) server.close();
  }
}

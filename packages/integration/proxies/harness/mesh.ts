import { callerOf, type Deployment, deploy } from './deploy.js';
import { gatewayFor, serviceFor } from './entrance.js';
import { startEnvoy } from './envoy.js';
import type { Pilot } from './pilot.js';
import { RECEIVED, type Server } from './servers.js';
import { type Answer, CLIENT_IP, type Request, type Trial } from './trial.js';
import { createClient, type Dial } from './wire.js';

async function dialFor(
  pilot: Pilot,
  { cluster, callers }: Deployment,
  request: Request,
): Promise<Dial | undefined> {
  const { scheme = 'https', sourceIp: localAddress = CLIENT_IP, sourcePrincipal } = request;
  const [name = '', portInHost] = request.host.toLowerCase().split(':');
  if (sourcePrincipal === undefined) {
    const credential = request.clientCertificate ? await pilot.certify('client.test') : undefined;
    const tls = scheme === 'https' ? { servername: request.serverName ?? name, credential } : undefined;
    return {
      ...gatewayFor(cluster, tls?.servername ?? name, request.port ?? (tls ? 443 : 80), request.gateway),
      localAddress,
      tls,
    };
  }
  const { host, port, endpoint } = serviceFor(
    cluster,
    name,
    request.port ?? (portInHost ? Number(portInHost) : undefined),
  );
  const caller = callers.get(callerOf(request));
  if (!caller) return endpoint && { host: endpoint.pod.ip, port: endpoint.port, localAddress };
  // As the sidecar's catch-all listener would hand the connection over.
  const named = (address: string) =>
    [...caller.listeners].find(([, listener]) => listener.name === `${address}_${port}`);
  const found = named(host) ?? named('0.0.0.0');
  return found && { host: caller.ip, port: found[0], localAddress };
}

function serialize({ method, path, host, headers = {} }: Request): string {
  const fields = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}: ${value}`),
  );
  return [`${method} ${path} HTTP/1.1`, `host: ${host}`, ...fields, '', ''].join('\r\n');
}

async function sendAll(pilot: Pilot, mesh: Deployment, requests: readonly Request[]): Promise<Answer[]> {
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
    const meshes: [Deployment, Trial][] = [];
    for (const trial of trials) meshes.push([await deploy(pilot, trial, servers), trial]);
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

import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '../../examples/src/kubernetes/client.js';
import { eventually, type Process, startProcess } from './process.js';
import { requireProgram } from './programs.js';

/** A real etcd and kube-apiserver on loopback, with no controllers. */
export interface Cluster {
  /** An administrator's client. */
  readonly client: Client;
  /** A temporary folder that goes with the cluster. */
  readonly folder: string;
  readonly etcdUrl: string;
  /** The path of a user's kubeconfig, by default the administrator's. */
  kubeconfig(user?: string): string;
  /** Runs kubectl against this cluster. */
  kubectl(args: string[], user?: string): Promise<{ code: number | null; output: string }>;
  /** Kills kube-apiserver, runs `meanwhile`, and starts it on the same port and data with further flags. */
  restart(flags?: Flags, meanwhile?: () => Promise<unknown>): Promise<void>;
  stop(): Promise<void>;
}

type Flags = Readonly<Record<string, string>>;

const HOST = '127.0.0.1';
const ADMIN = 'admin';
const START_ATTEMPTS = 3;

/** Starts a cluster. `users` gives the groups of each user besides the administrator. */
export async function startCluster(
  users: Readonly<Record<string, readonly string[]>> = {},
): Promise<Cluster> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await startOnFreePorts({ ...users, [ADMIN]: ['system:masters'] });
    } catch (error) {
      // Something else can take a port between finding it free and binding it.
      if (attempt === START_ATTEMPTS || !String(error).includes('address already in use')) throw error;
    }
  }
}

async function startOnFreePorts(users: Readonly<Record<string, readonly string[]>>): Promise<Cluster> {
  const [etcdProgram, serverProgram] = [requireProgram('etcd'), requireProgram('kube-apiserver')];
  const [port, etcdPort, peerPort] = await freePorts(3);
  const [etcdUrl, peerUrl] = [`http://${HOST}:${etcdPort}`, `http://${HOST}:${peerPort}`];
  const folder = mkdtempSync(join(tmpdir(), 'pureplane-cluster-'));
  const kubeconfig = (user = ADMIN): string => join(folder, `${user}.kubeconfig`);
  const credentials = writeCredentials(folder, `https://${HOST}:${port}`, users);
  const client = new Client(kubeconfig());

  const etcd = startProcess(
    etcdProgram,
    toArgs({
      'data-dir': join(folder, 'etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
      'unsafe-no-fsync': 'true',
    }),
  );
  let server: Process | undefined;
  const startServer = async (flags: Flags = {}): Promise<void> => {
    server = startProcess(
      serverProgram,
      toArgs({
        'etcd-servers': etcdUrl,
        'bind-address': HOST,
        'advertise-address': HOST,
        'secure-port': String(port),
        'endpoint-reconciler-type': 'none',
        'authorization-mode': 'RBAC',
        'service-cluster-ip-range': '127.1.0.0/24',
        'disable-admission-plugins': 'ServiceAccount',
        ...credentials,
        ...flags,
      }),
    );
    await waitUntilReady(client, { etcd, 'kube-apiserver': server });
  };
  const stop = async (): Promise<void> => {
    await Promise.all([server?.stop(), etcd.stop()]);
    rmSync(folder, { recursive: true, force: true });
  };
  await startServer().catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  return {
    client,
    folder,
    etcdUrl,
    kubeconfig,
    async kubectl(args, user) {
      const own = toArgs({ kubeconfig: kubeconfig(user), 'cache-dir': join(folder, 'kubectl-cache') });
      const kubectl = startProcess(requireProgram('kubectl'), [...own, ...args]);
      return { code: await kubectl.exited, output: kubectl.output() };
    },
    async restart(flags, meanwhile) {
      await server?.stop();
      await meanwhile?.();
      await startServer(flags);
    },
    stop,
  };
}

function toArgs(flags: Flags): string[] {
  return Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
}

async function freePorts(count: number): Promise<(number | undefined)[]> {
  const probes = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const addresses = probes.map((probe) => probe.address());
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return addresses.map((address) => (typeof address === 'object' ? address?.port : undefined));
}

/** Writes the server's key and tokens, and a kubeconfig for each user. It gives the flags that name them. */
function writeCredentials(
  folder: string,
  server: string,
  users: Readonly<Record<string, readonly string[]>>,
): Flags {
  const [keyFile, tokenFile] = [join(folder, 'service-account.key'), join(folder, 'tokens.csv')];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  const lines = Object.entries(users).map(([name, groups]) => {
    const token = randomUUID();
    const cluster = { server, 'certificate-authority': join(folder, 'apiserver.crt') };
    writeKubeconfig(join(folder, `${name}.kubeconfig`), cluster, { token });
    return `${token},${name},${name}${groups.length > 0 ? `,"${groups.join()}"` : ''}\n`;
  });
  writeFileSync(tokenFile, lines.join(''));
  return {
    'cert-dir': folder,
    'token-auth-file': tokenFile,
    'service-account-key-file': keyFile,
    'service-account-signing-key-file': keyFile,
    'service-account-issuer': server,
  };
}

/** Writes a kubeconfig with one cluster and one user. */
export function writeKubeconfig(path: string, cluster: object, user: object): void {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  writeFileSync(path, JSON.stringify(config));
}

async function waitUntilReady(client: Client, programs: Readonly<Record<string, Process>>): Promise<void> {
  const ended = await eventually(async () => {
    const ended = Object.entries(programs).find(([, program]) => !program.isRunning());
    if (ended) return ended;
    const { code, body } = await client.send('GET', '/readyz');
    if (code !== 200) throw new Error(`kube-apiserver is not ready:\n${body}`);
    return undefined;
  }, 120);
  if (ended) throw new Error(`${ended[0]} ended at its start:\n${ended[1].output().slice(-2000)}`);
}

import { append } from '@pureplane/core/internal';
import { distinct, groupBy } from '../../collections.js';
import { namesFor } from './hosts.js';
import type { Server } from './servers.js';
import type { Workload } from './workloads.js';

/** Where a connection from outside ends up: the servers of one gateway and port that share their routes. */
export interface Entrance {
  readonly workload: Workload;
  readonly port: number;
  readonly isTls: boolean;
  /** All of a port's plain servers, or the one TLS server that the handshake picks. */
  readonly servers: readonly [Server, ...Server[]];
}

/** What a request calls a gateway. */
export function nameOfGateway({ namespace, resource, labels }: Workload): string {
  return `${namespace}/${resource?.name ?? labels.app ?? Object.values(labels).at(-1)}`;
}

/** The gateways' ports, found by the name that a client asks for. */
export class Gateways {
  readonly entrances: readonly Entrance[];
  private readonly byName = new Map<string, Entrance[]>();
  private readonly wildcards: readonly string[];

  constructor(servers: readonly Server[]) {
    const ports = groupBy(servers, ({ workload, port }) => `${workload.id} ${port}`);
    this.entrances = [...ports.values()].flatMap(entrancesOf);
    for (const entrance of this.entrances) {
      const names = entrance.servers.flatMap(({ hosts }) => hosts.map(({ name }) => name));
      for (const name of distinct(names)) append(this.byName, name, entrance);
    }
    this.wildcards = [...this.byName.keys()].filter((name) => name.startsWith('*'));
  }

  /** The entrances that have a server for a name, the narrowest first. */
  serving(name: string): Entrance[] {
    return distinct(namesFor(name, this.wildcards).flatMap((each) => this.byName.get(each) ?? []));
  }

  /** The entrance that each gateway has for a connection. Without TLS, the name has no say until the request is read. */
  find(port: number, isTls: boolean, serverName: string): Entrance[] {
    const fits = (entrance: Entrance): boolean => entrance.port === port && entrance.isTls === isTls;
    const named = this.serving(serverName).filter(fits);
    const found = named.length > 0 || isTls ? named : this.entrances.filter(fits);
    return found.length > 1 ? distinct(found, ({ workload }) => workload.id) : found;
  }
}

/** The first server decides whether a port has TLS. Istio skips a TLS server that repeats an earlier one's host. */
function entrancesOf(servers: readonly Server[]): Entrance[] {
  const hasTls = ({ protocol }: Server): boolean => protocol === 'https' || protocol === 'opaque-tls';
  const [first] = servers;
  if (first === undefined) return [];
  const taken = new Set<string>();
  const kept = servers.filter((server) => {
    if (hasTls(server) !== hasTls(first) || (!hasTls(first) && server.protocol !== first.protocol))
      return false;
    const hosts = hasTls(server) || server.redirectsToHttps ? server.hosts : [];
    const keys = hosts.map(({ name, namespace }) => `${namespace}/${name}`);
    if (keys.some((key) => taken.has(key))) return false;
    for (const key of keys) taken.add(key);
    return true;
  });
  const { workload, port } = first;
  if (!hasTls(first)) return [{ workload, port, isTls: false, servers: [first, ...kept.slice(1)] }];
  return kept.map((server) => ({ workload, port, isTls: true, servers: [server] }));
}

import { append, quote } from '@pureplane/core/internal';
import { distinct, groupBy } from '../../collections.js';
import { namesFor } from './hosts.js';
import type { Server } from './servers.js';
import type { Unknown } from './truth.js';
import type { Workload } from './workloads.js';

/** Where a connection from outside ends up: the servers of one gateway and port that share their routes. */
export interface Entrance {
  readonly workload: Workload;
  readonly port: number;
  readonly isTls: boolean;
  /** All of a port's plain servers, or the one TLS server that the handshake picks. */
  readonly servers: readonly [Server, ...Server[]];
  readonly doubts: readonly Unknown[];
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
      for (const name of distinct(entrance.servers.flatMap(namesOf))) append(this.byName, name, entrance);
    }
    this.wildcards = [...this.byName.keys()].filter((name) => name.startsWith('*'));
  }

  /** The entrances that have a server for a name, the narrowest first. */
  serving(name: string): Entrance[] {
    return distinct(namesFor(name, this.wildcards).flatMap((each) => this.byName.get(each) ?? []));
  }

  /** The entrance that each gateway has for a connection. Without TLS, the name has no say until the request is read. */
  find(port: number, isTls: boolean, serverName: string, isChosen = (_: Workload) => true): Entrance[] {
    const fits = (entrance: Entrance): boolean =>
      entrance.port === port && entrance.isTls === isTls && isChosen(entrance.workload);
    const named = this.serving(serverName).filter(fits);
    const found = named.length > 0 || isTls ? named : this.entrances.filter(fits);
    return found.length > 1 ? distinct(found, ({ workload }) => workload.id) : found;
  }
}

/** The names by which a connection or a request finds a server. In a handshake, a star stands in for all the others. */
function namesOf(server: Server): string[] {
  const names = distinct(server.hosts.map(({ name }) => name));
  return hasTls(server) && names.includes('*') ? ['*'] : names;
}

function hasTls({ protocol }: Server): boolean {
  return protocol === 'https' || protocol === 'opaque-tls';
}

/** Istio skips a server that repeats a host of an earlier one's `tls`, and after a plain server all that differ from it. */
function entrancesOf(servers: readonly Server[]): Entrance[] {
  const taken = new Set<string>();
  const [secure, plain]: [Server[], Server[]] = [[], []];
  for (const server of servers) {
    const hosts = hasTls(server) || server.redirectsToHttps ? server.hosts : [];
    const keys = hosts.map(({ name, namespace }) => `${namespace}/${name}`);
    if (keys.some((key) => taken.has(key))) continue;
    for (const key of keys) taken.add(key);
    if (plain[0] === undefined) (hasTls(server) ? secure : plain).push(server);
    else if (server.protocol === plain[0].protocol) plain.push(server);
  }
  const doubts = findClash(secure, plain[0]);
  const entrance = (first: Server, others: Server[]): Entrance => ({
    workload: first.workload,
    port: first.port,
    isTls: hasTls(first),
    servers: [first, ...others],
    doubts,
  });
  return [
    ...secure.map((server) => entrance(server, [])),
    ...(plain[0] ? [entrance(plain[0], plain.slice(1))] : []),
  ];
}

/** Envoy refuses a port on which two servers take the same connections, and keeps whatever it had there before. */
function findClash(secure: readonly Server[], plain: Server | undefined): Unknown[] {
  const taken = new Set(plain ? ['*'] : []);
  for (const server of secure) {
    for (const name of namesOf(server)) {
      if (taken.has(name)) {
        const unknown = `what the gateway had on the port ${server.port} before: two of its servers take the name ${quote(name)}, and Envoy refuses that`;
        return [{ unknown, source: server.source }];
      }
      taken.add(name);
    }
  }
  return [];
}

import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { JsonObject } from '@pureplane/core';
import { CHECKOUT } from '../../support/workspace.js';

const SOURCE = join(CHECKOUT, 'packages/integration/proxies/pilot');
const PROGRAM = join(CHECKOUT, '.tools/pilot');

/** A proxy to generate configuration for. */
export interface ProxyInput {
  type: 'router' | 'sidecar';
  name: string;
  namespace: string;
  serviceAccount: string;
  ip: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  /** Asks for a sidecar's outbound listeners instead of its inbound one. */
  isCaller?: boolean;
}

/** What pilot would send to one Envoy, with the endpoints inside their clusters. */
export interface ProxyConfig {
  /** The proxy's SPIFFE URI. */
  identity: string;
  listeners: JsonObject[];
  routes: JsonObject[];
  clusters: JsonObject[];
}

/** A certificate, its key and the authority's certificate, in PEM. */
export interface Credential {
  cert: string;
  key: string;
  root: string;
}

/** Istio's own code, in a child process. */
export interface Pilot {
  /** For each object, why its CRD or Istio's webhook refuses it, or `''`. */
  validate(objects: readonly object[]): Promise<string[]>;
  configure(mesh: {
    objects: readonly object[];
    settings: string;
    keySets: Record<string, string>;
    proxies: ProxyInput[];
  }): Promise<ProxyConfig[]>;
  /** A certificate for a SPIFFE URI or a DNS name. */
  certify(name: string): Promise<Credential>;
  /** The dotted paths of the Go types' fields, by `group/Kind`. */
  listFields(groups: string[]): Promise<Record<string, string[]>>;
  stop(): void;
}

/** Builds the Go program. Go's cache makes every build after the first quick. */
export function buildPilot(): void {
  execFileSync('go', ['build', '-ldflags=-s -w', '-o', PROGRAM, '.'], { cwd: SOURCE, stdio: 'inherit' });
}

/** Starts the built program. It ends when its input closes, so at the latest with this process. */
export function startPilot(): Pilot {
  const child = spawn(PROGRAM, {
    stdio: ['pipe', 'pipe', 'inherit'],
    // Plain Envoy lacks Istio's own filters.
    env: { PILOT_ENABLE_METADATA_EXCHANGE: 'false', PILOT_ENABLE_ALPN_FILTER: 'false', GOGC: '400' },
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function ask<T>(question: object): Promise<T> {
    child.stdin.write(`${JSON.stringify(question)}\n`);
    let line = await lines.next();
    // Istio's packages log while they load, before the program can silence them.
    while (!line.done && !line.value.startsWith('{')) line = await lines.next();
    if (line.done) throw new Error('Pilot has stopped.');
    const { value, error }: { value: T; error?: string } = JSON.parse(line.value);
    if (error !== undefined || value === null) throw new Error(`Pilot refuses: ${error ?? 'it panicked'}`);
    return value;
  }
  const credentials = new Map<string, Promise<Credential>>();
  return {
    validate: (validate) => ask({ validate }),
    configure: (configure) => ask({ configure }),
    certify(certify) {
      const credential = credentials.get(certify) ?? ask<Credential>({ certify });
      credentials.set(certify, credential);
      return credential;
    },
    listFields: (fields) => ask({ fields }),
    stop: () => child.stdin.end(),
  };
}

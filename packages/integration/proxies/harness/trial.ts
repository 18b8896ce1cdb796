import type { Manifest } from './objects.js';
import type { Received } from './servers.js';

/** A request, in the terms of the simulator's `send`. */
export interface Request {
  method: string;
  host: string;
  path: string;
  headers?: Record<string, string | string[]>;
  scheme?: 'https' | 'http';
  port?: number;
  /** The name in the TLS handshake. By default the host. */
  serverName?: string;
  clientCertificate?: boolean;
  /** An address in 127.0.0.0/8. */
  sourceIp?: string;
  /** `namespace/name` of a gateway's Pod, or of the Gateway that Istio deploys it for. */
  gateway?: string;
  /** For the simulator. Here it is always {@link GATEWAY_IP}. */
  gatewayIp?: string;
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
  jwks: Record<string, { keys: object[] }>;
  requests: readonly Request[];
}

/** The address that every gateway's connections come from. */
export const GATEWAY_IP = '127.8.0.1';

/** The address of a client that gives none. */
export const CLIENT_IP = '127.0.0.1';

import type { LimitOptions, ObjectRef } from '@pureplane/core';
import type { JSONWebKeySet } from 'jose';
import type { SimulationLimits } from '../limits.js';
import type { MeshStage } from '../pipeline/outcome.js';
import type { ExternalDecision } from '../pipeline/world.js';
import type { ClusterOptions } from '../state/options.js';

/** An HTTP request to decide. */
export interface MeshRequest {
  method: string;
  /** The Host header. */
  host: string;
  /** With the query, if any. */
  path: string;
  /** A header given as a list is sent once for each value. */
  headers?: Readonly<Record<string, string | readonly string[] | undefined>> | undefined;
  /** By default `https`. */
  scheme?: 'https' | 'http' | undefined;
  /** The port connected to. By default 443 or 80 at a gateway, and the Host header's for a Service. */
  port?: number | undefined;
  /** The name in the TLS handshake. By default the host. */
  serverName?: string | undefined;
  /** Whether the client shows a certificate that the gateway trusts. */
  clientCertificate?: boolean | undefined;
  /** The address that the client connects from. */
  sourceIp?: string | undefined;
  /** `namespace/name` of the gateway's Pod or Deployment, where several gateways serve the host. */
  gateway?: string | undefined;
  /** The address of the gateway's Pod, which `ipBlocks` at a sidecar tests. */
  gatewayIp?: string | undefined;
  /**
   * Makes this an in-cluster call by that peer, to the Service that `host` names:
   * `cluster.local/ns/<namespace>/sa/<account>`, or `''` for a caller without mutual TLS.
   */
  sourcePrincipal?: string | undefined;
  /** Makes this a call from outside to the load balancer, node port or external IP of the Service that `host` names. */
  viaLoadBalancer?: boolean | undefined;
}

/** A request as a workload or an external authorizer receives it. */
export interface ReceivedRequest {
  method: string;
  host: string;
  /** Normalized, with the query. */
  path: string;
  /** By lower-case name. Those that the proxies add of their own accord, such as `x-request-id`, are left out. */
  headers: Record<string, string>;
  /** Headers that are set too, to a value that cannot be computed offline. */
  undeterminedHeaders?: string[];
}

/** Options of `createMesh`. */
export interface MeshOptions extends ClusterOptions, LimitOptions<SimulationLimits> {
  /** The time at which tokens are judged. */
  readonly now: Date;
  /** The key set that each URI serves. A URI that is not listed is unreachable. */
  readonly jwks?: Readonly<Record<string, JSONWebKeySet>> | undefined;
  /** The claims of an active token, or `undefined` for an inactive one. A throw is a failing endpoint. */
  readonly introspect?:
    | ((token: string, url: string) => object | undefined | Promise<object | undefined>)
    | undefined;
  /** Whether an external authorizer approves. A throw is an authorizer that cannot be reached. */
  readonly authorizeExternally?:
    | ((
        provider: string,
        request: ReceivedRequest,
      ) => boolean | ExternalDecision | Promise<boolean | ExternalDecision>)
    | undefined;
}

/** Who decided a request, how, and why. */
export interface MeshVerdict {
  /**
   * 200 stands for whatever the workload answers, and 0 for a connection that is refused or reset. It is
   * `null` when the outcome is undetermined.
   */
  status: number | null;
  decidedBy: MeshStage | 'undetermined';
  /** A sentence to act on. It never holds a token. */
  reason: string;
  /** The object that decided, that came nearest to allowing, or that is unread. */
  object?: ObjectRef;
  /** `namespace/name` of the Service whose Pod got the request, or whose sidecar refused it. */
  service?: string;
  /** The port of that Pod's container. */
  port?: number;
}

/** What happens to one request. */
export interface MeshResponse extends MeshVerdict {
  /** The body of a proxy's own answer. */
  body: string;
  /** The response headers that the proxies write, by lower-case name. */
  headers: Record<string, string>;
  /** What the workload receives, if the request gets there. */
  received?: ReceivedRequest;
  /**
   * Each way in which the request can end, where weights or a Service's Pods make them differ. The answer
   * itself then has only what they share. `share` is the part of the requests, where weights give it.
   */
  outcomes?: (MeshResponse & { share?: number })[];
}

/** Gateways, Oathkeeper and sidecars that exist only in memory. */
export interface Mesh {
  /** Decides one request. It never rejects: a malformed request is a 400. */
  send(request: MeshRequest): Promise<MeshResponse>;
}

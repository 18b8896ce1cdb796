import type { LimitOptions, ObjectRef } from '@pureplane/core';
import type { JSONWebKeySet } from 'jose';
import type { SimulationLimits } from './limits.js';
import type { PathNormalization } from './pipeline/call.js';
import type { MeshRequest } from './pipeline/decide.js';
import type { MeshStage } from './pipeline/outcome.js';

/** A request as a workload or an external authorizer receives it. */
export interface ReceivedRequest {
  method: string;
  host: string;
  /** Normalized, with the query. */
  path: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** Headers that are set too, to a value that cannot be computed offline. */
  undeterminedHeaders?: string[];
}

/** Options of `createMesh`. */
export interface MeshOptions extends LimitOptions<SimulationLimits> {
  /** The time at which tokens are judged. */
  readonly now: Date;
  /** The key set that each URI serves. A URI that is not listed is unreachable. */
  readonly jwks?: Readonly<Record<string, JSONWebKeySet>> | undefined;
  /** The claims of an active token, or `undefined` for an inactive one. A throw is a failing endpoint. */
  readonly introspect?:
    | ((token: string, url: string) => object | undefined | Promise<object | undefined>)
    | undefined;
  /** Whether an external authorizer approves. A throw is a refusal. */
  readonly authorizeExternally?:
    | ((provider: string, request: ReceivedRequest) => boolean | Promise<boolean>)
    | undefined;
  /** The mesh's setting. By default `BASE`, as in Istio. */
  readonly pathNormalization?: PathNormalization | undefined;
}

/** Who decided a request, how, and why. */
export interface MeshVerdict {
  /** 200 stands for whatever the workload answers. `null` when the outcome is undetermined. */
  status: number | null;
  decidedBy: MeshStage | 'undetermined';
  /** A sentence to act on. It never holds a token. */
  reason: string;
  /** The object that decided, or that came nearest to allowing. */
  object?: ObjectRef;
  /** `namespace/name` of the Service whose Pod got the request, or whose sidecar refused it. */
  service?: string;
}

/** What happens to one request. */
export interface MeshResponse extends MeshVerdict {
  /** The body of a proxy's own answer. */
  body: string;
  /** The response headers that the proxies write, by lower-case name. */
  headers: Record<string, string>;
  /** What the workload receives, if the request gets there. */
  received?: ReceivedRequest;
}

/** A gateway, Oathkeeper and sidecars that exist only in memory. */
export interface Mesh {
  /** Decides one request. It never rejects: a malformed request is a 400. */
  send(request: MeshRequest): Promise<MeshResponse>;
}

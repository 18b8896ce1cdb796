import { Agent, type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node';
import type { KubernetesObject } from '@pureplane/core';

/** What a request has besides its method and path. */
export interface CallOptions {
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  readonly contentType?: string;
}

/** An answer of the API server, whatever its status. */
export interface Answer {
  readonly code: number;
  readonly headers: NodeJS.Dict<string[]>;
  readonly body: string;
}

const TIMEOUT_MILLISECONDS = 60_000;
const THROTTLED_ATTEMPTS = 5;

/** A request that the API server refused. */
export class ApiError extends Error {
  readonly code: number;
  /** Whether the cluster has changed since it was read, so that planning again is the remedy. */
  readonly isConflict: boolean;

  constructor(method: string, path: string, { code, headers, body }: Answer) {
    const status: { reason?: string; message?: string; details?: { causes?: unknown[] } } =
      headers['content-type']?.[0] === 'application/json' ? JSON.parse(body) : {};
    // The server's message can quote the object that it refused.
    const detail = /\/secrets(?:\/|$)/.test(path) ? status.reason : status.message;
    super(`${method} ${path}: ${code} ${detail ?? ''}`.trimEnd());
    this.code = code;
    // A failed `test` step is a 422, like an invalid object, but it names no field.
    const isStalePatch = method === 'PATCH' && code === 422 && !status.details?.causes?.length;
    this.isConflict = code === 409 || isStalePatch || (code === 404 && ['PATCH', 'DELETE'].includes(method));
  }
}

/**
 * Exchanges plain JSON with the API server of a kubeconfig. client-node does the authentication. Its typed
 * clients are left out, since their serializer drops fields such as a CRD's `x-kubernetes-validations`.
 */
export class Client {
  readonly config = new KubeConfig();
  readonly #agent = new Agent({ keepAlive: true });

  constructor(kubeconfigPath: string) {
    this.config.loadFromFile(kubeconfigPath);
  }

  /**
   * Makes a request, and waits and repeats it if the server says that it is busy.
   *
   * @throws An {@link ApiError} if the server refuses it.
   */
  async call<Body = KubernetesObject>(
    method: string,
    path: string,
    options: CallOptions = {},
  ): Promise<Body> {
    let answer = await this.send(method, path, options);
    for (let attempt = 1; answer.code === 429 && attempt < THROTTLED_ATTEMPTS; attempt++) {
      await delay(1000 * Number(answer.headers['retry-after']?.[0] ?? 1));
      answer = await this.send(method, path, options);
    }
    if (answer.code >= 300) throw new ApiError(method, path, answer);
    return JSON.parse(answer.body);
  }

  /** Makes one request. */
  async send(method: string, path: string, options: CallOptions = {}): Promise<Answer> {
    const { query, body, contentType = 'application/json' } = options;
    const cluster = this.config.getCurrentCluster();
    if (!cluster) throw new Error('The kubeconfig has no current cluster. Set its current-context.');
    const url = new URL(cluster.server.replace(/\/$/, '') + path);
    url.search = new URLSearchParams(query).toString();
    const payload = body === undefined ? '' : JSON.stringify(body);
    const settings: RequestOptions = {
      method,
      // Node sends the body of a DELETE, which holds the preconditions, only if it is told the length.
      headers: { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) },
      signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    };
    await this.config.applyToHTTPSOptions(settings);
    // client-node makes a new agent, and so a new handshake, for each request.
    if (!cluster.proxyUrl) settings.agent = this.#agent;
    return new Promise((resolve, reject) => {
      request(url, settings, (response) => {
        const { statusCode: code = 500, headersDistinct: headers } = response;
        text(response).then((body) => resolve({ code, headers, body }), reject);
      })
        .on('error', reject)
        .end(payload);
    });
  }
}

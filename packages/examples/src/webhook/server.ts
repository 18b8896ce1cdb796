import { X509Certificate } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { CertificatePair } from '@pureplane/apirule-convert/certificate';
import { DEFAULT_LIMITS } from '@pureplane/core';
import { describeError, type Log } from '../kubernetes/log.js';

/** Answers a review, or gives `undefined` if it cannot just now. The library parses the bytes, within its limits. */
export type Handler = (review: Uint8Array) => object | undefined;

/** Options of {@link createReviewServer}. */
export interface ReviewServerOptions {
  /** The first certificate. `setSecureContext` swaps it for later handshakes, and closes no connection. */
  readonly pair: CertificatePair;
  /** The handler of each path. */
  readonly routes: ReadonlyMap<string, Handler>;
  /** By default 32 MiB. The API server converts a whole list in one review. */
  readonly maxBodyBytes?: number | undefined;
  /** In PEM. If given, only clients with a certificate from this CA get a connection. */
  readonly clientCa?: string | undefined;
  readonly log: Log;
}

type Reply = [code: number, body: string | object];

/** The API server waits no longer for an admission or authorization webhook. */
const REQUEST_MILLISECONDS = 30_000;
/** Longer than the API server keeps an idle connection. If we closed first, a review could be lost on its way. */
const IDLE_MILLISECONDS = 120_000;

/** An HTTPS server that takes reviews as JSON by POST, and answers `GET /healthz`. */
export function createReviewServer(options: ReviewServerOptions): Server {
  const { pair, routes, clientCa, maxBodyBytes = DEFAULT_LIMITS.maxInputBytes, log } = options;
  // Node takes an empty text for no CA, and then trusts the system's.
  if (clientCa !== undefined) new X509Certificate(clientCa);

  const answer = async (request: IncomingMessage): Promise<Reply> => {
    const [path = ''] = (request.url ?? '').split('?');
    if (path === '/healthz') return [200, 'ok'];
    const handle = routes.get(path);
    if (!handle) return [404, `Post a review to one of ${[...routes.keys()].join(', ')}.`];
    if (request.method !== 'POST') return [405, 'Use POST.'];
    if (!/^application\/json\s*(?:;|$)/i.test(request.headers['content-type'] ?? ''))
      return [415, 'Send application/json.'];
    const body = await readBody(request, maxBodyBytes);
    if (body === undefined) return [413, `The body exceeds ${maxBodyBytes} bytes. See --max-body-bytes.`];
    const answered = handle(body);
    return answered ? [200, answered] : [503, 'The webhook has lost touch with the API server.'];
  };

  const timeouts = { requestTimeout: REQUEST_MILLISECONDS, keepAliveTimeout: IDLE_MILLISECONDS };
  const trust = clientCa !== undefined && { ca: clientCa, requestCert: true };
  return createServer({ ...pair, ...timeouts, ...trust }, (request, response) => {
    answer(request)
      .then((reply) => send(response, reply))
      .catch((error: unknown) => {
        // The client hung up before it had sent its review.
        if (error === request.errored) return;
        log(`A review failed: ${describeError(error)}`);
        send(response, [500, 'The review failed. See the log of the webhook.']);
      });
  });
}

/** The body, or `undefined` as soon as it is known to be too large. The rest is then discarded as it comes. */
function readBody(request: IncomingMessage, maxBytes: number): Promise<Uint8Array | undefined> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > maxBytes) return resolve(undefined);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else resolve(undefined);
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}

function send(response: ServerResponse, [code, body]: Reply): void {
  const [type, text] =
    typeof body === 'string' ? ['text/plain', `${body}\n`] : ['application/json', JSON.stringify(body)];
  response.writeHead(code, { 'content-type': type, ...(code === 405 && { allow: 'POST' }) }).end(text);
}

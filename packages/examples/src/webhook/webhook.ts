import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import type { Context } from '../kubernetes/follow.js';
import { createApiRuleRoutes } from './api-rule-routes.js';
import { createAuthorizationRoute } from './authorization-route.js';
import { type CertificateOptions, initCertificate, keepCertificate } from './certificate.js';
import { createReviewServer } from './server.js';

/** Options of {@link startWebhook}. */
export interface WebhookOptions {
  /** By default 127.0.0.1. */
  readonly host?: string | undefined;
  /** By default 9443, and any free one if 0. */
  readonly port?: number | undefined;
  readonly maxBodyBytes?: number | undefined;
  /** The CA of the API server's client certificate, in PEM. Without it, anyone who reaches the port may call. */
  readonly clientCa?: string | undefined;
  /** Answer access reviews too, which takes the right to read all roles and bindings. */
  readonly authorize?: boolean | undefined;
  readonly certificate: CertificateOptions;
}

/** A server that is listening. */
export interface Webhook {
  readonly url: string;
  /** Settles once the signal has aborted and the reviews under way have had a moment to finish. */
  readonly done: Promise<unknown>;
}

const GRACE_MILLISECONDS = 2000;

/** Gets a certificate, and then answers reviews until the context's signal aborts. */
export async function startWebhook(context: Context, options: WebhookOptions): Promise<Webhook> {
  const { host = '127.0.0.1', port = 9443, maxBodyBytes, clientCa, authorize, certificate } = options;
  const { log, signal } = context;
  let served = await initCertificate(context, certificate);
  const routes = new Map(await createApiRuleRoutes(context));
  if (authorize) routes.set(...(await createAuthorizationRoute(context)));
  const server = createReviewServer({ pair: served, routes, maxBodyBytes, clientCa, log });
  const renewal = await keepCertificate(context, certificate, (pair) => {
    if (pair.cert === served.cert) return;
    // A new context would otherwise trust the system's CAs.
    server.setSecureContext({ ...pair, ca: clientCa });
    served = pair;
    log('Serving a new certificate.');
  });

  await once(server.listen({ host, port, signal }), 'listening', { signal });
  // The API server opens spare connections, which closing the server would wait for.
  signal.addEventListener('abort', () =>
    setTimeout(() => server.closeAllConnections(), GRACE_MILLISECONDS).unref(),
  );
  const address = server.address();
  const url = `https://${isIPv6(host) ? `[${host}]` : host}:${typeof address === 'object' ? address?.port : port}`;
  log(`Listening on ${url}`);
  return { url, done: Promise.all([once(server, 'close'), renewal.done]) };
}

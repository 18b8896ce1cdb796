import assert from 'node:assert/strict';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { ConnectionOptions } from 'node:tls';
import { generateRsaKeyPair } from '@pureplane/apirule-convert/certificate';
import type { Client } from '../../examples/src/kubernetes/client.js';
import type { Context } from '../../examples/src/kubernetes/follow.js';
import type { Reconcile } from '../../examples/src/kubernetes/loop.js';
import type { CertificateOptions } from '../../examples/src/webhook/certificate.js';
import { type Process, startProcess } from './process.js';
import { CHECKOUT } from './workspace.js';

/** A certificate for loopback, with keys that are quicker to make than the default. */
export const LOOPBACK: CertificateOptions = {
  ipAddresses: ['127.0.0.1'],
  generateKeyPair: () => generateRsaKeyPair(2048),
};

/** A context for running an example in this process, with what it logged and a way to stop it. */
export function makeContext(client: Client): Context & { logged: string[]; abort(): void } {
  const [logged, stop]: [string[], AbortController] = [[], new AbortController()];
  return { client, logged, log: (line) => logged.push(line), signal: stop.signal, abort: () => stop.abort() };
}

/** Starts an example's program from its sources, as one process. */
export function startExample(name: 'webhook' | 'operator', args: string[]): Process {
  const main = join(CHECKOUT, `packages/examples/src/${name}/main.ts`);
  const env = { ...process.env, TSX_TSCONFIG_PATH: join(CHECKOUT, 'tsconfig.base.json') };
  return startProcess(process.execPath, ['--import', 'tsx', main, ...args], env);
}

/** Runs one pass, in which any failure is thrown. It gives the soonest requeue time and the error codes. */
export async function runPass(reconcile: Reconcile): Promise<{ requeueAfter: number; errors: string[] }> {
  const errors: string[] = [];
  let requeueAfter = Number.POSITIVE_INFINITY;
  await reconcile({
    report: (found) =>
      errors.push(...found.filter(({ severity }) => severity === 'error').map(({ code }) => code)),
    requeueAfter(seconds = requeueAfter) {
      requeueAfter = Math.min(requeueAfter, seconds);
    },
    attempt: (work) => work(),
  });
  return { requeueAfter, errors };
}

/** Runs passes until one logs no plan, and gives that pass's outcome. */
export async function settle(
  context: { logged: string[] },
  reconcile: Reconcile,
): ReturnType<typeof runPass> {
  for (let passes = 1; ; passes++) {
    const before = context.logged.length;
    const outcome = await runPass(reconcile);
    if (context.logged.length === before) return outcome;
    assert(passes < 5, `The passes do not settle:\n${context.logged.at(-1)}`);
  }
}

/** Posts JSON to a webhook over a new connection that trusts only `ca`. */
export function post(
  url: string,
  ca: ConnectionOptions['ca'],
  body: unknown,
): Promise<{ code: number | undefined; body: string }> {
  return new Promise((resolve, reject) => {
    const headers = { 'content-type': 'application/json' };
    request(url, { method: 'POST', ca, headers, agent: false }, (response) => {
      text(response).then((body) => resolve({ code: response.statusCode, body }), reject);
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

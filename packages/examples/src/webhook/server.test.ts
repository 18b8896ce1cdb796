import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request, type Server } from 'node:https';
import { text } from 'node:stream/consumers';
import {
  type CertificatePair,
  generateRsaKeyPair,
  planWebhookCertificate,
} from '@pureplane/apirule-convert/certificate';
import { unwrap } from '@pureplane/core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createReviewServer } from './server.js';

const logged = [];
let server: Server;
let pair: CertificatePair;

beforeAll(async () => {
  const options = {
    now: new Date(),
    ipAddresses: ['127.0.0.1'],
    generateKeyPair: () => generateRsaKeyPair(2048),
  };
  pair = unwrap(await planWebhookCertificate([], options)).serve;
  const routes = new Map([
    ['/echo', (review) => ({ review: Buffer.from(review).toString() })],
    ['/stale', () => undefined],
    ['/broken', () => expect.unreachable('a fault')],
  ]);
  server = createReviewServer({ pair, routes, maxBodyBytes: 100, log: (line) => logged.push(line) });
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => server.close().closeAllConnections());

function open(path, { method = 'POST', ...headers } = {}) {
  const { port } = server.address();
  const sent = request({
    host: '127.0.0.1',
    port,
    path,
    method,
    ca: pair.cert,
    headers: { 'content-type': 'application/json', ...headers },
  });
  const answer = once(sent, 'response').then(async ([response]) => [
    response.statusCode,
    await text(response),
  ]);
  return { sent, answer };
}

function send(path, body, options) {
  const { sent, answer } = open(path, options);
  sent.end(body);
  return answer;
}

it('answers a review at the URL that the API server makes', async () => {
  expect(await send('/echo?timeout=30s', 'é')).toEqual([200, '{"review":"é"}']);
  expect(await send('/healthz', '', { method: 'GET' })).toEqual([200, 'ok\n']);
});

it.each([
  [404, '/constructor', '{}', {}],
  [405, '/echo', '', { method: 'GET' }],
  [415, '/echo', '{}', { 'content-type': 'text/plain' }],
  [503, '/stale', '{}', {}],
])('answers %i to a bad request for %s', async (code, path, body, options) => {
  expect((await send(path, body, options))[0]).toBe(code);
});

it('takes a body of exactly the limit, counted in bytes', async () => {
  expect((await send('/echo', `"${'é'.repeat(49)}"`))[0]).toBe(200);
  expect(await send('/echo', `"${'é'.repeat(49)}x"`)).toEqual([413, expect.stringContaining('100 bytes')]);
});

it.each([
  ['declared', { 'content-length': 1e9 }, '['],
  ['streamed', {}, '['.repeat(101)],
])('refuses a %s excess before the body ends', async (_, headers, start) => {
  const { sent, answer } = open('/echo', headers);
  sent.write(start);
  expect((await answer)[0]).toBe(413);
  sent.destroy();
});

it('logs a handler’s fault, keeps it from the caller, and goes on', async () => {
  expect(await send('/broken', '{}')).toEqual([500, expect.not.stringContaining('a fault')]);
  expect(logged).toContainEqual(expect.stringContaining('a fault'));
  expect((await send('/echo', '{}'))[0]).toBe(200);
});

it('does not log a client that hangs up', async () => {
  logged.length = 0;
  const { sent, answer } = open('/echo');
  sent.write('{');
  const [received] = await once(server, 'request');
  sent.destroy();
  await Promise.allSettled([answer, once(received, 'close')]);
  await send('/echo', '{}');
  expect(logged).toEqual([]);
});

it('with a client CA, answers only those whom it has certified', async () => {
  const command = 'req -x509 -newkey ed25519 -nodes -subj /CN=client -keyout - -out -'.split(' ');
  const [client, stranger] = [1, 2].map(() =>
    execFileSync('openssl', command, { encoding: 'utf8', stdio: 'pipe' }),
  );
  const options = { pair, routes: new Map(), log: () => undefined };
  const guarded = createReviewServer({ ...options, clientCa: client });
  await once(guarded.listen(0, '127.0.0.1'), 'listening');
  const call = (pem) => {
    const target = { host: '127.0.0.1', port: guarded.address().port, path: '/healthz' };
    return once(request({ ...target, ca: pair.cert, cert: pem, key: pem }).end(), 'response');
  };
  const outcomes = await Promise.allSettled([client, stranger, undefined].map(call));
  guarded.close().closeAllConnections();
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected']);
  expect(() => createReviewServer({ ...options, clientCa: '' })).toThrow();
});

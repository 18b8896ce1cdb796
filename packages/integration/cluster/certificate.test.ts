import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { refOf } from '@pureplane/core';
import { describe, expect, it, onTestFinished } from 'vitest';
import { objectPath } from '../../examples/src/kubernetes/paths.js';
import { startCluster } from '../support/cluster.js';
import { create, merge, namespaceNamed, read } from '../support/cluster-objects.js';
import { LOOPBACK, post, startExample } from '../support/examples.js';
import { eventually } from '../support/process.js';
import { CRD, readBundle, register, runWebhook, SECRET, waitUntilRegistered } from '../support/webhook.js';

const DAY = 86_400;
const QUICK = { ...LOOPBACK, propagationSeconds: 4, overlapSeconds: 4 };

async function start() {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  return cluster;
}

async function replica(client, certificate = QUICK) {
  const webhook = await runWebhook(client, { certificate });
  onTestFinished(() => webhook.stop());
  return webhook;
}

/** The serial number that a new handshake is shown. It fails unless the CRD's bundle trusts it. */
async function presented(client, url) {
  const { hostname: host, port } = new URL(url);
  const socket = connect({ host, port: Number(port), ca: await readBundle(client) });
  await once(socket, 'secureConnect');
  const { serialNumber } = socket.getPeerX509Certificate();
  socket.end();
  return serialNumber;
}

async function storedPem(client) {
  return atob((await read(client, SECRET)).data['tls.crt']);
}

it('rotates under continuous reads, and none fails', async () => {
  const { client } = await start();
  const first = await replica(client);
  await register(client, first.url);
  // Stored as v2alpha1, so that each read of it goes through the webhook.
  const manifest = makeApiRule('v1beta1', { namespace: 'default' });
  await create(client, manifest);
  const oldPem = await storedPem(client);

  const seen = { reads: 0, failures: [], serials: [] };
  let isReading = true;
  const repeat = async (work) => {
    while (isReading) await work().catch((error) => seen.failures.push(String(error)));
  };
  const readOnce = async () => {
    // `send` never retries.
    const { code, body } = await client.send('GET', objectPath(refOf(manifest)));
    expect([code, JSON.parse(body).spec], body).toEqual([200, manifest.spec]);
    seen.reads++;
  };
  // The API server keeps its connections, so it alone might never meet the new certificate.
  const shakeHands = async () => {
    const serial = await presented(client, first.url);
    if (serial !== seen.serials.at(-1)) seen.serials.push(serial);
  };
  const readers = [readOnce, readOnce, shakeHands].map(repeat);
  try {
    await eventually(() => expect(seen.reads > 0 && seen.serials.length > 0).toBe(true));
    // To this replica the certificate is due. The first learns of the new one only from the cluster.
    const second = await replica(client, {
      ...QUICK,
      lifetimeSeconds: 200 * DAY,
      renewBeforeSeconds: 100 * DAY,
    });
    const newPem = await storedPem(client);
    await eventually(async () => expect(await readBundle(client)).toBe(newPem));
    const readsAtEnd = seen.reads;
    await eventually(() => expect(seen.reads).toBeGreaterThan(readsAtEnd + 50));

    const serials = [oldPem, newPem].map((pem) => new X509Certificate(pem).serialNumber);
    expect(seen.serials).toEqual(serials);
    expect(await presented(client, second.url)).toBe(serials[1]);
  } finally {
    isReading = false;
    await Promise.all(readers);
  }
  expect(seen.failures).toEqual([]);
  expect(Object.keys((await read(client, SECRET)).data).sort()).toEqual(['tls.crt', 'tls.key']);
  await waitUntilRegistered(client);
});

it('gives racing replicas one certificate, and repairs the bundle and the Secret', async () => {
  const { client } = await start();
  await create(client, namespaceNamed('kyma-system'));
  const replicas = await Promise.all([replica(client), replica(client)]);
  await register(client, replicas[0].url);
  const expectAllServeTheSecret = async () => {
    const { serialNumber } = new X509Certificate(await storedPem(client));
    for (const { url } of replicas) expect(await presented(client, url)).toBe(serialNumber);
  };
  await expectAllServeTheSecret();

  const pem = await storedPem(client);
  await merge(client, CRD, { spec: { conversion: { webhook: { clientConfig: { caBundle: null } } } } });
  await eventually(async () => expect(await readBundle(client)).toBe(pem));

  await client.call('DELETE', objectPath(SECRET));
  await eventually(expectAllServeTheSecret);
  expect(await storedPem(client)).not.toBe(pem);
  await waitUntilRegistered(client);
});

describe('the webhook program', () => {
  it('runs as the manual says, and ends on SIGTERM', async () => {
    const cluster = await start();
    const { client } = cluster;
    await create(client, namespaceNamed('kyma-system'));
    const flags = ['--kubeconfig', cluster.kubeconfig()];
    const init = startExample('webhook', [...flags, '--init-only']);
    expect(await init.exited, init.output()).toBe(0);
    const pem = await storedPem(client);

    const server = startExample('webhook', [...flags, '--port', '0', '--max-body-bytes', '20000']);
    onTestFinished(() => server.stop());
    const [url] = await eventually(() => [...server.output().match(/https:\/\/127\.0\.0\.1:\d+/)]);
    const printer = startExample('webhook', ['--manifests', url]);
    await printer.exited;
    const file = join(cluster.folder, 'registration.yaml');
    writeFileSync(file, printer.output());
    expect(await cluster.kubectl(['apply', '--server-side', '-f', file])).toMatchObject({ code: 0 });
    await waitUntilRegistered(client);

    expect(await readBundle(client)).toBe(pem);
    expect((await post(`${url}/convert`, pem, 'x'.repeat(20_000))).code).toBe(413);
    expect((await post(`${url}/authorize`, pem, {})).code).toBe(404);
    expect(await server.stop('SIGTERM'), server.output()).toBe(0);
    expect(server.output()).not.toContain('PRIVATE KEY');
  });

  it('has no default cluster', async () => {
    const server = startExample('webhook', []);
    expect([await server.exited, server.output()]).toEqual([
      2,
      expect.stringMatching(/^--kubeconfig is required/),
    ]);
  });
});

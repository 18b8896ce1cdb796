import assert from 'node:assert/strict';
import { once } from 'node:events';
import { generateRsaKeyPair, planWebhookCertificate } from '@pureplane/apirule-convert/certificate';
import { unwrap } from '@pureplane/core';
import { valueAt } from '@pureplane/core/internal';
import type { Client } from '../../examples/src/kubernetes/client.js';
import { createReviewServer, type Handler } from '../../examples/src/webhook/server.js';
import { create } from './cluster-objects.js';
import { eventually } from './process.js';

/**
 * Has the API server call `onWrite` while it admits each write to a namespaced object, so that a test can kill
 * the writer at an exact point: the write goes through, and the writer never hears of it. It gives its own `stop`.
 */
export async function startTripwire(client: Client, onWrite: () => void): Promise<() => void> {
  const options = {
    now: new Date(),
    ipAddresses: ['127.0.0.1'],
    generateKeyPair: () => generateRsaKeyPair(2048),
  };
  const { serve: pair } = unwrap(await planWebhookCertificate([], options));
  let isRegistered = false;
  const admit: Handler = (body) => {
    const review: unknown = JSON.parse(new TextDecoder().decode(body));
    const uid = valueAt(review, ['request', 'uid']);
    if (valueAt(review, ['request', 'dryRun'])) isRegistered = true;
    else onWrite();
    return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: { uid, allowed: true } };
  };
  const server = createReviewServer({ pair, routes: new Map([['/', admit]]), log: console.error }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const port = valueAt(server.address(), ['port']);
  const apiGroups = ['', 'korifi.cloudfoundry.org', 'servicebinding.io'];
  await create(client, {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'tripwire' },
    webhooks: [
      {
        name: 'tripwire.example.com',
        clientConfig: { url: `https://127.0.0.1:${port}/`, caBundle: btoa(pair.cert) },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        rules: [
          { apiGroups, apiVersions: ['*'], resources: ['*/*'], operations: ['*'], scope: 'Namespaced' },
        ],
      },
    ],
  });
  await eventually(async () => {
    const probe = { query: { dryRun: 'All' }, body: { metadata: { name: 'probe' } } };
    await client.call('POST', '/api/v1/namespaces/default/configmaps', probe);
    assert(isRegistered);
  });
  return () => server.close().closeAllConnections();
}

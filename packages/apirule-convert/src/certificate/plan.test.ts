import { createPrivateKey, X509Certificate } from 'node:crypto';
import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { describe, expect, it } from 'vitest';
import { found } from '../../test/helpers.js';
import { handshake, NAME } from '../../test/tls.js';
import { buildApiRuleCrd } from '../index.js';
import { generateRsaKeyPair, planWebhookCertificate } from './index.js';

const DAY = 86_400;
// TLS checks against the real clock, so a story that ends "now" starts in the past.
const start = Math.floor(Date.now() / 1000) - 80 * DAY;
const keys = await Promise.all(Array.from({ length: 5 }, () => generateRsaKeyPair(2048)));
let handedOut = 0;
const generateKeyPair = () => keys[handedOut++ % keys.length];

const cluster = [
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'api-gateway-controller-manager', namespace: 'kyma-system', uid: 'manager' },
  },
  unwrap(buildApiRuleCrd({ served: ['v2'] })),
  {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'api-gateway-mutating-webhook-configuration' },
    webhooks: [{ clientConfig: {} }, { clientConfig: { caBundle: btoa('junk') } }],
  },
];

const plan = (objects, seconds, options = {}) =>
  planWebhookCertificate(objects, { now: new Date((start + seconds) * 1000), generateKeyPair, ...options });
const secretOf = (objects) => objects.find(({ kind }) => kind === 'Secret');
const storedPair = (objects) => ({
  cert: atob(secretOf(objects).data['tls.crt']),
  key: atob(secretOf(objects).data['tls.key']),
});
const bundlesOf = (objects) =>
  objects
    .flatMap(({ webhooks = [], spec }) => [...webhooks, ...(spec ? [spec.conversion.webhook] : [])])
    .map(({ clientConfig }) => atob(clientConfig.caBundle));
const withSecret = (objects, change) =>
  objects.flatMap((object) => (object.kind === 'Secret' ? change(object) : object));
const withData = (objects, data) =>
  withSecret(objects, (secret) => ({ ...secret, data: { ...secret.data, ...data } }));

async function pass(objects, seconds, options) {
  const result = await plan(objects, seconds, options);
  const after = unwrap(applyPlan(objects, unwrap(result)));
  expect(unwrap(await plan(after, seconds, options)).actions).toEqual([]);
  return { ...result.value, diagnostics: result.diagnostics, objects: after };
}

const first = await pass(cluster, 0);
const other = await pass(cluster, 1);

describe('the first pass', () => {
  it('creates an owned Secret in upstream’s format, and fills every bundle', async () => {
    const { cert, key } = storedPair(first.objects);
    const leaf = new X509Certificate(cert);
    expect(secretOf(first.objects)).toMatchObject({
      type: 'Opaque',
      metadata: {
        name: 'api-gateway-webhook-certificate',
        namespace: 'kyma-system',
        ownerReferences: [
          {
            apiVersion: 'apps/v1',
            kind: 'Deployment',
            name: 'api-gateway-controller-manager',
            uid: 'manager',
          },
        ],
      },
    });
    expect(Object.keys(secretOf(first.objects).data)).toEqual(['tls.crt', 'tls.key']);
    expect(key).toBe(createPrivateKey(key).export({ type: 'pkcs1', format: 'pem' }));
    expect([leaf.subject, leaf.issuer, leaf.subjectAltName, leaf.ca]).toEqual([
      `CN=${NAME}@${start}`,
      `CN=${NAME}-ca@${start}`,
      `DNS:${NAME}`,
      false,
    ]);
    expect([leaf.validFrom, leaf.validTo].map((time) => Date.parse(time) / 1000 - start)).toEqual([
      -3600,
      90 * DAY - 3600,
    ]);
    expect(bundlesOf(first.objects)).toEqual([cert, cert, cert]);
    expect([first.serve, first.requeueAfterSeconds]).toEqual([{ cert, key }, 3600]);
    await handshake(first.serve, cert);
    await expect(handshake(other.serve, cert)).rejects.toThrow(/self.signed/);
  });

  it('takes other names and lifetimes', async () => {
    const options = {
      dnsNames: ['hook.test'],
      ipAddresses: ['127.0.0.1', '0:0::1'],
      lifetimeSeconds: 4000,
      renewBeforeSeconds: 100,
    };
    const { serve, requeueAfterSeconds } = await pass(cluster, 80 * DAY, options);
    expect(requeueAfterSeconds).toBe(300);
    await handshake(serve, serve.cert, '');
    await handshake(serve, serve.cert, 'hook.test');
  });
});

it('fails no handshake at any step of a rotation', async () => {
  let { objects, serve } = first;
  const waits = [];
  for (let seconds = 79 * DAY; waits.length < 3; seconds += waits.at(-1)) {
    const next = await pass(objects, seconds);
    for (let applied = 0; applied <= next.actions.length; applied++) {
      const partial = unwrap(applyPlan(objects, { actions: next.actions.slice(0, applied) }));
      for (const ca of bundlesOf(partial))
        for (const pair of [serve, storedPair(partial)]) await handshake(pair, ca);
    }
    // An API server that has not seen this pass yet must trust the pair too.
    for (const ca of [...bundlesOf(objects), ...bundlesOf(next.objects)]) await handshake(next.serve, ca);
    ({ objects, serve } = next);
    waits.push(next.requeueAfterSeconds);
  }
  expect(waits).toEqual([30, 3600, 3600]);
  expect(serve.cert).not.toBe(first.serve.cert);
  expect(bundlesOf(objects)).toEqual([serve.cert, serve.cert, serve.cert]);
  expect(Object.keys(secretOf(objects).data)).toEqual(['tls.crt', 'tls.key']);
});

describe('during a rotation', async () => {
  const rotating = await pass(first.objects, 79 * DAY);

  it('keeps its stored format', () => {
    const { metadata, data } = secretOf(rotating.objects);
    expect(metadata.annotations).toEqual({
      'apirule.pureplane/rotated-at': new Date((start + 79 * DAY) * 1000).toISOString().replace('.000', ''),
    });
    expect({ cert: atob(data['previous.crt']), key: atob(data['previous.key']) }).toEqual(first.serve);
  });

  it('waits again when a bundle was undone', async () => {
    const undone = [...withSecret(first.objects, () => []), secretOf(rotating.objects)];
    expect(await pass(undone, 79 * DAY + 60)).toMatchObject({ serve: first.serve, requeueAfterSeconds: 30 });
  });
});

describe('a later pass', () => {
  it.each([
    ['certificate-missing', () => withSecret(first.objects, () => [])],
    ['certificate-missing', () => withSecret(first.objects, ({ data, ...empty }) => empty)],
    ['certificate-invalid', () => withData(first.objects, { 'tls.crt': btoa('junk') })],
    [
      'certificate-invalid',
      () =>
        withData(first.objects, {
          'tls.crt': btoa(new X509Certificate(first.serve.cert).toString() + other.serve.cert),
        }),
    ],
    ['key-mismatched', () => withData(first.objects, { 'tls.key': btoa('junk') })],
    ['key-mismatched', () => withData(first.objects, { 'tls.key': btoa(other.serve.key) })],
    [
      'certificate-name-wrong',
      async () =>
        withData(first.objects, secretOf((await pass(cluster, 0, { serviceName: 'other' })).objects).data),
    ],
    [
      'certificate-expired',
      async () => withData(first.objects, secretOf((await pass(cluster, -90 * DAY)).objects).data),
    ],
  ])('repairs %s, case %#, and still trusts a running server', async (code, broken) => {
    const { diagnostics, serve, objects } = await pass(await broken(), DAY);
    expect(diagnostics.map((entry) => entry.code)).toEqual([code]);
    for (const pair of [serve, first.serve]) await handshake(pair, bundlesOf(objects)[0]);
  });

  it('accepts a PKCS#8 key', async () => {
    const key = createPrivateKey(first.serve.key).export({ type: 'pkcs8', format: 'pem' });
    expect(await pass(withData(first.objects, { 'tls.key': btoa(key) }), DAY)).toMatchObject({
      actions: [],
      serve: { key },
    });
  });

  it('corrects the bundles and the owner without issuing', async () => {
    const stale = { ...secretOf(first.objects).metadata.ownerReferences[0], uid: 'gone' };
    const secret = {
      ...secretOf(first.objects),
      metadata: { ...secretOf(first.objects).metadata, ownerReferences: [stale] },
    };
    const { objects } = await pass([...cluster, secret], DAY, {
      generateKeyPair: () => expect.unreachable(),
    });
    expect(bundlesOf(objects)).toEqual(bundlesOf(first.objects));
    expect(secretOf(objects).metadata.ownerReferences).toEqual([{ ...stale, uid: 'manager' }]);
  });

  it('renews 14 days before the end, and not a second sooner', async () => {
    expect(await pass(first.objects, 76 * DAY - 3601)).toMatchObject({ actions: [], requeueAfterSeconds: 1 });
    expect(found(await plan(first.objects, 76 * DAY - 3600), 'info')).toEqual([
      'certificate-renewed data["tls.crt"]',
    ]);
  });
});

describe('what it cannot do', () => {
  it('says which objects are missing', async () => {
    expect(found(await plan([], 0), 'warning')).toEqual([
      'crd-missing',
      'owner-missing metadata.ownerReferences',
    ]);
    const result = await plan([{ ...cluster[1], spec: { conversion: {} } }], 0);
    expect([result.ok, result.diagnostics[0].message]).toEqual([
      true,
      'can not add certificate into CRD: conversion webhook not found in APIRule CRD',
    ]);
  });

  it.each([
    [{ lifetimeSeconds: 14 * DAY }, 'input-invalid lifetimeSeconds'],
    [{ now: new Date(Number.NaN) }, 'input-invalid now'],
    [{ ipAddresses: ['127.1'] }, 'input-invalid ipAddresses'],
    [{ generateKeyPair: () => Promise.reject(new Error('no entropy')) }, 'key-generation-failed'],
    [
      {
        generateKeyPair: () =>
          crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, ['sign']),
      },
      'key-generation-failed',
    ],
  ])('refuses the options of case %#', async (options, error) => {
    expect(found(await plan(cluster, 0, options))).toEqual([error]);
  });

  it('does not plan to change an immutable Secret', async () => {
    expect(
      found(
        await plan(
          withSecret(first.objects, (secret) => ({ ...secret, immutable: true })),
          79 * DAY,
        ),
      ),
    ).toEqual(['secret-immutable immutable']);
  });
});

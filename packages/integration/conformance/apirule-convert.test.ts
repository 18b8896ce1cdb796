import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  API_RULE_VERSIONS,
  buildApiRuleCrd,
  convertApiRule,
  migrateApiRule,
  parseApiRule,
  validateApiRule,
} from '@pureplane/apirule-convert';
import { generateRsaKeyPair, planWebhookCertificate } from '@pureplane/apirule-convert/certificate';
import { unwrap } from '@pureplane/core';
import { applyPlan } from '@pureplane/core/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { normalized, SAVED_SPEC, via } from '../../apirule-convert/test/helpers.js';
import { handshake, NAME } from '../../apirule-convert/test/tls.js';
import { readData, readDataManifests } from '../support/conformance-data.js';

const corpus = Object.fromEntries(
  API_RULE_VERSIONS.map((version) => [version, readDataManifests(`apirule/corpus/${version}.yaml`)]),
);

describe.each(API_RULE_VERSIONS)('the %s corpus', (version) => {
  it('is accepted', () => {
    expect(corpus[version].filter((manifest) => !parseApiRule(manifest).ok)).toEqual([]);
  });

  it.each(API_RULE_VERSIONS.filter((other) => other !== version))(
    'survives a round trip through %s',
    (other) => {
      for (const manifest of corpus[version])
        expect(normalized(via(manifest, other, version))).toEqual(normalized(manifest));
    },
  );
});

it('rejects what the API server rejects', () => {
  expect(
    readDataManifests('apirule/corpus/rejected.yaml').filter((manifest) => parseApiRule(manifest).ok),
  ).toEqual([]);
});

it.each([
  ['v2alpha1', 27],
  ['v1beta2', 34],
])('converts as many v1beta1 manifests fully to %s as upstream, and explains the rest', (version, count) => {
  const results = corpus.v1beta1.map((manifest) => convertApiRule(manifest, version));
  const partial = results.filter((result) => !unwrap(result).spec.rules);
  expect(results.length - partial.length).toBe(count);
  expect(
    partial.filter(({ diagnostics }) => !diagnostics.some(({ code }) => code === 'rule-unconvertible')),
  ).toEqual([]);
});

it('writes upstream’s saved specs again byte for byte', () => {
  const texts = [...Object.values(corpus), readDataManifests('apirule/corpus/rejected.yaml')].flatMap(
    (manifests) => manifests.flatMap(({ metadata }) => metadata.annotations?.[SAVED_SPEC] ?? []),
  );
  const rewritten = texts.map(
    (text) => via({ ...corpus.v1beta1[0], spec: JSON.parse(text) }, 'v2').metadata.annotations[SAVED_SPEC],
  );
  expect(texts).toHaveLength(18);
  expect(rewritten).toEqual(texts.map((text) => text.trim()));
});

it('migrates every v1beta1 manifest that the controller accepts', () => {
  const options = {
    issuer: 'https://issuer.example.com',
    authorizer: 'oauth2-proxy',
    authorizerChecksClaims: true,
  };
  const valid = corpus.v1beta1.filter((manifest) =>
    ['ory', 'istio'].some((jwtHandler) => validateApiRule(manifest, { jwtHandler }).ok),
  );
  expect(valid).toHaveLength(74);
  for (const manifest of valid) {
    const migrated = unwrap(migrateApiRule(manifest, options));
    expect(parseApiRule(migrated)).toEqual({ ok: true, value: migrated, diagnostics: [] });
    expect(validateApiRule(migrated, { pathConflicts: 'upstream' }).ok).toBe(true);
  }
  const outcomes = {};
  for (const manifest of valid) {
    const errors = migrateApiRule(manifest).diagnostics.filter(({ severity }) => severity === 'error');
    const outcome = [...new Set(errors.map(({ code }) => code))].sort().join() || 'migrated';
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  expect(outcomes).toEqual({
    migrated: 54,
    'authorizer-required': 3,
    'authorizer-required,claims-unenforced': 13,
    'authorizer-required,claims-unenforced,issuer-required': 1,
    'issuer-required': 3,
  });
});

it.each(['crd-current.yaml', 'crd-v1beta2-era.yaml'])('builds the schemas of %s', (file) => {
  const { versions } = readDataManifests(`apirule/${file}`)[0].spec;
  const outline = (listed) =>
    Object.fromEntries(
      listed.map(({ name, schema, storage, additionalPrinterColumns }) => [
        name,
        JSON.parse(
          JSON.stringify({ schema, storage, additionalPrinterColumns }, (key, value) =>
            key === 'description' && typeof value === 'string' ? undefined : value,
          ),
        ),
      ]),
    );
  expect(
    outline(unwrap(buildApiRuleCrd({ served: versions.map(({ name }) => name) })).spec.versions),
  ).toEqual(outline(versions));
});

it('adopts a Secret in upstream’s format that OpenSSL issued, and rotates it', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'webhook-certificate-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const openssl = (command) =>
    execFileSync('openssl', command.split(' '), { cwd, encoding: 'utf8', stdio: 'pipe' });
  writeFileSync(
    join(cwd, 'leaf.cnf'),
    `subjectAltName=DNS:${NAME}\nextendedKeyUsage=serverAuth\nbasicConstraints=critical,CA:FALSE`,
  );
  openssl(`req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -days 90 -subj /CN=${NAME}-ca@1`);
  openssl(`req -newkey rsa:4096 -nodes -keyout leaf.key -out leaf.csr -subj /CN=${NAME}@1`);
  const cert =
    openssl('x509 -req -in leaf.csr -CA ca.crt -CAkey ca.key -set_serial 7 -days 90 -extfile leaf.cnf') +
    readFileSync(join(cwd, 'ca.crt'), 'utf8');
  const key = openssl('rsa -in leaf.key -traditional');
  const objects = [
    unwrap(buildApiRuleCrd({ caBundle: cert })),
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'api-gateway-webhook-certificate', namespace: 'kyma-system' },
      data: { 'tls.crt': btoa(cert), 'tls.key': btoa(key) },
    },
  ];
  const plan = unwrap(
    await planWebhookCertificate(objects, { now: new Date(), generateKeyPair: () => expect.unreachable() }),
  );
  expect(plan).toMatchObject({ actions: [], serve: { cert, key } });

  // A long notice makes it due now, while the real clock still accepts it.
  const options = {
    generateKeyPair: () => generateRsaKeyPair(2048),
    lifetimeSeconds: 200 * 86_400,
    renewBeforeSeconds: 100 * 86_400,
  };
  const bundleOf = (state) =>
    atob(state.find(({ spec }) => spec).spec.conversion.webhook.clientConfig.caBundle);
  let [state, served, now] = [objects, plan.serve, Date.now()];
  for (let pass = 0; pass < 3; pass++) {
    const next = unwrap(await planWebhookCertificate(state, { ...options, now: new Date(now) }));
    await handshake(next.serve, bundleOf(state));
    state = unwrap(applyPlan(state, next));
    for (const pair of [served, next.serve]) await handshake(pair, bundleOf(state));
    served = next.serve;
    now += next.requeueAfterSeconds * 1000;
  }
  expect(bundleOf(state)).toBe(served.cert);
  await expect(handshake({ cert, key }, bundleOf(state))).rejects.toThrow(/self.signed/);
});

it('migrates 190 of the 226 APIRules of public repositories, and the others are wrong as published', () => {
  const options = {
    issuer: 'https://id.example',
    jwksUri: 'https://id.example/keys',
    authorizer: 'proxy',
    authorizerChecksClaims: true,
    dropMutators: true,
    overlaps: 'protected',
  };
  const reasons = {};
  for (const { manifest } of JSON.parse(readData('apirule/wild.json'))) {
    const fault = migrateApiRule(manifest, options).diagnostics.find(({ severity }) => severity === 'error');
    const reason = fault
      ? `${fault.code} ${fault.path.findLast((step) => typeof step === 'string')}`
      : 'migrated';
    reasons[reason] = (reasons[reason] ?? 0) + 1;
  }
  expect(reasons).toEqual({
    migrated: 190,
    // A placeholder such as <YOUR HOST> stands where a value belongs.
    'cel-rule-failed gateway': 2,
    'cel-rule-failed hosts': 7,
    'config-invalid jwks_urls': 1,
    'host-unmigratable host': 10,
    'jwt-uri-invalid issuer': 2,
    'jwt-uri-invalid jwksUri': 3,
    'jwt-uri-invalid rules': 2,
    'value-invalid namespace': 1,
    // The gateway is a placeholder, or a chart rendered it empty.
    'gateway-unconvertible gateway': 4,
    // There are no rules.
    'field-required rules': 2,
    'value-invalid rules': 1,
    // The handler "extern" does not exist.
    'access-unmigratable accessStrategies': 1,
  });
});

import { migrateApiRule } from '@pureplane/apirule-convert';
import { unwrap } from '@pureplane/core';
import { listObjects, translateApiRule } from '@pureplane/jwt-istio-translate';
import { compareAccess, createMesh } from '@pureplane/jwt-istio-translate/simulate';
import { createTokenIssuer } from '@pureplane/jwt-istio-translate/testing';
import { describe, expect, it } from 'vitest';
import { readData } from '../support/conformance-data.js';

// What upstream's cluster tests assert, request by request.
const scenarios = JSON.parse(readData('istio/scenarios.json'));

const signers = new Map();
function signerOf(kid) {
  if (!signers.has(kid))
    signers.set(
      kid,
      createTokenIssuer({ kid, jwksUri: kid, algorithm: kid.startsWith('ec') ? 'ES256' : 'RS256' }),
    );
  return signers.get(kid);
}

function objectsOf({ apiRule, otherApiRules = [], migration, services, gateways, jwtHandler }, emulate) {
  const objects = [...services, ...gateways, ...(emulate ? [] : [apiRule, ...otherApiRules])];
  const translate = (subject, options = {}) =>
    unwrap(translateApiRule(subject, { objects, jwtHandler, emulate, ...options }));
  const current = translate(apiRule, { migrationStep: migration?.step });
  const earlier = migration && translate(migration.from, { jwtHandler: 'ory' });
  current.virtualService ??= earlier.virtualService;
  current.oathkeeperRules ??= earlier.oathkeeperRules;
  return [...objects, ...[current, ...otherApiRules.map((other) => translate(other))].flatMap(listObjects)];
}

async function withToken({ token, ...request }) {
  if (token === null) return request;
  if (token === 'malformed')
    return { ...request, headers: { ...request.headers, authorization: 'Bearer not-a-jwt' } };
  const header = Object.fromEntries(
    Object.entries(token.header ?? {}).map(([name, value]) => [name, value ?? undefined]),
  );
  const signer = await signerOf(token.key ?? 'rsa-1');
  const text = token.opaque
    ? 'opaque'
    : await signer.sign({ iss: undefined, sub: undefined, ...token.claims }, header);
  const { query, header: name, prefix = '' } = token.location;
  if (query)
    return { ...request, path: `${request.path}${request.path.includes('?') ? '&' : '?'}${query}=${text}` };
  return { ...request, headers: { ...request.headers, [name]: prefix + text } };
}

async function play(scenario, emulate) {
  const jwks = {};
  for (const [uri, kids] of Object.entries(scenario.jwks)) {
    jwks[uri] = { keys: await Promise.all(kids.map(async (kid) => (await signerOf(kid)).jwks[kid].keys[0])) };
  }
  const objects = objectsOf(scenario, emulate);
  for (const request of scenario.requests) {
    const mesh = createMesh(objects, {
      now: new Date(scenario.now * 1000),
      jwks,
      introspect: (token) => (token === 'opaque' ? request.token.claims : undefined),
      authorizeExternally: (_, { headers }) => headers['x-ext-authz'] === 'allow',
    });
    const response = await unwrap(mesh).send(await withToken(request));
    const pick = (headers, expected = {}) =>
      Object.fromEntries(Object.keys(expected).map((name) => [name, headers[name] ?? null]));
    const label = `${request.method} ${request.path}: ${response.reason}`;
    expect([response.status, response.decidedBy], label).toEqual([request.expectStatus, request.decidedBy]);
    expect(response.service, label).toEqual(request.expectService ?? response.service);
    expect(response.body, label).toContain(request.expectBody ?? '');
    expect(pick(response.headers, request.expectResponseHeaders), label).toEqual(
      request.expectResponseHeaders ?? {},
    );
    expect(pick(response.received?.headers, request.expectUpstreamHeaders), label).toEqual(
      request.expectUpstreamHeaders ?? {},
    );
  }
}

it('has every scenario', () => {
  expect([scenarios.length, scenarios.flatMap(({ requests }) => requests).length]).toEqual([79, 272]);
});

describe.each(scenarios)('$name', (scenario) => {
  it('passes when emulating', () => play(scenario, scenario.revision === 'current' ? '3.10' : 'v1beta2-era'));
  it('passes by default', () => play(scenario, undefined));
});

it('finds no opening that is only one of spelling in the migrations of public APIRules', () => {
  const options = {
    issuer: 'https://id.example',
    jwksUri: 'https://id.example/keys',
    authorizer: 'proxy',
    authorizerChecksClaims: true,
    dropMutators: true,
    overlaps: 'protected',
  };
  const compared = JSON.parse(readData('apirule/wild.json'))
    .filter(({ manifest }) => manifest.apiVersion.endsWith('/v1beta1'))
    .flatMap(({ manifest }) => {
      const legacy = { ...manifest, metadata: { namespace: 'default', ...manifest.metadata } };
      const migrated = migrateApiRule(legacy, options);
      return migrated.ok ? [unwrap(compareAccess([legacy], [migrated.value]))] : [];
    });
  const spelt = compared
    .flatMap(({ changes }) => changes)
    .filter(({ kind, traits }) => kind === 'wider' && traits.some((trait) => /^(?:path|host)-/.test(trait)));
  expect([compared.length > 60, compared.every(({ exhaustive }) => exhaustive), spelt]).toEqual([
    true,
    true,
    [],
  ]);
});

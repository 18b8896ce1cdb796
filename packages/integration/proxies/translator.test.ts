import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { listObjects, translateApiRule } from '@pureplane/jwt-istio-translate';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { findRegexFault } from '../../jwt-istio-translate/src/istio/re2-syntax.js';
import { firstMatch, PATHS, v1beta2, v2 } from '../../jwt-istio-translate/test/arbitraries.js';
import { basics, codesOf, HOST, issuer, jwks, otherIssuer } from '../../jwt-istio-translate/test/fixtures.js';
import { REGEX_PIECES } from '../../jwt-istio-translate/test/regex-pieces.js';
import { makeEdgyApiRule } from './generator/api-rules.js';
import { Dice } from './generator/dice.js';
import { stored } from './harness/cluster.js';
import { EnvoyRefusal } from './harness/envoy.js';
import { runTrials } from './harness/mesh.js';
import { startPilot } from './harness/pilot.js';

const pilot = startPilot();
afterAll(() => pilot.stop());

const { seed, numRuns } = fc.readConfigureGlobal();
/** The diagnostics which say that Istio refuses an object, and are not always errors. */
const REFUSALS = [
  'path-invalid',
  'cors-invalid',
  'authentication-invalid',
  'host-invalid',
  'gateway-invalid',
  'max-age-refused',
];
const predictsRefusal = (result) => codesOf(result).some((code) => REFUSALS.includes(code));
const deployed = (result) => [...basics, ...listObjects(unwrap(result))];

it("Istio's CRDs and webhook refuse a translation exactly where we say that they will", async () => {
  const dice = new Dice(seed);
  const counts = { accepted: 0, refused: 0 };
  for (let run = 0; run < numRuns * 15; run++) {
    const { apiRule, ...options } = makeEdgyApiRule(dice);
    const ours = translateApiRule(apiRule, { objects: basics, ...options });
    // Where we refuse, upstream's objects show whether we had to.
    const result = ours.ok
      ? ours
      : translateApiRule(apiRule, { objects: basics, ...options, emulate: '3.10' });
    if (!result.ok || !(ours.ok || predictsRefusal(ours))) continue;
    if (!ours.ok && codesOf(result).includes('upstream-authentication-lost')) continue;
    const istios = listObjects(result.value).filter(({ kind }) => kind !== 'Rule');
    const refusals = (await pilot.validate(istios.map(stored))).filter(Boolean);
    expect
      .soft(refusals.length > 0, `${JSON.stringify(apiRule.spec)}\n${refusals}`)
      .toBe(predictsRefusal(ours));
    counts[refusals.length > 0 ? 'refused' : 'accepted']++;
  }
  console.info('Translations:', counts);
  expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(numRuns);
});

it('Istio refuses the regular expressions that we do', async () => {
  const pieces = fc.array(fc.constantFrom(...REGEX_PIECES), { minLength: 1, maxLength: 7 });
  const regexes = fc.sample(pieces, { seed, numRuns: numRuns * 30 }).map((parts) => parts.join(''));
  const route = (regex) => ({ match: [{ uri: { regex } }], directResponse: { status: 200 } });
  const refusals = await pilot.validate(
    regexes.map((regex) => ({
      apiVersion: 'networking.istio.io/v1',
      kind: 'VirtualService',
      metadata: { name: 'shop', namespace: 'demo' },
      spec: { hosts: [HOST], http: [route(regex)] },
    })),
  );
  expect(
    regexes.filter((regex, index) => Boolean(refusals[index]) !== Boolean(findRegexFault(regex))),
  ).toEqual([]);
});

it('on real proxies, the first matching rule of an APIRule decides', async () => {
  const claims = [
    {},
    { scope: 'read write' },
    { scope: 'read', aud: 'shop' },
    { scope: 'read write', aud: 'shop' },
  ];
  const tokens = await Promise.all(
    [issuer, otherIssuer].flatMap((signer) =>
      claims.map(async (each) => ({ ...each, ...signer.authentication, headers: await signer.bearer(each) })),
    ),
  );
  const satisfies = ({ authentications, authorizations = [{}] }, token) =>
    authentications.some((entry) => entry.issuer === token?.issuer) &&
    authorizations.some(
      ({ requiredScopes = [], audiences = [] }) =>
        requiredScopes.every((scope) => token.scope?.includes(scope)) &&
        audiences.every((aud) => token.aud === aud),
    );
  const dice = new Dice(seed);
  const trials = fc
    .sample(fc.oneof(v2, v2, v1beta2), { seed, numRuns: 24 })
    .map((subject) => ({ subject, result: translateApiRule(subject, { objects: basics }) }))
    .filter(({ result }) => !predictsRefusal(result))
    .map(({ subject, result }) => {
      const requests = PATHS.map((path) => {
        const method = dice.pick(['GET', 'POST', 'OPTIONS']);
        const rule = firstMatch(subject, method, path);
        const required = rule?.jwt ?? rule?.extAuth?.restrictions;
        // A token that the workload does not trust is refused even on an open path, so none is sent there.
        const token = required && dice.chance(0.85) ? dice.pick(tokens.toReversed()) : undefined;
        const isApproved = dice.chance(0.7);
        const isAdmitted = rule && (!rule.extAuth || isApproved) && (!required || satisfies(required, token));
        const expected = isAdmitted ? `demo/${rule.service?.name ?? 'shop'}` : rule ? 'refused' : 404;
        const headers = { ...token?.headers, ...(isApproved && { 'x-ext-authz': 'allow' }) };
        return { method, host: HOST, path, headers, expected };
      });
      return { subject, objects: deployed(result), jwks, requests };
    });
  const answers = await runTrials(pilot, trials);
  const outcomeOf = ({ status, received }) =>
    received?.services[0] ?? ([401, 403].includes(status) ? 'refused' : status);
  for (const [index, { subject, requests }] of trials.entries())
    expect(answers[index].map(outcomeOf), JSON.stringify(subject.spec)).toEqual(
      requests.map(({ expected }) => expected),
    );
  expect(new Set(answers.flat().map(outcomeOf))).toEqual(new Set(['demo/shop', 'demo/cart', 'refused', 404]));
});

it("Envoy fills in the client's certificate, leaves other text alone, and keeps a forged header without one", async () => {
  const described =
    `ISSUER SERIAL URI_SAN DNS_SAN IP_SAN EMAIL_SAN OTHERNAME_SAN FINGERPRINT_1 FINGERPRINT_256 CERT
    CERT_V_START CERT_V_END CHAIN_FINGERPRINTS_1 CHAIN_FINGERPRINTS_256 CHAIN_SERIALS`.split(/\s+/);
  const headers = {
    'x-subject': '%DOWNSTREAM_PEER_SUBJECT%',
    'x-all': described.map((name) => `%DOWNSTREAM_PEER_${name}%`).join(' '),
    'x-text': '100% %REQ(cookie)%',
  };
  const rules = [{ path: '/*', methods: ['GET'], noAuth: true, request: { headers } }];
  const objects = structuredClone(
    deployed(translateApiRule(makeApiRule('v2', { spec: { rules } }), { objects: basics })),
  );
  objects.find(({ kind }) => kind === 'Gateway').spec.servers[0].tls.mode = 'OPTIONAL_MUTUAL';
  const request = { method: 'GET', host: HOST, path: '/', headers: { 'x-subject': 'forged' } };
  const [[certified, bare]] = await runTrials(pilot, [
    { objects, jwks: {}, requests: [{ ...request, clientCertificate: true }, request] },
  ]);
  expect(certified.received.headers).toMatchObject({ 'x-subject': 'O=test', 'x-text': '100% %REQ(cookie)%' });
  expect(certified.received.headers['x-all']).not.toContain('DOWNSTREAM');
  expect(bare.received.headers['x-subject']).toBe('forged');
});

it('Envoy cannot load a template that starts with two slashes, though Istio takes it', async () => {
  const rules = [{ path: '//{*}', methods: ['GET'], noAuth: true }];
  const result = translateApiRule(makeApiRule('v2', { spec: { rules } }), { objects: basics });
  expect(predictsRefusal(result)).toBe(true);
  await expect(runTrials(pilot, [{ objects: deployed(result), jwks: {}, requests: [] }])).rejects.toThrow(
    EnvoyRefusal,
  );
});

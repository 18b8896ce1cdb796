import { migrateApiRule } from '@pureplane/apirule-convert';
import { unwrap } from '@pureplane/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkIntent, compareAccess, createMesh } from '../src/simulate/index.js';
import { sendExample } from '../src/testing/index.js';
import {
  anyApiRule,
  anyRequest,
  classic,
  firstMatch,
  isProtected,
  ory,
  PATHS,
  TOKENS,
  v1beta2,
  v2,
} from './arbitraries.js';
import { covers } from './changes.js';
import { basics, deploy, HOST, jwks, now } from './fixtures.js';

// Each case here is hundreds of requests, so there are fewer than usual.
const few = (share) => ({ numRuns: Math.ceil(fc.readConfigureGlobal().numRuns * share) });
const meshOf = (objects) =>
  unwrap(createMesh(objects, { now, jwks, authorizeExternally: (_, { headers }) => 'x-approve' in headers }));
const resultOf = ({ status, decidedBy, service }) => (decidedBy === 'workload' ? service : status);

function satisfies({ authentications, authorizations = [{}] }, token) {
  const hasAll = (needed = [], granted = []) => needed.every((value) => granted.includes(value));
  return (
    authentications.some(({ issuer }) => issuer === token?.signer.authentication.issuer) &&
    authorizations.some(
      ({ requiredScopes, audiences }) =>
        hasAll(requiredScopes, token.claims.scope?.split(' ')) &&
        hasAll(audiences, [token.claims.aud].flat()),
    )
  );
}

it('the default translation lets the first matching rule decide', async () => {
  const attempt = fc.tuple(
    fc.constantFrom('GET', 'POST', 'OPTIONS'),
    fc.constantFrom(undefined, ...TOKENS.filter(({ isPlain }) => isPlain)),
    fc.boolean(),
  );
  const attempts = fc.noBias(fc.array(attempt, { minLength: PATHS.length, maxLength: PATHS.length }));
  const property = fc.asyncProperty(fc.oneof(v2, v2, v1beta2), attempts, async (subject, tries) => {
    const mesh = meshOf(deploy(subject));
    for (const [index, [method, token, isApproved]] of tries.entries()) {
      const path = PATHS[index];
      const rule = firstMatch(subject, method, path);
      const required = rule?.jwt ?? rule?.extAuth?.restrictions;
      // A token that the workload does not trust is refused even on an open path, so none is sent there.
      const headers = {
        ...(token && required && { authorization: `Bearer ${token.text}` }),
        ...(isApproved && { 'x-approve': 'yes' }),
      };
      const isAdmitted = rule && (!rule.extAuth || isApproved) && (!required || satisfies(required, token));
      const response = await mesh.send({ method, host: HOST, path, headers });
      const expected = isAdmitted ? [`demo/${rule.service?.name ?? 'shop'}`] : rule ? [401, 403] : [404];
      expect(expected, `${method} ${path}: ${response.reason}`).toContain(resultOf(response));
    }
  });
  await fc.assert(property, few(0.6));
});

it('the check of intent finds nothing wrong with a default translation', () => {
  const property = fc.property(anyApiRule, ({ subject, jwtHandler }) => {
    const { findings, exhaustive } = unwrap(checkIntent(subject, { objects: basics, jwtHandler }));
    expect(exhaustive).toBe(true);
    expect(
      findings.filter(({ code }) => code !== 'rule-unreachable' && code !== 'oathkeeper-rules-overlap'),
    ).toEqual([]);
  });
  fc.assert(property, few(0.6));
});

const deployment = fc
  .tuple(anyApiRule, fc.constantFrom(undefined, '3.10'))
  .map(([{ subject, jwtHandler }, emulate]) => deploy(subject, { jwtHandler, emulate }));

it('no request changes in a way that an exhaustive comparison missed', async () => {
  const requests = fc.noBias(fc.array(anyRequest, { minLength: 150, maxLength: 150 }));
  const property = fc.asyncProperty(deployment, deployment, requests, async (before, after, samples) => {
    const { changes, exhaustive } = unwrap(compareAccess(before, after));
    expect(exhaustive).toBe(true);
    const meshes = [meshOf(before), meshOf(after)];
    for (const request of samples) {
      const [from, to] = await Promise.all(meshes.map((mesh) => mesh.send(request)));
      if (resultOf(from) === resultOf(to)) continue;
      const covering = changes.filter((change) => covers(change, request));
      const fitting =
        to.decidedBy === 'workload'
          ? covering.filter(({ kind, footnote }) => kind === 'wider' || footnote)
          : covering;
      expect(fitting, JSON.stringify(request)).not.toEqual([]);
    }
  });
  await fc.assert(property, { ...few(0.25), endOnFailure: true });
});

it("each change's example reproduces with real tokens", async () => {
  const property = fc.asyncProperty(deployment, deployment, async (before, after) => {
    for (const change of unwrap(compareAccess(before, after)).changes) {
      const responses = [await sendExample(before, change.request), await sendExample(after, change.request)];
      expect(responses.map(resultOf), JSON.stringify(change.request)).toEqual(
        [change.before, change.after].map(resultOf),
      );
    }
  });
  await fc.assert(property, few(0.1));
});

it.each([
  ['ory', ory],
  ['istio', classic],
])('migrateApiRule opens no protected path of an APIRule under %s', async (jwtHandler, subjects) => {
  let migrations = 0;
  const property = fc.asyncProperty(subjects, async (subject) => {
    const migrated = migrateApiRule(subject);
    if (!migrated.ok) return;
    migrations++;
    const before = meshOf(deploy(subject, { jwtHandler }));
    // Whichever controller then serves it.
    const after = [undefined, '3.10'].map((emulate) => meshOf(deploy(migrated.value, { emulate })));
    for (const request of PATHS.flatMap((path) =>
      ['GET', 'POST', 'OPTIONS'].map((method) => ({ method, host: HOST, path })),
    )) {
      const rule = firstMatch(subject, request.method, request.path);
      if (!rule || !isProtected(rule) || (await before.send(request)).status === 200) continue;
      for (const mesh of after)
        expect((await mesh.send(request)).status, `${request.method} ${request.path}`).not.toBe(200);
    }
  });
  await fc.assert(property, few(0.6));
  expect(migrations).toBeGreaterThan(5);
});

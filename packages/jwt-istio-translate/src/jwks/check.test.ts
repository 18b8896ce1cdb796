import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { checkJwks } from '../index.js';

const pairOf = (type, options = {}) =>
  Object.values(generateKeyPairSync(type, options)).map((key) => ({
    ...key.export({ format: 'jwk' }),
    kid: type,
    use: 'sig',
  }));
const [rsa, privateRsa] = pairOf('rsa', { modulusLength: 2048 });
const [ec] = pairOf('ec', { namedCurve: 'P-256' });

it('accepts a key that both take', async () => {
  expect(await checkJwks({ keys: [rsa] })).toEqual({
    ok: true,
    value: { keys: [{ kid: 'rsa', algorithm: 'RS256', istio: true, ory: true }] },
    diagnostics: [],
  });
});

it.each([
  ['kid-missing', { ...rsa, kid: undefined }, true, false],
  ['kid-repeated', rsa, true, false],
  ['key-istio-only', { ...rsa, kid: 'b', use: undefined }, true, false],
  ['key-istio-only', { ...rsa, kid: 'b', alg: 'PS256' }, true, false],
  ['key-istio-only', ec, true, false],
  ['key-istio-only', pairOf('ed25519')[0], true, false],
  ['key-weak', { ...pairOf('rsa', { modulusLength: 1024 })[0], kid: 'b' }, true, true],
  ['key-unusable', { ...rsa, alg: 'RSA-OAEP' }, false, false],
  ['key-unusable', { ...rsa, n: '' }, false, false],
  ['key-unusable', { ...ec, x: 'AAAA' }, false, false],
  ['key-unusable', null, false, false],
])('warns with %s (%#)', async (code, key, istio, ory) => {
  const { value, diagnostics } = await checkJwks({ keys: [rsa, key] });
  expect([diagnostics.map((found) => [found.code, found.path[1]]), value.keys[1]]).toMatchObject([
    [[code, 1]],
    { istio, ory },
  ]);
});

it("knows of Oathkeeper's allowed algorithms", async () => {
  expect((await checkJwks({ keys: [ec] }, { oryAlgorithms: ['ES256'] })).diagnostics).toEqual([]);
});

it.each([
  ['key-private', { keys: [privateRsa] }],
  ['key-private', { keys: [{ kty: 'oct', k: privateRsa.d }] }],
  ['jwks-unusable', { keys: [] }],
  ['input-invalid', rsa],
  ['limit-exceeded', { keys: Array(1001).fill(rsa) }],
])('fails with %s, and shows no key (%#)', async (code, jwks) => {
  const result = await checkJwks(jwks);
  expect([result.ok, result.diagnostics[0].code]).toEqual([false, code]);
  expect(JSON.stringify(result)).not.toContain(privateRsa.d);
});

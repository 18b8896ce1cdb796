import { expect, it } from 'vitest';
import { translateApiRule } from '../src/index.js';
import { createTokenIssuer, makePod } from '../src/testing/index.js';
import {
  apiRule,
  basics,
  codesOf,
  HOST,
  issuer,
  jwt,
  NOW,
  open,
  oryJwt,
  otherIssuer,
  strategy,
} from './fixtures.js';
import {
  authorization,
  inCluster,
  needing,
  preflight,
  sendToAll,
  signed,
  signedWith,
  token,
} from './three-ways.js';

// "The same" APIRule as upstream enforces it under Ory, as v1beta2 and as v2.

const { issuer: ISS, jwksUri: KEYS } = issuer.authentication;
const both = [issuer.authentication, otherIssuer.authentication];
const customHeader = {
  istio: [
    jwt('/a', 'GET', {
      authentications: [{ ...issuer.authentication, fromHeaders: [{ name: 'x-jwt', prefix: 'Key ' }] }],
    }),
  ],
  ory: [oryJwt('/a', 'GET', { token_from: { header: 'x-jwt' } })],
};
const besideOpen = { ory: [oryJwt('/b'), strategy('no_auth', '/a')], istio: [jwt('/b'), open('/a')] };
const introspection = {
  ory: [strategy('oauth2_introspection', '/a', 'GET', { introspection_url: ISS, required_scope: ['read'] })],
};
const alternatives = {
  ...needing(['read', 'write']),
  istio: [
    jwt('/a', 'GET', {
      authorizations: ['read', 'write'].map((scope) => ({ requiredScopes: [scope], audiences: ['shop'] })),
    }),
  ],
};

it.each([
  ['a valid token', [200, 200, 200], await signed()],
  ['no token', [401, 403, 403], {}],
  ['Basic credentials', [401, 403, 403], authorization('Basic YTpi')],
  ['a JWT without Bearer', [401, 403, 403], authorization(token)],
  ['a malformed token', [401, 401, 401], authorization('Bearer x')],
  ['an expired token', [401, 401, 401], await signed({ exp: NOW - 61 })],
  ['a bad signature', [401, 401, 401], { headers: await otherIssuer.bearer({ iss: ISS }, { kid: 'key-1' }) }],
  ['a missing scope', [401, 403, 403], await signed({ scope: 'write' }), needing(['read'])],
  ['a missing audience', [401, 403, 403], await signed({ scope: 'read', aud: 'cart' }), needing(['read'])],
  [
    'a missing scope under introspection',
    [403, 401, 401],
    authorization('Bearer opaque'),
    { ...introspection, introspect: () => ({ scope: 'write' }) },
  ],
  ['the scheme written bearer', [200, 403, 403], authorization(`bearer ${token}`)],
  ['a token only in access_token', [401, 200, 200], { path: `/a?access_token=${token}` }],
  [
    'a good header and a junk access_token',
    [200, 401, 401],
    { ...(await signed()), path: '/a?access_token=x' },
  ],
  [
    'a token in a cookie',
    [200, 403, 403],
    { headers: { cookie: `a=b; jwt=${token}` } },
    { ory: [oryJwt('/a', 'GET', { token_from: { cookie: 'jwt' } })] },
  ],
  ['a custom header, whole', [200, 403, 403], { headers: { 'X-JWT': token } }, customHeader],
  ['a custom header with a prefix', [401, 200, 200], { headers: { 'X-JWT': `Key ${token}` } }, customHeader],
  [
    'the right key but another issuer',
    [200, 401, 401],
    await signed({ iss: 'other' }),
    { ory: [oryJwt('/a', 'GET', { trusted_issuers: [] })] },
  ],
  [
    'the right key but no issuer',
    [200, 401, 401],
    await signed({ iss: undefined }),
    { ory: [oryJwt('/a', 'GET', { trusted_issuers: [] })] },
  ],
  [
    "one issuer's name with the other's key",
    [200, 401, 401],
    await signed({ iss: otherIssuer.authentication.issuer }),
    {
      ory: [
        oryJwt('/a', 'GET', {
          trusted_issuers: both.map((one) => one.issuer),
          jwks_urls: both.map((one) => one.jwksUri),
        }),
      ],
      istio: [jwt('/a', 'GET', { authentications: both })],
    },
  ],
  [
    'an issuer of another path',
    [401, 403, 403],
    { headers: await otherIssuer.bearer() },
    { istio: [jwt('/a'), jwt('/b', 'GET', { authentications: [otherIssuer.authentication] })] },
  ],
  ['no sub', [200, 403, 403], await signed({ sub: undefined })],
  ['an empty sub', [200, 403, 403], await signed({ sub: '' })],
  ['expired by 60 seconds', [401, 200, 200], await signed({ exp: NOW - 60 })],
  ['valid in 60 seconds', [401, 200, 200], await signed({ nbf: NOW + 60 })],
  ['valid in 61 seconds', [401, 401, 401], await signed({ nbf: NOW + 61 })],
  ['iat in the future', [401, 200, 200], await signed({ iat: NOW + 3600 })],
  ...(await Promise.all(
    ['ES256', 'PS256', 'RS512', 'EdDSA'].map(async (name) => [
      name,
      [401, 200, 200],
      ...(await signedWith(name)),
    ]),
  )),
  ['no kid', [401, 200, 200], await signed({}, { kid: undefined })],
  [
    'a key without use',
    [401, 200, 200],
    await signed(),
    { jwks: { [KEYS]: { keys: [{ ...issuer.jwks[KEYS].keys[0], use: undefined }] } } },
  ],
  ['scp as a string of several', [200, 403, 403], await signed({ scp: 'read write' }), needing(['read'])],
  [
    'scopes as a string of several',
    [200, 403, 403],
    await signed({ scopes: 'read write' }),
    needing(['read']),
  ],
  [
    'an insufficient scp beside a sufficient scope',
    [401, 200, 200],
    await signed({ scp: ['x'], scope: 'read' }),
    needing(['read']),
  ],
  ['a granted wildcard', [200, 403, 403], await signed({ scope: 'a.*' }), needing(['a.b'])],
  ['a required wildcard', [401, 200, 200], await signed({ scope: 'a.b' }), needing(['a.*'])],
  [
    'one of two required scopes',
    [401, 403, 403],
    await signed({ scope: 'read' }),
    needing(['read', 'write']),
  ],
  [
    'one of two required audiences',
    [401, 403, 403],
    await signed({ scope: 'read' }),
    needing(['read'], ['shop', 'cart']),
  ],
  ['one of two alternatives', [401, 200, 200], await signed({ scope: 'write' }), alternatives],
  ['a bad token on an open path', [200, 401, 401], authorization('Bearer x'), besideOpen],
  ['a foreign token on an open path', [200, 401, 401], { headers: await otherIssuer.bearer() }, besideOpen],
  [
    'an opaque token',
    [200, 401, 401],
    authorization('Bearer opaque'),
    { ...introspection, introspect: () => ({ scope: 'read' }) },
  ],
  [
    'an unlisted method on an allow path',
    [200, 404, 404],
    { method: 'PUT' },
    { ory: [strategy('allow', '/a')], istio: [open('/a')] },
  ],
  [
    'overlapping paths',
    [500, 200, 403],
    {},
    {
      ory: [oryJwt('/a'), strategy('noop', '/.*')],
      istio: [jwt('/a'), open('/.*')],
      v2: [jwt('/a'), open('/*')],
    },
  ],
  [
    'one path in two rules',
    [200, 404, 200],
    { ...(await signed()), method: 'POST' },
    { ory: [oryJwt('/a'), oryJwt('/a', 'POST')], istio: [jwt('/a'), jwt('/a', 'POST')] },
  ],
  [
    'a regular expression for a path',
    [200, 403, 200],
    { ...(await signed()), path: '/api/x' },
    { ory: [oryJwt('/api/.*')], istio: [jwt('/api/.*')], v2: [jwt('/api/{**}')] },
  ],
  ['the path /*', [404, 200, 200], await signed(), { ory: [oryJwt('/*')], istio: [jwt('/*')] }],
  ['a preflight without OPTIONS listed', [200, 404, 404], preflight],
  ['an in-cluster call', [200, 403, 403], inCluster],
  ['an in-cluster call with a token', [200, 200, 403], { ...inCluster, ...(await signed()) }],
  ['a Host header with a port', [404, 200, 403], { ...(await signed()), host: `${HOST}:443` }],
  ['a Host header in mixed case', [404, 200, 200], { ...(await signed()), host: 'Shop.example.com' }],
  ['a Pod that has lost its sidecar', [401, 200, 200], {}, { pods: [makePod({ sidecar: 'none' })] }],
])('%s gives %j', async (_, statuses, request, setup = {}) => {
  expect((await sendToAll(request, setup)).map(({ status }) => status)).toEqual(statuses);
});

it('a request that Oathkeeper passes on is explained for both hops', async () => {
  const [{ reason }] = await sendToAll(await signed());
  expect(reason).toBe(
    'Oathkeeper accepts the token under Rule demo/shop-. No ALLOW policy applies to the workload, so its sidecar lets the request through.',
  );
});

it('Oathkeeper refuses in JSON, and a sidecar in text', async () => {
  const [ory, , v2] = await sendToAll(await signed({ exp: 1 }));
  expect([JSON.parse(ory.body).error.code, v2.body]).toEqual([401, 'Jwt is expired']);
});

it('an unlisted method is a 404 from Oathkeeper or from the gateway', async () => {
  const responses = await sendToAll({ method: 'PUT' });
  expect(responses.map(({ status, decidedBy }) => `${status} ${decidedBy}`)).toEqual([
    '404 oathkeeper',
    '404 gateway',
    '404 gateway',
  ]);
});

it('a rotated key works at Oathkeeper, which fetches at once, and not at a sidecar that has the old set', async () => {
  const rotated = await createTokenIssuer({ kid: 'key-2' });
  const request = { headers: await rotated.bearer() };
  const [[ory], [, , v2]] = [await sendToAll(request, { jwks: rotated.jwks }), await sendToAll(request)];
  expect([ory.status, v2.status, v2.body]).toEqual([
    200,
    401,
    "Jwks doesn't have key to match kid or alg from Jwt",
  ]);
});

it('without a corsPolicy, only v2 allows no origin', async () => {
  const responses = await sendToAll({ headers: { origin: 'https://app.example' } });
  expect(responses.map(({ headers }) => headers['access-control-allow-origin'])).toEqual([
    'https://app.example',
    'https://app.example',
    undefined,
  ]);
});

it('a workload without a sidecar is refused unless Oathkeeper protects it', () => {
  const subjects = [
    apiRule('v1beta1', [oryJwt('/a')]),
    apiRule('v1beta2', [jwt('/a')]),
    apiRule('v2', [jwt('/a')]),
  ];
  const results = subjects.map((subject) =>
    translateApiRule(subject, { objects: [...basics, makePod({ sidecar: 'none' })] }),
  );
  expect(results.map((result) => codesOf(result, 'error'))).toEqual([
    [],
    ['sidecar-missing'],
    ['sidecar-missing'],
  ]);
});

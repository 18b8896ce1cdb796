import { describe, expect, it } from 'vitest';
import { apiRule, deploy, extAuth, HOST, issuer, jwt, otherIssuer } from '../../../test/fixtures.js';
import { authentication, headers, plain, policy, scoped, send } from '../../../test/hand-written.js';

describe('a sidecar', () => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const forged = (claims, header = { alg: 'RS256' }) =>
    `${part(header)}.${part({ iss: issuer.authentication.issuer, ...claims })}.AAAA`;
  it.each([
    [
      `${part({ alg: 'none' })}.${part({})}.`,
      'Jwt is not in the form of Header.Payload.Signature with two dots and 3 sections',
    ],
    ['a.b.c', 'Jwt header is an invalid Base64url encoded'],
    ['aaaa.b.c', 'Jwt header is an invalid JSON'],
    [forged({}, {}), 'Jwt header [alg] field is required and must be a string'],
    [forged({}, { alg: 'none' }), 'Jwt header [alg] is not supported'],
    [forged({}, { alg: 'RS256', kid: 1 }), 'Jwt header [kid] field is not a string'],
    [`${part({ alg: 'RS256' })}.aaaa.c`, 'Jwt payload is an invalid JSON'],
    [forged({ sub: 1 }), 'Jwt payload [sub] field is not a string'],
    [forged({ exp: '1' }), 'Jwt payload [exp] field is not an integer'],
    [forged({ nbf: -1 }), 'Jwt payload [nbf] field is not a positive 64 bit integer'],
    [forged({ aud: [1] }), 'Jwt payload [aud] field is not a string or string list'],
    [forged({ iss: `${issuer.authentication.issuer}/` }), 'Jwt issuer is not configured'],
    [forged({}, { alg: 'HS256' }), "Jwks doesn't have key to match kid or alg from Jwt"],
    [forged({ exp: 0 }), 'Jwt verification fails'],
  ])('refuses a token (%#)', async (token, body) => {
    const response = await send([...plain, authentication({})], {
      headers: { authorization: `Bearer ${token}` },
    });
    expect(response).toMatchObject({ status: 401, decidedBy: 'sidecar-jwt', body });
    expect(response.reason).not.toContain(token);
  });

  it('follows a hand-written RequestAuthentication', async () => {
    const inline = authentication({
      jwksUri: undefined,
      jwks: JSON.stringify(Object.values(issuer.jwks)[0]),
      outputClaimToHeaders: [{ header: 'x-level', claim: 'level' }],
    });
    expect((await send([...plain, inline], { headers }, { jwks: {} })).received.headers).toEqual({
      'x-level': '3',
    });
    expect(await send([...plain, authentication({ audiences: ['shop'] })], { headers })).toMatchObject({
      status: 403,
      body: 'Audiences in Jwt are not allowed',
    });
    expect((await send([...plain, authentication({})], { headers }, { jwks: {} })).reason).toContain(
      'unreachable',
    );
  });

  const when = (key, values, more = {}) => ({ rules: [{ when: [{ key, values, ...more }] }] });
  const to = (operation) => ({ rules: [{ to: [{ operation }] }] });
  const from = (source) => ({ rules: [{ from: [{ source }] }] });
  it.each([
    [403, {}],
    [200, { rules: [{}] }],
    [200, { action: 'AUDIT' }],
    [403, { action: 'DENY', ...to({ notPaths: ['/public*'] }) }],
    [200, { selector: { matchLabels: { app: 'cart' } } }],
    [200, to({ hosts: ['*.EXAMPLE.com'], ports: ['8080'], paths: ['/{*}'] })],
    [403, to({ paths: ['/a/{**}'] })],
    [200, from({ namespaces: ['istio-*'], requestPrincipals: ['*'] })],
    [200, from({ requestPrincipals: ['*/user'] })],
    [403, from({ requestPrincipals: [`${issuer.authentication.issuer}/other*`] })],
    [403, from({ notRequestPrincipals: ['https*'] })],
    [200, when('request.auth.claims[realm][roles]', ['admin'])],
    [403, when('request.auth.claims[level]', ['3'])],
    [403, when('request.auth.claims[scope]', [], { notValues: ['re*'] })],
    // The token is gone by the time that policies see the request.
    [403, when('request.headers[Authorization]', ['Bearer *'])],
    // An unknown part does not matter where a known one decides.
    [
      403,
      {
        rules: [
          { ...from({ ipBlocks: ['10.0.0.0/8'] }).rules[0], to: [{ operation: { methods: ['PUT'] } }] },
        ],
      },
    ],
    [200, { rules: [from({ ipBlocks: ['10.0.0.0/8'] }).rules[0], {}] }],
  ])('answers %i under a hand-written policy (%#)', async (status, spec) => {
    expect((await send([...plain, authentication({}), policy(spec)], { headers })).status).toBe(status);
  });

  it('obeys the root namespace, and passes over a dry run', async () => {
    expect((await send([...plain, policy({}, { namespace: 'istio-system' })])).status).toBe(403);
    expect((await send([...plain, policy({}, { annotations: { 'istio.io/dry-run': 'true' } })])).status).toBe(
      200,
    );
  });

  it('asks an authorizer before it looks at the token, and denies with two of them', async () => {
    const request = { headers: { authorization: 'Bearer junk' } };
    const objects = deploy(apiRule('v2', [extAuth('/a'), jwt('/b')]));
    const stages = await Promise.all(
      [false, true].map(
        async (answer) =>
          (await send(objects, request, { authorizeExternally: async () => answer })).decidedBy,
      ),
    );
    expect(stages).toEqual(['ext-authz', 'sidecar-jwt']);
    expect(
      await send(deploy(apiRule('v2', [extAuth('/a', 'GET', { authorizers: ['a', 'b'] })]))),
    ).toMatchObject({ status: 403, decidedBy: 'sidecar-rbac' });
  });
});

it.each([
  ['needs a token, and there is none in the header authorization after "Bearer "', {}],
  [
    'The token is valid but has no `sub`; AuthorizationPolicy demo/shop- needs one.',
    { headers: await issuer.bearer({ sub: undefined }) },
  ],
  ['from the issuer "https://other.example.com"', { headers: await otherIssuer.bearer() }],
  ['needs "read" in its claim "scope"', { headers: await issuer.bearer({ scope: 'write' }) }],
  ['Istio does not split this claim at spaces', { headers: await issuer.bearer({ scp: 'read write' }) }],
  ['has a port', { headers, host: `${HOST}:443` }],
  ['only methods that match "^(GET)$"', { method: 'HEAD' }],
  ['none covers GET "/a" on "shop"', { host: 'shop', sourcePrincipal: 'cluster.local/ns/demo/sa/a' }],
])('explains: %s', async (reason, request) => {
  expect((await send(scoped, request)).reason).toContain(reason);
});

import { validateApiRule } from '@pureplane/apirule-convert';
import fc from 'fast-check';
import { apiRule, HOST, issuer, NOW, otherIssuer } from './fixtures.js';

// Few values of each kind, so that rules overlap and requests meet them.
const METHODS = ['GET', 'POST', 'OPTIONS'];
const methods = fc.subarray(METHODS, { minLength: 1 });
const service = fc.constantFrom({}, {}, { service: { name: 'cart', port: 8080 } });
const pick = (...values) => fc.noBias(fc.constantFrom(...values));

const template = fc.oneof(
  { weight: 1, arbitrary: pick('/*', '/', '/{**}') },
  {
    weight: 3,
    arbitrary: fc
      .array(pick('a', 'a', 'b', 'a.b', '{*}', '{**}', ''), { minLength: 1, maxLength: 3 })
      .map((parts) => `/${parts.join('/')}`),
  },
);
const regex = pick(
  '/.*',
  '/',
  '/a',
  '/b',
  '/a/b',
  '/a/.*',
  '/a.*',
  '/a/b/.*',
  '/(a|b)',
  '/a(/.*)?',
  '/a|/b/b',
  '/.*\\.b',
);

const istioJwt = fc.record(
  {
    authentications: pick(
      [issuer.authentication],
      [otherIssuer.authentication],
      [issuer.authentication, otherIssuer.authentication],
    ),
    authorizations: fc.array(
      fc.record({ requiredScopes: pick(['read'], ['read', 'write']), audiences: pick(['shop']) }),
      { minLength: 1, maxLength: 2 },
    ),
  },
  { requiredKeys: ['authentications'], noNullPrototype: true },
);
const openOrJwt = [fc.constant({ noAuth: true }), istioJwt.map((jwt) => ({ jwt }))];
const extAuth = fc
  .option(istioJwt, { nil: undefined, freq: 2 })
  .map((restrictions) => ({ extAuth: { authorizers: ['proxy'], restrictions } }));

const oryJwt = fc
  .tuple(pick(issuer, otherIssuer), pick([], ['read'], ['read', 'write']), pick([], ['shop']))
  .map(([{ authentication }, scopes, audiences]) => ({
    handler: 'jwt',
    config: {
      trusted_issuers: [authentication.issuer],
      jwks_urls: [authentication.jwksUri],
      required_scope: scopes,
      target_audience: audiences,
    },
  }));
const bare = pick('allow', 'no_auth', 'noop').map((handler) => ({ handler }));
const strategies = (jwt) => fc.oneof(bare, jwt).map((one) => ({ accessStrategies: [one] }));

function apiRules(version, path, access, jwtHandler?) {
  const rule = fc
    .tuple(path, methods, access, service)
    .map(([path, methods, access, service]) => ({ path, methods, ...access, ...service }));
  return fc
    .noBias(fc.array(rule, { minLength: 1, maxLength: 4 }))
    .map((rules) => apiRule(version, rules))
    .filter((made) => validateApiRule(made, { jwtHandler }).ok);
}

export const v2 = apiRules('v2', template, fc.oneof(...openOrJwt, ...openOrJwt, extAuth));
export const v1beta2 = apiRules('v1beta2', regex, fc.oneof(...openOrJwt));
export const ory = apiRules('v1beta1', regex, strategies(oryJwt), 'ory');
export const classic = apiRules(
  'v1beta1',
  regex,
  strategies(istioJwt.map((config) => ({ handler: 'jwt', config }))),
  'istio',
);

/** A valid APIRule for any translator, with the options that select it. */
export const anyApiRule = fc.oneof(
  fc.oneof(v2, v2, v1beta2, ory).map((subject) => ({ subject, jwtHandler: 'ory' })),
  fc.oneof(v2, classic).map((subject) => ({ subject, jwtHandler: 'istio' })),
);

/** Every path of up to three segments from those that the rules use, and one that they do not. */
export const PATHS = [1, 2, 3].flatMap((length) =>
  Array.from({ length }).reduce(
    (paths) => paths.flatMap((path) => ['a', 'b', 'a.b', 'z', ''].map((part) => `${path}/${part}`)),
    [''],
  ),
);

const CLAIMS = [
  { scope: 'read write', aud: 'shop' },
  { scope: 'read', aud: ['shop'] },
  { scope: 'read write' },
  {},
  { scp: ['read', 'write'], aud: 'shop' },
  { scp: 'read write', aud: 'shop' },
  { scp: ['other'], scope: 'read write', aud: 'shop' },
  { scope: '*', aud: 'shop' },
  { scope: 'read write', aud: 'shop', sub: undefined },
  { scope: 'read write', aud: 'shop', exp: NOW - 30 },
  { scope: 'read write', aud: 'shop', exp: NOW - 3600 },
  { scope: 'read write', aud: 'shop', iss: 'https://third.example.com' },
];

/** Signed tokens. The first four of each issuer are plain. */
export const TOKENS = await Promise.all(
  [issuer, otherIssuer].flatMap((signer) =>
    CLAIMS.map(async (claims, index) => ({
      signer,
      claims,
      isPlain: index < 4,
      text: await signer.sign(claims),
    })),
  ),
);

/** A request of any shape that a mesh tells apart. */
export const anyRequest = fc
  .record({
    method: pick(...METHODS, 'DELETE'),
    host: pick(HOST, HOST, HOST, HOST, `${HOST}:443`, HOST.toUpperCase()),
    path: fc.oneof(
      pick(...PATHS.slice(0, 30)),
      pick(...PATHS),
      pick('/a%2Fb', '/a/x|y', '/a/%zz', '/b/../a', '/%61', '/axb', '/a/%0A'),
    ),
    token: pick(undefined, undefined, undefined, 'junk', ...TOKENS.map(({ text }) => text)),
    place: pick('Bearer ', 'Bearer ', 'Bearer ', 'bearer ', 'query', 'both'),
    extra: pick(
      {},
      {},
      { 'x-approve': 'yes' },
      { origin: 'https://app.example', 'access-control-request-method': 'GET' },
    ),
    caller: pick(
      {},
      {},
      {},
      {},
      { host: 'shop.demo.svc.cluster.local:8080', sourcePrincipal: 'cluster.local/ns/web/sa/default' },
    ),
  })
  .map(({ token, place, extra, caller, ...request }) => ({
    ...request,
    ...caller,
    path:
      request.path +
      (token && place === 'query' ? `?access_token=${token}` : place === 'both' ? '?access_token=junk' : ''),
    headers: {
      ...extra,
      ...(token && place !== 'query' && { authorization: (place === 'both' ? 'Bearer ' : place) + token }),
    },
  }));

/** The first rule that matches, by a reading that shares no code with the translator. */
export function firstMatch({ apiVersion, spec }, method, path) {
  const regexOf = (written) =>
    apiVersion.endsWith('/v2')
      ? written
          .replace(/^\/\*$/, '/{**}')
          .replaceAll('.', '\\.')
          .replaceAll('{**}', '.*')
          .replaceAll('{*}', '[^/]+')
      : written;
  return spec.rules.find(
    (rule) => rule.methods.includes(method) && new RegExp(`^(?:${regexOf(rule.path)})$`).test(path),
  );
}

/** Whether a rule asks for anything. */
export function isProtected(rule) {
  return Boolean(rule.jwt || rule.extAuth || rule.accessStrategies?.[0].handler === 'jwt');
}

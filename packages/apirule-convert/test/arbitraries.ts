import fc from 'fast-check';
import { SPEC_V1BETA1 } from '../src/schema/v1beta1.js';
import { SPEC_V1BETA2 } from '../src/schema/v1beta2.js';
import { JWT, SPEC_V2 } from '../src/schema/v2.js';
import { arbitraryOf, textMap } from './field-arbitrary.js';

const maybe = (model, requiredKeys = []) => fc.record(model, { requiredKeys, noNullPrototype: true });
const some = (item, minLength = 0, maxLength = 2) => fc.array(item, { minLength, maxLength });
const word = fc.constantFrom('a', 'read', 'x-y', '<&>', '例', '{{ .Subject }}');
export const methods = some(fc.constantFrom('GET', 'POST', 'OPTIONS'), 1);
const jwt = arbitraryOf(JWT);
const seconds = fc.constantFrom(1, 90, 86_400, 2 ** 40);
const legacyPath = fc.constantFrom('/a', '/a', '/b', '/a.b', '/*', '/a/{**}', '/.*');
const legacyHost = fc.constantFrom('shop', 'shop.example.com', 'Shop_1.example.com');
const legacyGateway = fc.constantFrom(
  'ns/gw',
  'gw',
  'gw.ns',
  'gw.ns.svc.cluster.local',
  'gw.example.com',
  'a_b/c',
);
const handler = (name, config) => maybe({ handler: fc.constantFrom(...name), config }, ['handler', 'config']);
const strategy = fc.oneof(
  { weight: 3, arbitrary: fc.constant({ handler: 'no_auth' }) },
  { weight: 3, arbitrary: handler(['jwt'], jwt) },
  {
    weight: 2,
    arbitrary: handler(
      ['jwt'],
      maybe(
        {
          trusted_issuers: some(word, 1, 1),
          JWKS_URLS: some(word, 1, 1),
          required_scope: some(word),
          extra: fc.constant(null),
        },
        ['trusted_issuers'],
      ),
    ),
  },
  {
    weight: 1,
    arbitrary: handler(['jwt', 'allow', 'no_auth', 'ext-auth'], fc.constantFrom({}, { authentications: 5 })),
  },
);
const mutator = fc.oneof(
  handler(['header'], maybe({ headers: textMap })),
  handler(['cookie'], maybe({ cookies: textMap })),
  fc.constant({ handler: 'id_token' }),
);

const shared = { methods, namespace: fc.constant('other'), prefix: fc.constantFrom('', 'Bearer ') };
const legacy = { ...shared, gateway: legacyGateway, path: legacyPath };
const specV2 = arbitraryOf(SPEC_V2, {
  ...shared,
  hosts: some(fc.constantFrom('a', 'shop.example.com', '*.example.com'), 1, 1),
  gateway: fc.constant('ns/gw'),
  externalGateway: fc.constant('edge/public'),
  maxAge: seconds,
  path: fc.constantFrom('/', '/a', '/a.b', '/*', '/a/{*}', '/{**}'),
});

/** For each version, specs that its schema accepts, leaning towards what other versions cannot show. */
export const validSpecs = {
  v1beta1: arbitraryOf(SPEC_V1BETA1, {
    ...legacy,
    host: legacyHost,
    maxAge: fc.constantFrom('300s', '1.5s', '500ms', '-5s', '1d', '0'),
    accessStrategies: fc.oneof(
      { weight: 5, arbitrary: some(strategy, 1, 1) },
      { weight: 1, arbitrary: some(strategy, 2) },
    ),
    mutators: some(mutator),
  }),
  v1beta2: arbitraryOf(SPEC_V1BETA2, { ...legacy, hosts: some(legacyHost, 1, 1), maxAge: seconds }),
  v2alpha1: specV2,
  v2: specV2,
};

/** Path templates over a tiny alphabet, so that they often overlap. */
export const pathTemplate = fc
  .tuple(
    some(fc.constantFrom('a', 'b', '', '{*}'), 0, 2),
    fc.option(some(fc.constantFrom('a', 'b', ''), 0, 1), { freq: 2 }),
  )
  .map(([head, tail]) => `/${[...head, ...(tail ? ['{**}', ...tail] : [])].join('/')}`);

/** Whether a template matches a request path, by way of a regular expression. */
export function matchesTemplate(template, path) {
  const source = template.replace(
    /\{\*\*?\}|[.+$()]/g,
    (token) => ({ '{*}': '[^/]+', '{**}': '.*' })[token] ?? `\\${token}`,
  );
  return new RegExp(`^${source}$`).test(path);
}

/** Every path of one to `depth` segments from `segments`. */
export function allPaths(segments, depth) {
  const shorter = depth > 1 ? allPaths(segments, depth - 1) : [];
  return [
    ...segments.map((segment) => `/${segment}`),
    ...shorter.flatMap((path) => segments.map((segment) => `/${segment}${path}`)),
  ];
}

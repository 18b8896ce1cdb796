import { keySetOf } from '../../../jwt-istio-translate/test/recorded-tokens.js';
import type { Vocabulary, Word } from './fill.js';
import { CALLERS, INGRESS, ISSUER, METHODS, PARTNER, PATHS, ROLES } from './names.js';

const API_GATEWAY = { group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'api' };

const ATTACHMENT: Vocabulary = {
  selector: { chance: 0.6 },
  matchLabels: {
    chance: 0.97,
    values: [
      { app: 'shop' },
      { app: 'shop' },
      { app: 'admin' },
      { app: 'cart' },
      { version: 'v1' },
      { 'gateway.networking.k8s.io/gateway-name': 'api' },
      { tier: 'edge' },
    ],
  },
  targetRef: { chance: 0.1, values: [API_GATEWAY, { ...API_GATEWAY, name: 'none' }] },
  targetRefs: {
    chance: 0.2,
    values: [
      API_GATEWAY,
      { group: '', kind: 'Service', name: 'shop' },
      { ...API_GATEWAY, kind: 'GatewayClass', name: 'istio' },
    ],
  },
  // Istio's CRDs refuse a namespace here.
  namespace: { chance: 0 },
};
const ONE_ATTACHMENT: Word = { exclusive: [['selector', 'targetRef', 'targetRefs']] };

/** A field of a policy and its negation. */
function both(name: string, chance: number, values: string[]): Vocabulary {
  const negated = `not${name.charAt(0).toUpperCase()}${name.slice(1)}`;
  return { [name]: { chance, values }, [negated]: { chance: chance / 2.5, values } };
}

const ADDRESSES = [
  '127.9.0.0/16',
  '127.9.0.7',
  '127.8.0.0/24',
  '127.0.0.0/8',
  '127.9.0.8/31',
  '10.0.0.0/8',
  '::/0',
];
const PRINCIPALS = [
  INGRESS,
  ...CALLERS.map((caller) => `cluster.local/${caller}`),
  '*',
  'cluster.local/ns/demo/*',
  '*/sa/router',
  'corp.example/ns/demo/sa/router',
  'old.example/ns/demo/sa/router',
  'cluster.local/ns/demo/sa/api-istio',
  '*/ns/demo/sa/router',
  'cluster.local/*',
];
const NAMESPACES = ['istio-system', 'demo', 'other', '*', 'team-*', '*-dev', 'team-*-dev', 'edge'];
const SUBJECTS = [
  '*',
  `${ISSUER}/*`,
  `${ISSUER}/alice`,
  `${PARTNER}/*`,
  '*/alice',
  `${ISSUER}/team/bob`,
  'https://id*',
  '*ice',
  `${ISSUER}/al*`,
];

const CONDITIONS: Record<string, string[]> = {
  'request.auth.claims[role]': [...ROLES, 'adm*', '*', '*min'],
  'request.headers[x-role]': [...ROLES, '*', 'adm*', 'admin,guest', '*guest'],
  'request.auth.claims[scope]': ['read', 'write', 'read write', 're*'],
  'request.auth.audiences': ['shop', 'billing', '*', 'sh*'],
  'request.auth.claims[org][teams]': ['blue', '*', 'red'],
  'request.auth.principal': SUBJECTS,
  'request.auth.claims[iss]': [ISSUER, PARTNER],
  'request.auth.claims[scp]': ['read', 'write'],
  'request.auth.claims[verified]': ['true', '*'],
  'request.auth.presenter': ['web', '*'],
  'request.headers[x-claim]': [...ROLES, 'true', '*'],
  'request.headers[Authorization]': ['*', 'Bearer *'],
  'request.headers[x-forwarded-proto]': ['https', 'http'],
  'request.headers[:authority]': ['shop.example.com', 'shop*'],
  'source.ip': ADDRESSES,
  'remote.ip': ADDRESSES,
  'source.namespace': NAMESPACES,
  'source.principal': PRINCIPALS,
  'source.serviceAccount': ['demo/router', 'router'],
  'destination.port': ['8080', '80', '443', '9000'],
  'connection.sni': ['shop.example.com', '*.example.com', '*'],
};

/** Words for an AuthorizationPolicy. */
export const POLICY_WORDS: Vocabulary = {
  ...ATTACHMENT,
  AuthorizationPolicy: ONE_ATTACHMENT,
  action: { chance: 0.7, values: ['DENY', 'ALLOW', 'DENY', 'ALLOW', 'AUDIT'] },
  provider: { chance: 0 },
  rules: { chance: 0.96, most: 3 },
  from: { chance: 0.5 },
  source: {
    chance: 1,
    values: [
      'principals',
      'requestPrincipals',
      'namespaces',
      'notRequestPrincipals',
      'ipBlocks',
      'remoteIpBlocks',
      'serviceAccounts',
      'notPrincipals',
      'trustDomains',
      'notServiceAccounts',
    ].map((field) => ({ [field]: null })),
  },
  ...both('principals', 0.06, PRINCIPALS),
  ...both('requestPrincipals', 0.08, SUBJECTS),
  ...both('namespaces', 0.08, NAMESPACES),
  ...both('serviceAccounts', 0.01, [
    'demo/router',
    'router',
    'istio-system/istio-ingressgateway-service-account',
    'default',
  ]),
  ...both('trustDomains', 0.06, [
    'cluster.local',
    'corp.example',
    '*',
    'cluster.*',
    '*.example',
    'old.example',
  ]),
  ...both('ipBlocks', 0.07, ADDRESSES),
  ...both('remoteIpBlocks', 0.07, ADDRESSES),
  to: { chance: 0.6 },
  operation: {
    chance: 1,
    values: ['paths', 'methods', 'paths', 'notPaths', 'hosts', 'ports'].map((field) => ({ [field]: null })),
  },
  ...both('paths', 0.2, [
    '/admin*',
    '/orders/{*}',
    '/*',
    '/public/{**}',
    ...PATHS,
    '*.css',
    '*',
    '/{**}',
    '/{*}/users',
    '/orders/{**}/items',
    '/{*}',
    '/a%7Cb',
    '/ADMIN',
  ]),
  ...both('methods', 0.2, [...METHODS, '*', 'P*', 'get']),
  ...both('hosts', 0.1, [
    'shop.example.com',
    '*.example.com',
    'admin.example.com',
    'shop.example.com:*',
    'SHOP*',
    '*.svc.cluster.local',
    '*.api.test',
    '*',
  ]),
  ...both('ports', 0.08, ['8080', '80', '443', '9000']),
  when: {
    chance: 0.3,
    values: ['values', 'notValues'].flatMap((field) =>
      Object.entries(CONDITIONS).flatMap(([key, values]) =>
        values.map((value) => ({ key, [field]: [value] })),
      ),
    ),
  },
  values: { chance: 0 },
  notValues: { chance: 0 },
};

/** Words for a RequestAuthentication. */
export const AUTHENTICATION_WORDS: Vocabulary = {
  ...ATTACHMENT,
  RequestAuthentication: ONE_ATTACHMENT,
  jwtRules: {
    chance: 0.98,
    exclusive: [['jwks', 'jwksUri', 'jwks_uri']],
    values: [
      ...[1, 2].map(() => ({ issuer: ISSUER, jwksUri: `${ISSUER}/keys` })),
      { issuer: PARTNER, jwksUri: `${PARTNER}keys` },
      { jwksUri: `${ISSUER}/keys` },
      { issuer: ISSUER, jwks: JSON.stringify(keySetOf(['ec-1'])) },
      { issuer: ISSUER, jwks_uri: `${PARTNER}keys` },
      { issuer: PARTNER, jwksUri: `${PARTNER}unreachable` },
    ],
  },
  issuer: { chance: 0 },
  audiences: { chance: 0.2, values: ['shop', 'billing', 'https://shop/'] },
  fromHeaders: {
    chance: 0.2,
    values: [
      { name: 'x-token', prefix: 'Key ' },
      { name: 'Authorization', prefix: 'Bearer ' },
      { name: 'x-token' },
      { name: 'authorization' },
    ],
  },
  prefix: { chance: 0 },
  fromParams: { chance: 0.12, values: ['jwt', 'access_token'] },
  fromCookies: { chance: 0.1, values: ['session'] },
  forwardOriginalToken: { chance: 0.5 },
  outputPayloadToHeader: { chance: 0.1, values: ['x-payload'] },
  outputClaimToHeaders: {
    chance: 0.25,
    values: [
      { header: 'x-role', claim: 'role' },
      ...['role', 'verified', 'org.id', 'scope', 'level', 'org.teams', 'aud'].map((claim) => ({
        header: 'x-claim',
        claim,
      })),
    ],
  },
  spaceDelimitedClaims: { chance: 0.12, values: ['scp', 'role', 'org.teams'] },
  timeout: { chance: 0.05, values: ['3s'] },
};

/** Words for a PeerAuthentication. */
export const PEER_WORDS: Vocabulary = {
  ...ATTACHMENT,
  selector: { chance: 0.4 },
  mtls: { chance: 0.9 },
  mode: { chance: 0.95, values: ['STRICT', 'DISABLE', 'PERMISSIVE', 'UNSET'] },
  portLevelMtls: { chance: 0.3, keys: ['8080', '80', '9000'] },
};

const EXPORTS: Word = { chance: 0.06, most: 1, values: ['*', '.', 'istio-system'] };

/** Words for the mesh's settings. */
export const SETTINGS_WORDS: Vocabulary = {
  trustDomain: { chance: 0.35, values: ['corp.example', 'cluster.local'] },
  trustDomainAliases: { chance: 0.25, values: ['old.example', 'cluster.local'] },
  rootNamespace: { chance: 0.1, values: ['other', 'istio-system'] },
  enableAutoMtls: { chance: 0.12, values: [false, true] },
  pathNormalization: { chance: 0.5 },
  normalization: {
    chance: 1,
    values: ['MERGE_SLASHES', 'DECODE_AND_MERGE_SLASHES', 'NONE', 'BASE', 'DEFAULT'],
  },
  extensionProviders: { chance: 0 },
  defaultConfig: {
    chance: 0.35,
    values: [1, 2, 0].map((numTrustedProxies) => ({ gatewayTopology: { numTrustedProxies } })),
  },
  defaultServiceExportTo: EXPORTS,
  defaultVirtualServiceExportTo: EXPORTS,
  defaultDestinationRuleExportTo: EXPORTS,
  outboundTrafficPolicy: { values: [{ mode: 'REGISTRY_ONLY' }] },
  connectTimeout: { values: ['5s'] },
  defaultHttpRetryPolicy: { values: [{ attempts: 1 }] },
  meshMTLS: { values: [{ minProtocolVersion: 'TLSV1_3' }] },
  enableTracing: { values: [false] },
};

// Meshes and requests draw on the same few names, so that they meet.

export const ISSUER = 'https://id.example.com';
export const PARTNER = 'https://partner.example.org/';

/** The keys that each URI serves. */
export const JWKS = { [`${ISSUER}/keys`]: ['rsa-1', 'ec-1'], [`${PARTNER}keys`]: ['rsa-2'] };

export const PATHS = [
  '/',
  '/admin',
  '/orders',
  '/orders/1',
  '/admin/users',
  '/public/a.css',
  '/orders/',
  '/public',
];
export const METHODS = ['GET', 'POST', 'DELETE', 'OPTIONS', 'HEAD'];
export const ORIGINS = [
  'https://a.example',
  'https://b.example',
  'http://a.example:8080',
  'https://x.a.example',
];
export const ROLES = ['admin', 'guest', 'Admin', 'admin-2'];
export const INGRESS = 'cluster.local/ns/istio-system/sa/istio-ingressgateway-service-account';

/** Callers in the cluster, without their trust domain. */
export const CALLERS = [
  'ns/demo/sa/router',
  'ns/other/sa/router',
  'ns/team-a-dev/sa/default',
  'ns/demo/sa/default',
];

/** Regular expressions for paths. */
export const PATH_REGEXES = [
  '/orders/[0-9]+',
  '/.*',
  '/admin(/.*)?',
  '(?i)/admin.*',
  '^/public/[^/]+$',
  '.*\\.css',
  '/orders|/admin',
  '/a%7Cb',
];

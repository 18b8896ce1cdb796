import type { Vocabulary } from './fill.js';
import { METHODS, ORIGINS, PATH_REGEXES, ROLES } from './names.js';

const filter = (type: string, member: string) => ({ type, [member]: null });
const MODIFIERS = [
  filter('RequestHeaderModifier', 'requestHeaderModifier'),
  filter('ResponseHeaderModifier', 'responseHeaderModifier'),
];
const TERMINATE = { certificateRefs: [{ name: 'certs' }] };

/** Words for Gateway API. */
export const GATEWAY_API_WORDS: Vocabulary = {
  gatewayClassName: { chance: 1, values: ['istio'] },
  addresses: { chance: 0 },
  infrastructure: { chance: 0.15, values: [{ labels: { tier: 'edge' } }] },
  listeners: {
    chance: 1,
    most: 3,
    values: [
      { name: 'https', port: 443, protocol: 'HTTPS', hostname: '*.api.test', tls: TERMINATE },
      { name: 'http', port: 80, protocol: 'HTTP', hostname: '*.api.test' },
      {
        name: 'shop',
        port: 443,
        protocol: 'HTTPS',
        hostname: 'shop.api.test',
        tls: { mode: 'Terminate', ...TERMINATE },
      },
      { name: 'plain', port: 80, protocol: 'HTTP', hostname: 'shop.api.test' },
      {
        name: 'mutual',
        port: 443,
        protocol: 'HTTPS',
        hostname: 'admin.api.test',
        tls: { ...TERMINATE, options: { 'gateway.istio.io/tls-terminate-mode': 'MUTUAL' } },
      },
    ],
  },
  'listeners.tls': { chance: 0 },
  allowedRoutes: { chance: 0.8 },
  kinds: {
    chance: 0.15,
    values: [
      { kind: 'HTTPRoute' },
      { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute' },
      { kind: 'GRPCRoute' },
    ],
  },
  'kinds.group': { chance: 0 },
  namespaces: {
    chance: 0.95,
    values: [
      ...[{ from: 'All' }, { from: 'All' }, { from: 'Same' }],
      { from: 'Selector', selector: { matchLabels: { 'kubernetes.io/metadata.name': 'demo' } } },
      ...['In', 'NotIn'].map((operator) => ({
        from: 'Selector',
        selector: { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator, values: ['other'] }] },
      })),
      ...['Exists', 'DoesNotExist'].map((operator) => ({
        from: 'Selector',
        selector: { matchExpressions: [{ key: 'istio-injection', operator }] },
      })),
    ],
  },
  'namespaces.selector': { chance: 0 },
  parentRefs: {
    chance: 1,
    most: 1,
    values: [
      { name: 'api', namespace: 'demo' },
      { name: 'api', namespace: 'demo' },
      { name: 'api' },
      { group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'api', namespace: 'demo' },
    ],
  },
  'parentRefs.namespace': { chance: 0 },
  group: { chance: 0 },
  kind: { chance: 0 },
  sectionName: { chance: 0.15, values: ['https', 'http', 'shop'] },
  'parentRefs.port': { chance: 0.1, values: [443, 80] },
  hostnames: { chance: 0.7, values: ['shop.api.test', '*.api.test', 'admin.api.test', '*.test'] },
  rules: { chance: 1, most: 4 },
  timeouts: { chance: 0.05, values: [{ request: '60s' }] },
  matches: { chance: 0.7 },
  'matches.path': {
    chance: 0.8,
    values: [
      ...['/admin', '/orders/', '/', '/orders', '/public'].map((value) => ({ type: 'PathPrefix', value })),
      ...['/admin', '/orders/1', '/'].map((value) => ({ type: 'Exact', value })),
      ...PATH_REGEXES.slice(0, 3).map((value) => ({ type: 'RegularExpression', value })),
    ],
  },
  method: { chance: 0.2, values: METHODS },
  headers: {
    chance: 0.15,
    most: 1,
    values: [
      { name: 'x-role', value: 'admin' },
      { type: 'Exact', name: 'X-Role', value: 'guest' },
      { type: 'RegularExpression', name: 'x-role', value: 'a.*' },
    ],
  },
  queryParams: {
    chance: 0.1,
    most: 1,
    values: [
      { name: 'v', value: '2' },
      { type: 'RegularExpression', name: 'v', value: '[0-9]+' },
    ],
  },
  'rules.filters': {
    chance: 0.45,
    values: [
      filter('URLRewrite', 'urlRewrite'),
      ...MODIFIERS,
      filter('RequestRedirect', 'requestRedirect'),
      filter('CORS', 'cors'),
    ],
  },
  'backendRefs.filters': { chance: 0.12, values: MODIFIERS },
  ...Object.fromEntries(
    ['requestHeaderModifier', 'responseHeaderModifier', 'urlRewrite', 'requestRedirect', 'cors'].map(
      (member) => [member, { chance: 0 }],
    ),
  ),
  'requestHeaderModifier.set': {
    chance: 0.6,
    most: 1,
    values: [
      { name: 'x-role', value: 'admin' },
      { name: 'X-Role', value: 'guest' },
      { name: 'Host', value: 'admin.example.com' },
    ],
  },
  'requestHeaderModifier.add': {
    chance: 0.4,
    most: 1,
    values: ROLES.map((value) => ({ name: 'x-role', value })),
  },
  'responseHeaderModifier.set': { chance: 0.6, most: 1, values: [{ name: 'x-out', value: 'one' }] },
  'responseHeaderModifier.add': { chance: 0.5, most: 1, values: [{ name: 'x-out', value: 'three' }] },
  remove: { chance: 0.3, values: ['x-role', 'x-out', 'authorization'] },
  scheme: { chance: 0.4, values: ['https', 'http'] },
  hostname: { chance: 0.4, values: ['admin.example.com', 'www.example.org'] },
  path: {
    chance: 0.7,
    values: [
      { type: 'ReplaceFullPath', replaceFullPath: '/admin' },
      ...['/', '/admin', '/public/', ''].map((replacePrefixMatch) => ({
        type: 'ReplacePrefixMatch',
        replacePrefixMatch,
      })),
    ],
    exclusive: [['replaceFullPath', 'replacePrefixMatch']],
  },
  'requestRedirect.port': { chance: 0.3, values: [8443, 443, 80] },
  statusCode: { chance: 0.5, values: [301, 302, 307, 308, 303] },
  allowOrigins: { chance: 0.95, values: [...ORIGINS, 'https://*.example', '*'] },
  allowMethods: { chance: 0.6, values: [...METHODS, '*'] },
  allowHeaders: { chance: 0.4, values: ['x-role', '*'] },
  exposeHeaders: { chance: 0.3, values: ['x-out'] },
  allowCredentials: { chance: 0.4 },
  maxAge: { chance: 0.4, values: [300] },
  backendRefs: {
    chance: 0.95,
    values: [
      ...[
        { name: 'shop', port: 80 },
        { name: 'shop', namespace: 'demo', port: 80 },
        { name: 'admin', port: 80 },
      ],
      ...[
        { group: '', kind: 'Service', name: 'cart', namespace: 'other', port: 80 },
        { name: 'shop', port: 9000 },
        { name: 'none', port: 80 },
      ],
    ],
  },
  'backendRefs.namespace': { chance: 0 },
  weight: { chance: 0.2, values: [1, 0, 50] },
  from: {
    chance: 1,
    values: ['demo', 'other'].map((namespace) => ({
      group: 'gateway.networking.k8s.io',
      kind: 'HTTPRoute',
      namespace,
    })),
  },
  to: {
    chance: 1,
    values: [
      { group: '', kind: 'Service' },
      { group: '', kind: 'Secret' },
    ],
  },
  'to.name': { chance: 0.3, values: ['cart', 'shop'] },
};

import { validateApiRule } from '../src/index.js';
import { makeApiRule } from '../src/testing/index.js';
import { found } from './helpers.js';

export const object = (apiVersion, kind, namespace, name, rest = {}, labels = {}) => ({
  apiVersion,
  kind,
  metadata: { namespace, name, labels },
  ...rest,
});
export const service = (selector) => object('v1', 'Service', 'demo', 'shop', { spec: { selector } });
export const pod = (name, spec, labels = { app: 'shop', tier: 'web' }) =>
  object('v1', 'Pod', 'demo', name, { spec }, labels);
export const gateway = (hosts = ['*.example.com'], name = 'kyma-gateway') =>
  object('networking.istio.io/v1', 'Gateway', 'kyma-system', name, {
    spec: { servers: [{ hosts, port: { protocol: 'HTTPS' } }] },
  });
export const virtualService = (labels) =>
  object(
    'networking.istio.io/v1',
    'VirtualService',
    'x',
    'other',
    { spec: { hosts: ['shop.example.com'] } },
    labels,
  );
export const toggle = (text) =>
  object('v1', 'ConfigMap', 'kyma-system', 'api-gateway-config', { data: { 'api-gateway-config': text } });
export const mesh = (data) => object('v1', 'ConfigMap', 'istio-system', 'istio', { data });
export const healthy = [
  service({ app: 'shop', tier: 'web' }),
  pod('native', { initContainers: [{ name: 'istio-proxy' }] }),
  pod('unselected', {}, { app: 'shop' }),
  gateway(),
];

export const route = { path: '/a', methods: ['GET'] };
export const issuer = { issuer: 'https://id.test', jwksUri: 'https://id.test/keys' };
export const jwt = { authentications: [issuer] };
export const v2 = (rule, spec) => makeApiRule('v2', { spec: { rules: [{ ...route, ...rule }], ...spec } });
export const open = (spec) => v2({ noAuth: true }, spec);
export const legacy = (accessStrategies, rule, spec) =>
  makeApiRule('v1beta1', { spec: { rules: [{ ...route, accessStrategies, ...rule }], ...spec } });
export const jwtStrategy = (config) => [{ handler: 'jwt', config }];
export const allow = [{ handler: 'allow' }];
export const validate = (apiRule, objects = [], options = {}) =>
  validateApiRule(apiRule, { objects: [...healthy, ...objects], complete: true, ...options });

/** Each failure as `<code> <path>`, followed by upstream's attribute where that is another. */
export function failures(result) {
  const attributes = result.diagnostics
    .filter(({ severity }) => severity === 'error')
    .map(({ upstream }) => upstream.attribute);
  return found(result).map((entry, index) =>
    (attributes[index] === `.${entry.split(' ')[1]}` ? entry : `${entry} as ${attributes[index]}`)
      .replaceAll('spec.rules[0]', 'R')
      .replaceAll('R.accessStrategies[0]', 'S'),
  );
}

import { expect, it } from 'vitest';
import { detectJwtHandler } from '../index.js';

const legacy = (config) => ({
  apiVersion: 'gateway.kyma-project.io/v1beta1',
  kind: 'APIRule',
  metadata: { name: 'shop' },
  spec: { rules: [{ path: '/', methods: ['GET'], accessStrategies: [{ handler: 'jwt', config }] }] },
});
const forIstio = legacy({
  authentications: [{ issuer: 'https://a.example', jwksUri: 'https://a.example/k' }],
});
const forOry = legacy({ jwks_urls: ['https://a.example/k'] });
const toggle = (value) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'api-gateway-config', namespace: 'kyma-system' },
  data: { 'api-gateway-config': `jwtHandler: ${value}` },
});

it('goes by the cluster’s toggle', () => {
  expect(detectJwtHandler(forIstio, [toggle('ory')])).toBe('ory');
  expect(detectJwtHandler(forOry, [toggle('istio')])).toBe('istio');
});

it('goes by the config without a usable toggle', () => {
  expect(detectJwtHandler(forIstio)).toBe('istio');
  expect(detectJwtHandler(forIstio, [toggle('other')])).toBe('istio');
  expect(detectJwtHandler(forOry)).toBe('ory');
  expect(detectJwtHandler(null)).toBe('ory');
});

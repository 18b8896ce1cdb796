import { unwrap } from '@pureplane/core';
import { translateApiRule } from '../src/index.js';
import { createMesh } from '../src/simulate/index.js';
import { basics, HOST, issuer, jwks, now, strategy } from './fixtures.js';

export const translate = (subject, options = {}) =>
  translateApiRule(subject, { objects: basics, ...options });
export const send = (objects, line, more = {}) => {
  const [method, path] = line.split(' ');
  return unwrap(createMesh(objects, { now, jwks })).send({ method, host: HOST, path, ...more });
};
export const istioJwt = strategy('jwt', '/a', 'GET', { authentications: [issuer.authentication] });
export const toggle = (value) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'kyma-system', name: 'api-gateway-config' },
  data: { 'api-gateway-config': `jwtHandler: ${value}` },
});

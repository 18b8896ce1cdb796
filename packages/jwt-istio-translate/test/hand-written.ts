import { unwrap } from '@pureplane/core';
import { createMesh } from '../src/simulate/index.js';
import { apiRule, basics, deploy, HOST, issuer, jwks, jwt, now, otherIssuer } from './fixtures.js';

export const object = (apiVersion, kind, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'own', namespace: 'demo', ...metadata },
  spec,
});
export const policy = (spec, metadata?) =>
  object('security.istio.io/v1', 'AuthorizationPolicy', spec, metadata);
export const authentication = (rule) =>
  object('security.istio.io/v1', 'RequestAuthentication', {
    jwtRules: [{ ...issuer.authentication, ...rule }],
  });
export const toShop = { route: [{ destination: { host: 'shop' } }] };
export const routes = (http, spec = {}, metadata = {}) =>
  object(
    'networking.istio.io/v1',
    'VirtualService',
    { hosts: [HOST], gateways: ['kyma-system/kyma-gateway'], http, ...spec },
    metadata,
  );
export const plain = [...basics, routes([toShop])];
export const send = (objects, request = {}, options = {}) =>
  unwrap(createMesh(objects, { now, jwks, ...options })).send({
    method: 'GET',
    host: HOST,
    path: '/a',
    ...request,
  });
export const headers = await issuer.bearer({ scope: 'read', realm: { roles: ['admin'] }, level: 3 });

export const scoped = deploy(
  apiRule('v2', [
    jwt('/a', 'GET', { authorizations: [{ requiredScopes: ['read'] }] }),
    jwt('/b', 'GET', { authentications: [otherIssuer.authentication] }),
  ]),
);

export const namespace = (labels) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'demo', labels },
});
export const deployment = ({ name = 'shop', labels = {}, annotations = {}, image = 'app:1' } = {}) =>
  object(
    'apps/v1',
    'Deployment',
    {
      template: {
        metadata: { labels: { app: name, ...labels }, annotations },
        spec: { containers: [{ name: 'app', image }] },
      },
    },
    { name },
  );

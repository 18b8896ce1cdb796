import { unwrap } from '@pureplane/core';
import { createMesh } from '../src/simulate/index.js';
import { createTokenIssuer } from '../src/testing/index.js';
import { apiRule, deploy, HOST, issuer, jwks, jwt, now, oryJwt } from './fixtures.js';

export const needing = (requiredScopes, audiences = ['shop']) => ({
  ory: [oryJwt('/a', 'GET', { required_scope: requiredScopes, target_audience: audiences })],
  istio: [jwt('/a', 'GET', { authorizations: [{ requiredScopes, audiences }] })],
});
export const signed = async (claims = {}, header = {}) => ({
  headers: await issuer.bearer({ aud: 'shop', ...claims }, header),
});
export const token = await issuer.sign();
export const authorization = (value) => ({ headers: { authorization: value } });
export const preflight = {
  method: 'OPTIONS',
  headers: { origin: 'https://app.example', 'access-control-request-method': 'GET' },
};
export const inCluster = {
  host: 'shop.demo.svc.cluster.local:8080',
  sourcePrincipal: 'cluster.local/ns/web/sa/default',
};

export async function sendToAll(
  request,
  { ory = [oryJwt('/a')], istio = [jwt('/a')], v2 = istio, ...options } = {},
) {
  const versions = [
    ['v1beta1', ory, '3.10'],
    ['v1beta2', istio, 'v1beta2-era'],
    ['v2', v2, '3.10'],
  ];
  return Promise.all(
    versions.map(([version, rules, emulate]) =>
      unwrap(
        createMesh([...deploy(apiRule(version, rules), { emulate }), ...(options.pods ?? [])], {
          now,
          jwks,
          ...options,
        }),
      ).send({ method: 'GET', host: HOST, path: '/a', ...request }),
    ),
  );
}

export async function signedWith(algorithm) {
  const signer = await createTokenIssuer({ algorithm });
  return [{ headers: await signer.bearer() }, { jwks: signer.jwks }];
}

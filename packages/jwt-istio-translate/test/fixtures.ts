import { makeApiRule } from '@pureplane/apirule-convert/testing';
import { unwrap } from '@pureplane/core';
import { listObjects, translateApiRule } from '../src/index.js';
import { createTokenIssuer, makeGateway, makeService } from '../src/testing/index.js';

export const HOST = 'shop.example.com';
export const now = new Date('2030-01-01T00:00:00Z');
export const NOW = now.getTime() / 1000;
export const issuer = await createTokenIssuer();
export const otherIssuer = await createTokenIssuer({ issuer: 'https://other.example.com', kid: 'other-key' });
export const jwks = { ...issuer.jwks, ...otherIssuer.jwks };
export const basics = [makeService(), makeService({ name: 'cart' }), makeGateway()];

const methodsOf = (methods) => methods.split(' ');

/** Rules of v1beta2 and v2. */
export const open = (path, methods = 'GET', more = {}) => ({
  path,
  methods: methodsOf(methods),
  noAuth: true,
  ...more,
});
export const jwt = (path, methods = 'GET', config = {}, more = {}) => ({
  path,
  methods: methodsOf(methods),
  jwt: { authentications: [issuer.authentication], ...config },
  ...more,
});
export const extAuth = (path, methods = 'GET', config = {}) => ({
  path,
  methods: methodsOf(methods),
  extAuth: { authorizers: ['proxy'], ...config },
});

/** Rules of v1beta1. */
export const strategy = (handler, path, methods = 'GET', config = undefined, more = {}) => ({
  path,
  methods: methodsOf(methods),
  accessStrategies: [{ handler, config }],
  ...more,
});
export const oryJwt = (path, methods = 'GET', config = {}, more = {}) =>
  strategy(
    'jwt',
    path,
    methods,
    {
      trusted_issuers: [issuer.authentication.issuer],
      jwks_urls: [issuer.authentication.jwksUri],
      ...config,
    },
    more,
  );

export const apiRule = (version, rules, { spec = {}, ...options } = {}) =>
  makeApiRule(version, { ...options, spec: { rules, ...spec } });

/** A cluster that serves an APIRule. */
export function deploy(subject, { objects = basics, ...options } = {}) {
  return [...objects, ...listObjects(unwrap(translateApiRule(subject, { objects, ...options })))];
}

export const codesOf = ({ diagnostics }, severity?) =>
  diagnostics.filter((found) => !severity || found.severity === severity).map(({ code }) => code);

import { unwrap } from '@pureplane/core';
import { migrateApiRule } from '../src/index.js';
import { makeApiRule } from '../src/testing/index.js';
import { found } from './helpers.js';

export const [issuer, jwksUri] = ['https://id.test', 'https://id.test/keys'];
export const ory = { trusted_issuers: [issuer], jwks_urls: [jwksUri] };
export const bearer = { issuer, jwksUri, fromHeaders: [{ name: 'Authorization', prefix: 'Bearer ' }] };
export const rule = (path, handler, config, rest = {}) => ({
  path,
  methods: ['GET'],
  accessStrategies: [{ handler, config }],
  ...rest,
});
export const migrate = (rules, options, spec = {}) =>
  migrateApiRule(makeApiRule('v1beta1', { spec: { rules, ...spec } }), options);
export const rulesOf = (...args) => unwrap(migrate(...args)).spec.rules;
export const outline = (...args) =>
  rulesOf(...args).map(({ path, methods, noAuth }) => `${methods} ${path} ${noAuth ? 'open' : 'protected'}`);
export const codes = (result) => found(result).map((entry) => entry.split(' ')[0]);

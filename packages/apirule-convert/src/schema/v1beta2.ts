import {
  AUTHENTICATIONS,
  AUTHORIZATION,
  CORS_POLICY,
  LEGACY_GATEWAY_FIELD,
  LEGACY_HOST_FIELD,
  LEGACY_PATH_FIELD,
  METHODS,
  NO_AUTH,
  SERVICE,
  TIMEOUT,
} from './common-fields.js';
import type { CelRule, Field } from './field.js';

export const ONE_ACCESS_V1BETA2: CelRule<Readonly<Record<string, unknown>>> = {
  rule: 'has(self.jwt) ? !has(self.noAuth) || self.noAuth == false : has(self.noAuth) && self.noAuth == true',
  message: 'either jwt is configured or noAuth must be set to true in a rule',
  hint: 'Give the rule exactly one of jwt and noAuth: true.',
  holds: ({ jwt, noAuth }) => (jwt != null) !== (noAuth === true),
  jsonSchema: {
    oneOf: [{ required: ['jwt'] }, { required: ['noAuth'], properties: { noAuth: { const: true } } }],
  },
};

export const RULE_V1BETA2 = {
  type: 'object',
  required: ['path', 'methods'],
  cel: ONE_ACCESS_V1BETA2,
  properties: {
    path: LEGACY_PATH_FIELD,
    service: SERVICE,
    methods: METHODS,
    noAuth: NO_AUTH,
    jwt: {
      type: 'object',
      description: 'Requests need a JSON Web Token, which Istio checks.',
      properties: {
        authentications: AUTHENTICATIONS,
        authorizations: {
          type: 'array',
          items: { ...AUTHORIZATION, requiredOnWrite: ['requiredScopes', 'audiences'] },
        },
      },
    },
    timeout: TIMEOUT,
  },
} as const satisfies Field;

export const SPEC_V1BETA2 = {
  type: 'object',
  description: 'What to expose, and to whom.',
  requiredOnWrite: ['hosts', 'gateway', 'rules'],
  properties: {
    hosts: { type: 'array', items: LEGACY_HOST_FIELD, minItems: 1, maxItems: 1 },
    service: SERVICE,
    gateway: LEGACY_GATEWAY_FIELD,
    corsPolicy: CORS_POLICY,
    rules: { type: 'array', items: RULE_V1BETA2, minItems: 1, description: 'The exposed paths.' },
    timeout: TIMEOUT,
  },
} as const satisfies Field;

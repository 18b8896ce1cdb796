import {
  AUTHENTICATIONS,
  AUTHORIZATION,
  CORS_POLICY,
  METHODS,
  NO_AUTH,
  SERVICE,
  TEXT,
  TIMEOUT,
} from './common-fields.js';
import type { CelRule, Field, Pattern } from './field.js';
import { GATEWAY, HOST, PATH_TEMPLATE } from './patterns.js';

// v2alpha1 has the same spec as v2.

function matches(pattern: Pattern, message: string): CelRule<string> {
  return {
    rule: `self.matches('${pattern.source.replaceAll('\\', '\\\\')}')`,
    message,
    hint: `Write ${pattern.expected}.`,
    holds: pattern.test,
    jsonSchema: { pattern: pattern.source },
  };
}

export const ONE_ACCESS_V2: CelRule<Readonly<Record<string, unknown>>> = {
  rule: '((has(self.extAuth)?1:0)+(has(self.jwt)?1:0)+((has(self.noAuth)&&self.noAuth==true)?1:0))==1',
  message: 'One of the following fields must be set: noAuth, jwt, extAuth',
  hint: 'Give the rule exactly one of jwt, extAuth and noAuth: true.',
  holds: ({ jwt, extAuth, noAuth }) =>
    Number(jwt != null) + Number(extAuth != null) + Number(noAuth === true) === 1,
  jsonSchema: {
    oneOf: [
      { required: ['jwt'] },
      { required: ['extAuth'] },
      { required: ['noAuth'], properties: { noAuth: { const: true } } },
    ],
  },
};

export const JWT = {
  type: 'object',
  description: 'Requests need a JSON Web Token, which Istio checks.',
  properties: { authentications: AUTHENTICATIONS, authorizations: { type: 'array', items: AUTHORIZATION } },
} as const satisfies Field;

export const RULE_V2 = {
  type: 'object',
  required: ['path', 'methods'],
  cel: ONE_ACCESS_V2,
  properties: {
    path: {
      type: 'string',
      pattern: PATH_TEMPLATE,
      description: 'A path, in which {*} is one segment and {**} any number of them. /* means /{**}.',
    },
    service: SERVICE,
    methods: METHODS,
    noAuth: NO_AUTH,
    jwt: JWT,
    extAuth: {
      type: 'object',
      description: 'An external authorizer decides on each request.',
      required: ['authorizers'],
      properties: {
        authorizers: {
          type: 'array',
          items: TEXT,
          minItems: 1,
          description: 'Names from extensionProviders in Istio’s mesh configuration.',
        },
        restrictions: JWT,
      },
    },
    timeout: TIMEOUT,
    request: {
      type: 'object',
      description: 'Changes to the request on its way to the Service.',
      properties: {
        cookies: { type: 'map', description: 'Cookies that replace all of the client’s.' },
        headers: { type: 'map', description: 'Headers to set.' },
      },
    },
  },
} as const satisfies Field;

export const SPEC_V2 = {
  type: 'object',
  description: 'What to expose, and to whom.',
  requiredOnWrite: ['hosts', 'rules'],
  properties: {
    hosts: {
      type: 'array',
      minItems: 1,
      maxItems: 1,
      items: {
        type: 'string',
        maxLength: 255,
        description: 'The host to expose. A single label gets the domain of the gateway.',
        cel: /* @__PURE__ */ matches(
          HOST,
          "Host must be a lowercase RFC 1123 label (must consist of lowercase alphanumeric characters or '-', and must start and end with an lowercase alphanumeric character), a fully qualified domain name, or a wildcard domain name (e.g. *.local.kyma.dev)",
        ),
      },
    },
    service: SERVICE,
    gateway: {
      type: 'string',
      maxLength: 127,
      description: 'The Istio Gateway, as namespace/name. Set this or externalGateway.',
      cel: /* @__PURE__ */ matches(GATEWAY, 'Gateway must be in the namespace/name format'),
    },
    externalGateway: {
      type: 'string',
      maxLength: 127,
      description: 'The ExternalGateway, as namespace/name. Set this or gateway.',
      cel: /* @__PURE__ */ matches(GATEWAY, 'ExternalGateway must be in the namespace/name format'),
    },
    corsPolicy: CORS_POLICY,
    rules: {
      type: 'array',
      items: RULE_V2,
      minItems: 1,
      description: 'The exposed paths. The first rule that matches a request decides it.',
    },
    timeout: TIMEOUT,
  },
} as const satisfies Field;

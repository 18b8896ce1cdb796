import type { Field } from './field.js';
import { LEGACY_GATEWAY, LEGACY_HOST, LEGACY_PATH, NAMESPACE } from './patterns.js';

// The definitions that two or more versions share. Member order is significant: it is the order of keys in
// the annotations that upstream writes and reads.

export const TEXT = { type: 'string' } as const satisfies Field;

export const SERVICE = {
  type: 'object',
  description: 'The Service that gets the requests. A rule’s own wins over the spec’s.',
  required: ['name', 'port'],
  properties: {
    name: { type: 'string', description: 'The name of the Service.' },
    namespace: {
      type: 'string',
      pattern: NAMESPACE,
      description: 'By default that of spec.service, else that of the APIRule.',
    },
    port: { type: 'integer', format: 'int32', minimum: 1, maximum: 65535, description: 'The port to call.' },
    external: { type: 'boolean', description: 'Has no effect on routing.' },
  },
} as const satisfies Field;

export const TIMEOUT = {
  type: 'integer',
  minimum: 1,
  maximum: 3900,
  description: 'Seconds to wait for the Service. A rule’s own wins over the spec’s; with neither, 180.',
} as const satisfies Field;

export const METHODS = {
  type: 'array',
  minItems: 1,
  description: 'The HTTP methods that the rule applies to.',
  items: {
    type: 'string',
    enum: ['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'CONNECT', 'OPTIONS', 'TRACE', 'PATCH'],
  },
} as const satisfies Field;

export const CORS_PROPERTIES = {
  allowHeaders: { type: 'array', items: TEXT, description: 'The headers that a browser may send.' },
  allowMethods: { type: 'array', items: TEXT, description: 'The methods that a browser may use.' },
  allowOrigins: {
    type: 'array',
    items: { type: 'map' },
    description: 'The allowed origins, each under the key exact, prefix or regex.',
  },
  allowCredentials: { type: 'boolean', description: 'Whether a browser may send credentials.' },
  exposeHeaders: { type: 'array', items: TEXT, description: 'The response headers that scripts may read.' },
} as const satisfies Record<string, Field>;

export const CORS_POLICY = {
  type: 'object',
  description: 'The CORS headers that the gateway sends in place of the workload’s.',
  properties: {
    ...CORS_PROPERTIES,
    maxAge: { type: 'integer', format: 'int64', minimum: 1, description: 'Seconds to cache a preflight.' },
  },
} as const satisfies Field;

export const AUTHENTICATIONS = {
  type: 'array',
  description: 'The issuers whose tokens are accepted.',
  items: {
    type: 'object',
    required: ['issuer', 'jwksUri'],
    properties: {
      issuer: { type: 'string', description: 'Must equal the token’s iss claim.' },
      jwksUri: { type: 'string', description: 'Where the issuer publishes its keys.' },
      fromHeaders: {
        type: 'array',
        description: 'The header that holds the token, in place of Authorization.',
        items: {
          type: 'object',
          required: ['name'],
          properties: {
            name: { type: 'string', description: 'The name of the header.' },
            prefix: { type: 'string', whenEmpty: 'drop', description: 'The text before the token.' },
          },
        },
      },
      fromParams: { type: 'array', items: TEXT, description: 'The query parameter that holds the token.' },
    },
  },
} as const satisfies Field;

export const AUTHORIZATION = {
  type: 'object',
  description: 'One way to be let in. A token must satisfy at least one entry of the list.',
  properties: {
    requiredScopes: { type: 'array', items: TEXT, description: 'The token must have all of these scopes.' },
    audiences: { type: 'array', items: TEXT, description: 'The token must have all of these audiences.' },
  },
} as const satisfies Field;

export const NO_AUTH = {
  type: 'boolean',
  description: 'When true, requests need no credentials.',
} as const satisfies Field;

export const LAST_PROCESSED_TIME = {
  type: 'string',
  format: 'date-time',
  description: 'When the controller last handled the APIRule.',
} as const satisfies Field;

export const STATUS = {
  type: 'object',
  description: 'What the controller made of the APIRule.',
  requiredOnWrite: ['state'],
  properties: {
    lastProcessedTime: LAST_PROCESSED_TIME,
    state: { type: 'string', enum: ['Processing', 'Deleting', 'Ready', 'Error', 'Warning'] },
    description: { type: 'string', description: 'The reason for the state.' },
  },
} as const satisfies Field;

export const LEGACY_HOST_FIELD = {
  type: 'string',
  minLength: 3,
  maxLength: 256,
  pattern: LEGACY_HOST,
  description: 'The host to expose. One without a dot gets the default domain.',
} as const satisfies Field;

export const LEGACY_GATEWAY_FIELD = {
  type: 'string',
  pattern: LEGACY_GATEWAY,
  description: 'The Istio Gateway that serves the host.',
} as const satisfies Field;

export const LEGACY_PATH_FIELD = {
  type: 'string',
  pattern: LEGACY_PATH,
  description: 'A regular expression for the whole request path.',
} as const satisfies Field;

import {
  CORS_PROPERTIES,
  LAST_PROCESSED_TIME,
  LEGACY_GATEWAY_FIELD,
  LEGACY_HOST_FIELD,
  LEGACY_PATH_FIELD,
  METHODS,
  SERVICE,
  TEXT,
  TIMEOUT,
} from './common-fields.js';
import type { Field } from './field.js';

export const HANDLER = {
  type: 'object',
  required: ['handler'],
  properties: {
    handler: { type: 'string', description: 'The name of the handler, such as no_auth, jwt or header.' },
    config: { type: 'free-form', description: 'The settings of the handler.' },
  },
} as const satisfies Field;

export const RULE_V1BETA1 = {
  type: 'object',
  required: ['path', 'methods', 'accessStrategies'],
  properties: {
    path: LEGACY_PATH_FIELD,
    service: SERVICE,
    methods: METHODS,
    accessStrategies: { type: 'array', items: HANDLER, minItems: 1, description: 'Who is let in.' },
    // Upstream turns even an empty list into `request: {}`.
    mutators: { type: 'array', items: HANDLER, whenEmpty: 'keep', description: 'Changes to the request.' },
    timeout: TIMEOUT,
  },
} as const satisfies Field;

export const SPEC_V1BETA1 = {
  type: 'object',
  description: 'What to expose, and to whom.',
  requiredOnWrite: ['host', 'gateway', 'rules'],
  properties: {
    host: LEGACY_HOST_FIELD,
    service: SERVICE,
    gateway: LEGACY_GATEWAY_FIELD,
    corsPolicy: {
      type: 'object',
      description: 'The CORS headers that the gateway sends. Without it, every origin is allowed.',
      properties: {
        ...CORS_PROPERTIES,
        maxAge: { type: 'string', format: 'duration', description: 'How long to cache a preflight.' },
      },
    },
    rules: { type: 'array', items: RULE_V1BETA1, minItems: 1, description: 'The exposed paths.' },
    timeout: TIMEOUT,
  },
} as const satisfies Field;

const OUTCOME = { type: 'object', properties: { code: TEXT, desc: TEXT } } as const satisfies Field;

export const STATUS_V1BETA1 = {
  type: 'object',
  description: 'What the controller made of the APIRule, and of each kind that it generates.',
  properties: {
    lastProcessedTime: LAST_PROCESSED_TIME,
    observedGeneration: { type: 'integer', format: 'int64' },
    APIRuleStatus: OUTCOME,
    virtualServiceStatus: OUTCOME,
    accessRuleStatus: OUTCOME,
    requestAuthenticationStatus: OUTCOME,
    authorizationPolicyStatus: OUTCOME,
  },
} as const satisfies Field;

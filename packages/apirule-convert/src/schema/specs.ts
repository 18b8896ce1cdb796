import type { JsonObject } from '@pureplane/core';

// These are written out so that they read well in an editor. `definitions.ts` fails to compile unless each is
// exactly what its field definition describes.

/** A method that a rule can list. */
export type HttpMethod =
  'GET' | 'HEAD' | 'POST' | 'PUT' | 'DELETE' | 'CONNECT' | 'OPTIONS' | 'TRACE' | 'PATCH';

/** The Service of a spec or of a rule. */
export type ApiRuleService = { name: string; namespace?: string; port: number; external?: boolean };

/** The CORS policy. `maxAge` is in seconds, but in v1beta1 a duration such as `5m`. */
export type CorsPolicy<MaxAge = number> = {
  allowHeaders?: string[];
  allowMethods?: string[];
  allowOrigins?: Record<string, string>[];
  allowCredentials?: boolean;
  exposeHeaders?: string[];
  maxAge?: MaxAge;
};

/** An issuer, its keys and the place of its tokens. */
export type JwtAuthentication = {
  issuer: string;
  jwksUri: string;
  fromHeaders?: { name: string; prefix?: string }[];
  fromParams?: string[];
};

/** The scopes and audiences that a token must all have. */
export type JwtAuthorization = { requiredScopes?: string[]; audiences?: string[] };

/** The `jwt` of a rule, or the `restrictions` of its `extAuth`. */
export type JwtConfig = { authentications?: JwtAuthentication[]; authorizations?: JwtAuthorization[] };

/** An access strategy or a mutator of v1beta1. */
export type Handler = { handler: string; config?: JsonObject };

/** An entry of `spec.rules` in v1beta1. */
export type RuleV1beta1 = {
  path: string;
  service?: ApiRuleService;
  methods: HttpMethod[];
  accessStrategies: Handler[];
  mutators?: Handler[];
  timeout?: number;
};

/** An entry of `spec.rules` in v1beta2. */
export type RuleV1beta2 = {
  path: string;
  service?: ApiRuleService;
  methods: HttpMethod[];
  noAuth?: boolean;
  jwt?: JwtConfig;
  timeout?: number;
};

/** An entry of `spec.rules` in v2alpha1 and v2. */
export type RuleV2 = {
  path: string;
  service?: ApiRuleService;
  methods: HttpMethod[];
  noAuth?: boolean;
  jwt?: JwtConfig;
  extAuth?: { authorizers: string[]; restrictions?: JwtConfig };
  timeout?: number;
  request?: { cookies?: Record<string, string>; headers?: Record<string, string> };
};

/** The spec of v1beta1. Every member is optional, since a stored or converted object can lack any. */
export type SpecV1beta1 = {
  host?: string;
  service?: ApiRuleService;
  gateway?: string;
  corsPolicy?: CorsPolicy<string>;
  rules?: RuleV1beta1[];
  timeout?: number;
};

/** The spec of v1beta2. Every member is optional, since a stored or converted object can lack any. */
export type SpecV1beta2 = {
  hosts?: string[];
  service?: ApiRuleService;
  gateway?: string;
  corsPolicy?: CorsPolicy;
  rules?: RuleV1beta2[];
  timeout?: number;
};

/** The spec of v2alpha1 and v2. Every member is optional, since a stored or converted object can lack any. */
export type SpecV2 = {
  hosts?: string[];
  service?: ApiRuleService;
  gateway?: string;
  externalGateway?: string;
  corsPolicy?: CorsPolicy;
  rules?: RuleV2[];
  timeout?: number;
};

type Outcome = { code?: string; desc?: string };

/** The status of v1beta1. */
export type StatusV1beta1 = {
  lastProcessedTime?: string;
  observedGeneration?: number;
  APIRuleStatus?: Outcome;
  virtualServiceStatus?: Outcome;
  accessRuleStatus?: Outcome;
  requestAuthenticationStatus?: Outcome;
  authorizationPolicyStatus?: Outcome;
};

/** The status of v1beta2, v2alpha1 and v2. */
export type StatusV2 = {
  lastProcessedTime?: string;
  state?: 'Processing' | 'Deleting' | 'Ready' | 'Error' | 'Warning';
  description?: string;
};

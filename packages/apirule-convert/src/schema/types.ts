import type { ObjectMeta } from '@pureplane/core';
import type {
  AUTHENTICATIONS,
  AUTHORIZATION,
  CORS_POLICY,
  METHODS,
  SERVICE,
  STATUS,
} from './common-fields.js';
import type { Infer } from './field.js';
import type { HANDLER, RULE_V1BETA1, SPEC_V1BETA1, STATUS_V1BETA1 } from './v1beta1.js';
import type { RULE_V1BETA2, SPEC_V1BETA2 } from './v1beta2.js';
import type { JWT, RULE_V2, SPEC_V2 } from './v2.js';

/** A version of APIRule. v1beta2 was renamed v2alpha1, which became v2. */
export type ApiRuleVersion = 'v1beta1' | 'v1beta2' | 'v2alpha1' | 'v2';

/** What checks the tokens of a v1beta1 `jwt` strategy: Ory Oathkeeper or Istio. */
export type JwtHandler = 'ory' | 'istio';

/** A method that a rule can list. */
export type HttpMethod = Infer<typeof METHODS.items>;

/** The Service of a spec or of a rule. */
export type ApiRuleService = Infer<typeof SERVICE>;

/** The CORS policy of v1beta2 and later. In v1beta1, `maxAge` is a duration such as `5m`. */
export type CorsPolicy = Infer<typeof CORS_POLICY>;

/** An issuer, its keys and the place of its tokens. */
export type JwtAuthentication = Infer<typeof AUTHENTICATIONS.items>;

/** The scopes and audiences that a token must all have. */
export type JwtAuthorization = Infer<typeof AUTHORIZATION>;

/** The `jwt` of a rule, or the `restrictions` of its `extAuth`. */
export type JwtConfig = Infer<typeof JWT>;

/** An access strategy or a mutator of v1beta1. */
export type Handler = Infer<typeof HANDLER>;

/** An entry of `spec.rules` in v1beta1. */
export type RuleV1beta1 = Infer<typeof RULE_V1BETA1>;

/** An entry of `spec.rules` in v1beta2. */
export type RuleV1beta2 = Infer<typeof RULE_V1BETA2>;

/** An entry of `spec.rules` in v2alpha1 and v2. */
export type RuleV2 = Infer<typeof RULE_V2>;

/** The spec of v1beta1. Every member is optional, since a stored or converted object can lack any. */
export type SpecV1beta1 = Infer<typeof SPEC_V1BETA1>;

/** The spec of v1beta2. Every member is optional, since a stored or converted object can lack any. */
export type SpecV1beta2 = Infer<typeof SPEC_V1BETA2>;

/** The spec of v2alpha1 and v2. Every member is optional, since a stored or converted object can lack any. */
export type SpecV2 = Infer<typeof SPEC_V2>;

/** The status of v1beta1. */
export type StatusV1beta1 = Infer<typeof STATUS_V1BETA1>;

/** The status of v1beta2, v2alpha1 and v2. */
export type StatusV2 = Infer<typeof STATUS>;

/** An APIRule with regular expressions for paths, and with access strategies and mutators. */
export type ApiRuleV1beta1 = {
  apiVersion: 'gateway.kyma-project.io/v1beta1';
  kind: 'APIRule';
  metadata: ObjectMeta;
  spec?: SpecV1beta1;
  status?: StatusV1beta1;
};

/** An APIRule with regular expressions for paths, and with `noAuth` or Istio's `jwt` on each rule. */
export type ApiRuleV1beta2 = {
  apiVersion: 'gateway.kyma-project.io/v1beta2';
  kind: 'APIRule';
  metadata: ObjectMeta;
  spec?: SpecV1beta2;
  status?: StatusV2;
};

/** The same as {@link ApiRuleV2}, except that `spec` is optional. */
export type ApiRuleV2alpha1 = {
  apiVersion: 'gateway.kyma-project.io/v2alpha1';
  kind: 'APIRule';
  metadata: ObjectMeta;
  spec?: SpecV2;
  status?: StatusV2;
};

/** An APIRule with ordered path templates, and with `noAuth`, `jwt` or `extAuth` on each rule. */
export type ApiRuleV2 = {
  apiVersion: 'gateway.kyma-project.io/v2';
  kind: 'APIRule';
  metadata: ObjectMeta;
  spec: SpecV2;
  status?: StatusV2;
};

/** An APIRule of any version. Narrow it by `apiVersion`. */
export type ApiRule = ApiRuleV1beta1 | ApiRuleV1beta2 | ApiRuleV2alpha1 | ApiRuleV2;

/** The APIRule type of a version. */
export type ApiRuleOf<Version extends ApiRuleVersion> = {
  v1beta1: ApiRuleV1beta1;
  v1beta2: ApiRuleV1beta2;
  v2alpha1: ApiRuleV2alpha1;
  v2: ApiRuleV2;
}[Version];

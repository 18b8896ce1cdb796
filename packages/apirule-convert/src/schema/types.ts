import type { ObjectMeta } from '@pureplane/core';
import type {
  RuleV1beta1,
  RuleV1beta2,
  RuleV2,
  SpecV1beta1,
  SpecV1beta2,
  SpecV2,
  StatusV1beta1,
  StatusV2,
} from './specs.js';

export type * from './specs.js';

/** A version of APIRule. v1beta2 was renamed v2alpha1, which became v2. */
export type ApiRuleVersion = 'v1beta1' | 'v1beta2' | 'v2alpha1' | 'v2';

/** What checks the tokens of a v1beta1 `jwt` strategy: Ory Oathkeeper or Istio. */
export type JwtHandler = 'ory' | 'istio';

/**
 * An APIRule's metadata. Its timestamps are text, as in JSON. Their type says `Date` as well only so that an APIRule
 * fits the types of `@kubernetes/client-node`, which sends them on unchanged.
 */
export interface ApiRuleMeta extends ObjectMeta {
  creationTimestamp?: string & Date;
  deletionTimestamp?: string & Date;
}

/** An APIRule with regular expressions for paths, and with access strategies and mutators. */
export type ApiRuleV1beta1 = {
  apiVersion: 'gateway.kyma-project.io/v1beta1';
  kind: 'APIRule';
  metadata: ApiRuleMeta;
  spec?: SpecV1beta1;
  status?: StatusV1beta1;
};

/** An APIRule with regular expressions for paths, and with `noAuth` or Istio's `jwt` on each rule. */
export type ApiRuleV1beta2 = {
  apiVersion: 'gateway.kyma-project.io/v1beta2';
  kind: 'APIRule';
  metadata: ApiRuleMeta;
  spec?: SpecV1beta2;
  status?: StatusV2;
};

/** The same as {@link ApiRuleV2}, except that `spec` is optional. */
export type ApiRuleV2alpha1 = {
  apiVersion: 'gateway.kyma-project.io/v2alpha1';
  kind: 'APIRule';
  metadata: ApiRuleMeta;
  spec?: SpecV2;
  status?: StatusV2;
};

/** An APIRule with ordered path templates, and with `noAuth`, `jwt` or `extAuth` on each rule. */
export type ApiRuleV2 = {
  apiVersion: 'gateway.kyma-project.io/v2';
  kind: 'APIRule';
  metadata: ApiRuleMeta;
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

/** The spec of each version as the API server accepts it on a write. */
export type ValidSpecOf<Version extends ApiRuleVersion> = {
  v1beta1: SpecV1beta1 & { host: string; gateway: string; rules: RuleV1beta1[] };
  v1beta2: SpecV1beta2 & { hosts: string[]; gateway: string; rules: RuleV1beta2[] };
  v2alpha1: SpecV2 & { hosts: string[]; rules: RuleV2[] };
  v2: SpecV2 & { hosts: string[]; rules: RuleV2[] };
}[Version];

/** An APIRule that has passed its schema, so that what the schema requires is there. */
export type ValidApiRule<Version extends ApiRuleVersion = ApiRuleVersion> = Version extends 'v2'
  ? ApiRuleV2 & { spec: ValidSpecOf<'v2'> }
  : ApiRuleOf<Version> & { spec?: ValidSpecOf<Version> };

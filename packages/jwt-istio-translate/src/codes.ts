import type { ApiRuleCode } from '@pureplane/apirule-convert';

/** Where upstream's controller does something other than the APIRule says. */
export type UpstreamDefectCode =
  | 'upstream-authentication-lost'
  | 'upstream-authenticator-dropped'
  | 'upstream-authorizer-bypassed'
  | 'upstream-escape-unmatched'
  | 'upstream-header-expanded'
  | 'upstream-hosts-pooled'
  | 'upstream-label-too-long'
  | 'upstream-literal-unescaped'
  | 'upstream-method-refused'
  | 'upstream-mutator-reroutes'
  | 'upstream-native-sidecar-missed'
  | 'upstream-order-ignored'
  | 'upstream-order-unstable'
  | 'upstream-path-mismatched'
  | 'upstream-policy-missing'
  | 'upstream-root-opened'
  | 'upstream-route-hidden'
  | 'upstream-same-path-opened'
  | 'upstream-selector-missing';

/** The code of any diagnostic of translation and planning, which include those of validation. */
export type TranslateCode =
  | ApiRuleCode
  | UpstreamDefectCode
  | 'authorizers-conflicting'
  | 'caller-invalid'
  | 'callers-cut-off'
  | 'cookies-cleared'
  | 'header-invalid'
  | 'issuer-ambiguous'
  | 'mutator-ignored'
  | 'name-too-long'
  | 'oathkeeper-rules-overlap'
  | 'path-closed-by-other'
  | 'path-inexpressible'
  | 'path-invalid'
  | 'path-opened-by-other'
  | 'policy-host-unscoped'
  | 'rule-shadowed'
  | 'sidecar-not-injected'
  | 'sidecar-unverified'
  | 'value-wildcard';

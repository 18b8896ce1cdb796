import type { ApiRuleCode } from '@pureplane/apirule-convert';

/** Where upstream's controller does something other than the APIRule says. */
export type UpstreamDefectCode =
  | 'upstream-authentication-lost'
  | 'upstream-authenticator-dropped'
  | 'upstream-authorizer-bypassed'
  | 'upstream-default-gateway-malformed'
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
  | 'upstream-policy-overwritten'
  | 'upstream-root-opened'
  | 'upstream-route-hidden'
  | 'upstream-same-path-opened'
  | 'upstream-selector-missing'
  | 'upstream-short-host-crashes';

/** The code of any diagnostic of translation and planning, which include those of validation. */
export type TranslateCode =
  | ApiRuleCode
  | UpstreamDefectCode
  | 'authentication-invalid'
  | 'authorizers-conflicting'
  | 'caller-invalid'
  | 'callers-cut-off'
  | 'certificate-header-forgeable'
  | 'cookies-cleared'
  | 'cors-invalid'
  | 'gateway-invalid'
  | 'header-invalid'
  | 'host-rewritten'
  | 'issuer-ambiguous'
  | 'max-age-refused'
  | 'mutator-ignored'
  | 'name-too-long'
  | 'neighbour-cut-off'
  | 'oathkeeper-rules-overlap'
  | 'path-closed-by-other'
  | 'path-inexpressible'
  | 'path-invalid'
  | 'path-opened-by-other'
  | 'policy-host-unscoped'
  | 'rule-shadowed'
  | 'sidecar-not-injected'
  | 'sidecar-unverified'
  | 'token-overwritten'
  | 'value-wildcard';

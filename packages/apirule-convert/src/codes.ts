import type { InputCode } from '@pureplane/core';

/** What the API server rejects or prunes. */
export type SchemaCode =
  | 'cel-rule-failed'
  | 'cel-rule-skipped'
  | 'field-required'
  | 'field-type-invalid'
  | 'field-unknown'
  | 'kind-unsupported'
  | 'value-invalid'
  | 'value-too-long'
  | 'value-unsupported'
  | 'version-unsupported';

/** What conversion loses, changes or refuses. */
export type ConversionCode =
  | 'annotations-too-large'
  | 'config-dropped'
  | 'cors-default-changed'
  | 'field-saved'
  | 'gateway-unconvertible'
  | 'jwt-handler-changed'
  | 'max-age-changed'
  | 'mutator-dropped'
  | 'namespace-assumed'
  | 'origin-changed'
  | 'output-invalid'
  | 'path-meaning-changed'
  | 'rule-unconvertible'
  | 'saved-copy-outdated'
  | 'saved-copy-unusable'
  | 'template-literal'
  | 'view-incomplete';

/** What the controller refuses. */
export type ValidationCode =
  | 'authorizer-not-found'
  | 'check-not-run'
  | 'config-invalid'
  | 'config-unsupported'
  | 'gateway-ambiguous'
  | 'gateway-not-found'
  | 'host-domain-unknown'
  | 'host-invalid'
  | 'host-missing'
  | 'host-not-served'
  | 'host-occupied'
  | 'host-shared'
  | 'jwt-authentication-missing'
  | 'jwt-authorization-empty'
  | 'jwt-handler-mismatch'
  | 'jwt-handler-unsupported'
  | 'jwt-issuer-inconsistent'
  | 'jwt-location-invalid'
  | 'jwt-uri-invalid'
  | 'mesh-config-invalid'
  | 'mutator-invalid'
  | 'neighbour-cut-off'
  | 'path-conflict'
  | 'path-conflict-disputed'
  | 'path-operator-misplaced'
  | 'preflight-unrouted'
  | 'rule-duplicate'
  | 'rules-missing'
  | 'service-missing'
  | 'service-not-found'
  | 'service-port-missing'
  | 'service-selector-missing'
  | 'sidecar-missing'
  | 'spec-empty'
  | 'strategy-conflict'
  | 'strategy-missing'
  | 'strategy-unsupported';

/** What migration, of a manifest or of the stored version, refuses or changes. */
export type MigrationCode =
  | 'access-narrowed'
  | 'access-unmigratable'
  | 'access-widened'
  | 'authorizer-assumed'
  | 'authorizer-required'
  | 'claims-unenforced'
  | 'crd-unusable'
  | 'host-unmigratable'
  | 'gateway-renamed'
  | 'issuer-assumed'
  | 'issuer-required'
  | 'issuers-crossed'
  | 'jwks-uri-required'
  | 'migration-not-needed'
  | 'migration-required'
  | 'mutator-changed'
  | 'mutator-unmigratable'
  | 'objects-incomplete'
  | 'order-unenforced'
  | 'overlap-ambiguous'
  | 'path-unmigratable'
  | 'rule-dropped'
  | 'rule-reordered'
  | 'sidecar-required';

/** The code of any diagnostic of this entry point. */
export type ApiRuleCode = InputCode | SchemaCode | ConversionCode | ValidationCode | MigrationCode;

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

/** The code of any diagnostic of this entry point. */
export type ApiRuleCode = InputCode | SchemaCode;

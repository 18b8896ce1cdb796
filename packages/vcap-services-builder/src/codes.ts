import type { InputCode } from '@pureplane/core';

/** The codes that this package reports. */
export type VcapCode =
  | InputCode
  | 'app-not-found'
  | 'binding-exists'
  | 'binding-name-duplicate'
  | 'binding-name-invalid'
  | 'binding-skipped'
  | 'credentials-invalid'
  | 'credentials-mismatch'
  | 'credentials-null'
  | 'credentials-unavailable'
  | 'field-ignored'
  | 'files-too-large'
  | 'instance-name-taken'
  | 'instance-not-found'
  | 'key-dropped'
  | 'key-invalid'
  | 'key-replaced'
  | 'number-out-of-range'
  | 'number-rounded'
  | 'payload-invalid'
  | 'payload-malformed'
  | 'secret-too-large'
  | 'service-ambiguous'
  | 'service-not-found'
  | 'services-invalid'
  | 'value-not-text'
  | 'vcap-too-large';

import type { VcapCode } from '@pureplane/vcap-services-builder';

/** The codes that this package reports: its own, and those of the documents that it builds. */
export type MigrationCode =
  | VcapCode
  | 'app-restarts'
  | 'binding-not-found'
  | 'controller-disagrees'
  | 'crd-outdated'
  | 'instance-ambiguous'
  | 'instance-stranded'
  | 'name-too-long'
  | 'name-taken'
  | 'objects-incomplete'
  | 'release-assumed'
  | 'release-mismatch'
  | 'release-unknown'
  | 'restart-deferred'
  | 'restart-required'
  | 'secret-ambiguous'
  | 'secret-immutable'
  | 'secret-in-use'
  | 'secret-not-found'
  | 'secret-not-owned'
  | 'secret-replaced'
  | 'secret-shared'
  | 'type-added'
  | 'vcap-entry-dropped'
  | 'vcap-entry-kept';

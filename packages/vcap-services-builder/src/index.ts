export {
  parseBindingCreate,
  parseBindingUpdate,
  parseInstanceCreate,
  parseInstanceUpdate,
} from './api/parse.js';
export {
  applyBindingUpdate,
  applyInstanceUpdate,
  type BindingCreate,
  type BindingUpdate,
  type InstanceCreate,
  type InstanceUpdate,
  type MetadataUpdate,
  type ParsePayloadOptions,
  type RequestBody,
  type ResourceMetadata,
} from './api/requests.js';
export {
  type BindingResponse,
  type BuildErrorResponseOptions,
  type BuildResponseOptions,
  buildBindingResponse,
  buildErrorResponse,
  buildInstanceResponse,
  type ErrorResponse,
  type InstanceResponse,
} from './api/responses.js';
export {
  type ValidateBindingCreateOptions,
  type ValidateInstanceRequestOptions,
  validateBindingCreate,
  validateInstanceRequest,
} from './api/validate.js';
export type { VcapCode } from './codes.js';
export {
  type CredentialsEncoding,
  type ParseCredentialsOptions,
  parseCredentials,
} from './credentials/parse.js';
export { type BindingFiles, type BuildBindingFilesOptions, buildBindingFiles } from './files/cf.js';
export { type ProjectCredentialsOptions, type Projection, projectCredentials } from './files/project.js';
export {
  type BuildBindingObjectOptions,
  type BuildInstanceObjectsOptions,
  buildBindingObject,
  buildInstanceObjects,
  type InstanceObjects,
} from './korifi/build.js';
export { type CollectBindingsOptions, collectBindings } from './korifi/collect.js';
export { KORIFI_VERSIONS, type KorifiVersion } from './korifi/releases.js';
export { DEFAULT_VCAP_LIMITS, type VcapLimits } from './limits.js';
export type { Platform } from './platform.js';
export {
  filterServices,
  findCredentials,
  findService,
  type RedactedService,
  redactServices,
  type ServiceQuery,
  type ServiceSelector,
} from './reader/find.js';
export { type FileSystem, type LoadServicesOptions, loadServices } from './reader/load.js';
export { locateServices, parseServices, type ServicesLocation, type ServicesSource } from './reader/parse.js';
export type { Service } from './reader/service.js';
export type { Binding, BoundInstance } from './vcap/binding.js';
export {
  type BindingShare,
  type BuildVcapServicesOptions,
  buildVcapServices,
  MAX_VCAP_SERVICES_BYTES,
  type VcapServices,
} from './vcap/build.js';
export {
  type ConvertedServices,
  type ConvertServicesOptions,
  convertServices,
  type ServicesForm,
} from './writer/convert.js';
export { fakeServices } from './writer/fake.js';
export type { SecretOptions } from './writer/secrets.js';
export { DEFAULT_BINDING_TYPES } from './writer/well-known.js';

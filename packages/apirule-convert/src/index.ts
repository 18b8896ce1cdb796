export type { ApiRuleCode } from './codes.js';
export { type ConvertApiRuleOptions, convertApiRule } from './conversion/convert.js';
export {
  type ApiRuleCrd,
  type BuildApiRuleCrdOptions,
  buildApiRuleCrd,
  storageVersionOf,
  type WebhookAddress,
} from './crd/crd.js';
export { buildApiRuleJsonSchema } from './crd/json-schema.js';
export {
  type PlanStorageMigrationOptions,
  planStorageMigration,
  type StorageMigrationPlan,
} from './crd/storage.js';
export { type ApiRuleLimits, DEFAULT_APIRULE_LIMITS } from './limits.js';
export { detectJwtHandler } from './migration/jwt-handler.js';
export { type MigrationResult, migrateApiRule } from './migration/migrate.js';
export type { MigrateApiRuleOptions } from './migration/options.js';
export { isOwnedBy } from './model/ownership.js';
export type { AdmissionReview } from './reviews/admission-review.js';
export {
  type ConversionReview,
  type HandleConversionReviewOptions,
  handleConversionReview,
} from './reviews/conversion-review.js';
export { handleMutatingReview } from './reviews/mutating-review.js';
export { type HandleValidatingReviewOptions, handleValidatingReview } from './reviews/validating-review.js';
export { parseApiRule } from './schema/parse.js';
export type {
  ApiRule,
  ApiRuleMeta,
  ApiRuleOf,
  ApiRuleService,
  ApiRuleV1beta1,
  ApiRuleV1beta2,
  ApiRuleV2,
  ApiRuleV2alpha1,
  ApiRuleVersion,
  CorsPolicy,
  Handler,
  HttpMethod,
  JwtAuthentication,
  JwtAuthorization,
  JwtConfig,
  JwtHandler,
  RuleV1beta1,
  RuleV1beta2,
  RuleV2,
  SpecV1beta1,
  SpecV1beta2,
  SpecV2,
  StatusV1beta1,
  StatusV2,
  ValidApiRule,
  ValidSpecOf,
} from './schema/types.js';
export { API_RULE_VERSIONS, originalVersionOf } from './schema/versions.js';
export {
  apiRuleSchema,
  apiRuleV1beta1Schema,
  apiRuleV1beta2Schema,
  apiRuleV2alpha1Schema,
  apiRuleV2Schema,
} from './schema/zod.js';
export type { ValidationDiagnostic } from './validation/findings.js';
export {
  type ApiRuleValidator,
  createApiRuleValidator,
  type ValidateApiRuleOptions,
  type ValidationResult,
  validateApiRule,
} from './validation/validate.js';

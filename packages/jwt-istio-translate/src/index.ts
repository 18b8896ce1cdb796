export {
  type IndexObjectsOptions as IndexClusterOptions,
  indexObjects as indexCluster,
  type ObjectIndex as ClusterIndex,
} from '@pureplane/core';
export type { TranslateCode, UpstreamDefectCode } from './codes.js';
export type {
  AuthorizationPolicy,
  GeneratedObject,
  OathkeeperRule,
  RequestAuthentication,
  VirtualService,
} from './istio/resources.js';
export { type CheckedKey, type CheckJwksOptions, checkJwks, type JwksCode } from './jwks/check.js';
export { type ApiRulePlan, type PlanApiRuleOptions, planApiRule } from './plan/plan.js';
export type { MigrationStep, TranslateApiRuleOptions, UpstreamRevision } from './translate/options.js';
export { translateApiRule } from './translate/translate.js';
export { type FullTranslation, listObjects, type Translation } from './translate/translation.js';

export type { MigrationCode } from './codes.js';
export { DEFAULT_MIGRATION_LIMITS, type MigrationLimits } from './limits.js';
export type { ListedKind, MigrationOptions, MigrationPhase } from './options.js';
export {
  type PlanBindingMigrationOptions,
  type PlanCredentialsMigrationOptions,
  type PlanInstanceMigrationOptions,
  planBindingMigration,
  planCredentialsMigration,
  planInstanceMigration,
} from './planners/migration.js';
export type { CredentialsUpdatePlan } from './planners/rotation.js';
export {
  type PlanCredentialsRotationOptions,
  type PlanCredentialsUpdateOptions,
  planCredentialsRotation,
  planCredentialsUpdate,
} from './planners/update.js';
export type { CredentialsPlan, NamedApp, PathMove } from './planning/planning.js';
export { formatCredentialsPlan, formatMigrationReport, formatUpgradeCheck } from './report/format.js';
export {
  buildMigrationReport,
  type InstanceReport,
  type MigrationReport,
  type MigrationStage,
} from './report/report.js';
export {
  type CheckKorifiUpgradeOptions,
  checkKorifiUpgrade,
  type UpgradeBreak,
  type UpgradeCheck,
} from './report/upgrade.js';

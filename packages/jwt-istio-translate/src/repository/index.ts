export type { AssumeOptions, Progress } from './assume.js';
export {
  type MigrationReview,
  migrateApiRules,
} from './migrate.js';
export { migrateRepository, type RepositoryMigration } from './migrate-files.js';
export type { MigrateApiRulesOptions, RepositoryCode, Review } from './review.js';
export { type TranslateApiRulesOptions, translateApiRules } from './translate.js';
export { type ApiRuleVerdict, type ValidateApiRulesOptions, validateApiRules } from './validate.js';

export type { EditCode } from './draft.js';
export {
  type ApiRuleOutcome,
  type FileDiagnostic,
  type FilesMigration,
  type MigrateFilesOptions,
  migrateFiles,
  migrateText,
  optionsFor,
  type SourceFile,
} from './files.js';

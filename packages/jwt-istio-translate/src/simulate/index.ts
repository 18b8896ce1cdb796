export {
  type CheckIntentOptions,
  checkIntent,
  type IntentCode,
  type IntentFinding,
} from './audit/check-intent.js';
export { checkMigration, type MigrationFinding, type MigrationStepCode } from './audit/check-migration.js';
export {
  type AccessEntry,
  type AccessList,
  type ListAccessOptions,
  listAccess,
} from './audit/list-access.js';
export { compareAccess } from './compare/compare.js';
export { compareApiRules } from './compare/compare-api-rules.js';
export { formatAccessChange, formatAccessSummary } from './compare/summaries.js';
export type { AccessChange, AccessChangeGroup, AccessChangeKind, AccessComparison } from './compare/types.js';
export type { ExampleRequest, ExampleToken } from './explore/example.js';
export type { RequestTrait } from './explore/traits.js';
export { DEFAULT_SIMULATION_LIMITS, type SimulationLimits } from './limits.js';
export { createMesh } from './mesh/mesh.js';
export type {
  Mesh,
  MeshOptions,
  MeshRequest,
  MeshResponse,
  MeshVerdict,
  ReceivedRequest,
} from './mesh/types.js';
export type { TokenLocation } from './model/token-location.js';
export type { MeshStage } from './pipeline/outcome.js';
export type { ExternalDecision } from './pipeline/world.js';
export type { ClusterOptions, ObjectName } from './state/options.js';
export { formatAccessRoute } from './survey/routes.js';
export type { AccessOptions, AccessRoute, AccessSource, AnalysisOptions, Unjudged } from './survey/types.js';

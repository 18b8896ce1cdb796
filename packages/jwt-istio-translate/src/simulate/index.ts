export {
  type CheckIntentOptions,
  checkIntent,
  type IntentCode,
  type IntentFinding,
} from './analyses/check-intent.js';
export { checkMigration, type MigrationFinding, type MigrationStepCode } from './analyses/check-migration.js';
export {
  type AccessChange,
  type AccessChangeGroup,
  type AccessChangeKind,
  type AccessComparison,
  compareAccess,
} from './analyses/compare.js';
export { compareApiRules } from './analyses/compare-api-rules.js';
export type { AnalysisOptions } from './analyses/deployment.js';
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

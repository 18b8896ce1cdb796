// Shared with jwt-istio-translate, which is released together with this package. Not public API.

export { Cluster, type ClusterKind, isClusterKind, readCluster, selectorOf } from '../cluster/cluster.js';
export { jwtToggleOf } from '../cluster/config-maps.js';
export {
  defaultDomainOf,
  expandHost,
  expandLegacyHost,
  findGateway,
  type GatewayLookup,
} from '../cluster/gateways.js';
export { checkSidecars, hasSidecar, type SidecarCheck } from '../cluster/sidecar.js';
export { toOriginalVersion, toVersion } from '../conversion/route.js';
export {
  type ConfigRead,
  type JwtHandlerConfig,
  readJwtConfig,
  readMutatorConfig,
} from '../model/handler-config.js';
export {
  LEGACY_OWNER_LABEL,
  MIGRATION_STEP_ANNOTATION,
  ORIGINAL_VERSION_ANNOTATION,
  OWNER_NAME_LABEL,
  OWNER_NAMESPACE_LABEL,
} from '../model/names.js';
export { apiRuleKeyOf, isOwnedBy, namespaceOf, ownerKeyOf } from '../model/ownership.js';
export {
  ANY_SEGMENTS,
  expandPathTemplate,
  ONE_SEGMENT,
  parsePathTemplate,
  templateCovers,
  templatesOverlap,
} from '../model/path-template.js';
export { type RuleService, serviceOf } from '../model/service.js';
export { API_GROUP, isV2Family, versionOf } from '../model/versions.js';
export { parseGoDuration, parseSchemaDuration, wholeSeconds } from '../schema/duration.js';
export { readApiRule } from '../schema/read.js';
export { type CheckOptions, checkApiRule } from '../validation/check.js';
export { formatValidationStatus } from '../validation/status-text.js';

// Shared with jwt-istio-translate, which is released together with this package. Not public API.

export { CLUSTER_KINDS, Cluster, readCluster, selectorOf } from '../cluster/cluster.js';
export { jwtToggleOf, readYaml } from '../cluster/config-maps.js';
export {
  defaultDomainOf,
  defaultGatewayOf,
} from '../cluster/gateways.js';
export { resolveHosts } from '../cluster/hosts.js';
export { checkSidecars, hasSidecar } from '../cluster/sidecar.js';
export { toOriginalVersion, toVersion } from '../conversion/route.js';
export { statedHandlerOf } from '../migration/jwt-handler.js';
export { MIGRATE_OPTIONS } from '../migration/options.js';
export { liftV1alpha1 } from '../migration/v1alpha1.js';
export { BitSet } from '../model/bit-set.js';
export {
  readJwtConfig,
  readMutatorConfig,
} from '../model/handler-config.js';
export {
  hasPrefix,
  type LiteralStart,
  literalStartOf,
  METACHARACTER,
  relateStarts,
} from '../model/literal-start.js';
export { methodBitOf, methodBitsOf } from '../model/methods.js';
export { apiRuleKeyOf, namespaceOf, ownerKeyOf } from '../model/ownership.js';
export { ANY_TEXT, expandRegex, isGlob, LOOSE_DOT, WILDCARD } from '../model/path-regex.js';
export {
  expandPathTemplate,
  parsePathTemplate,
} from '../model/path-template.js';
export { serviceOf } from '../model/service.js';
export { type Relation, relateTemplates } from '../model/template-relations.js';
export { MAX_DURATION_SECONDS, parseSchemaDuration } from '../schema/duration.js';
export {
  LEGACY_OWNER_LABEL,
  MIGRATION_STEP_ANNOTATION,
  OWNER_NAME_LABEL,
  OWNER_NAMESPACE_LABEL,
} from '../schema/names.js';
export { parseWithin } from '../schema/parse.js';
export { readApiRule } from '../schema/read.js';
export { API_GROUP, isV2Family, versionOf } from '../schema/versions.js';
export { checkApiRule } from '../validation/check.js';
export { checkNeighbours, findNeighbours, type Neighbourhood } from '../validation/deployment.js';
export { formatValidationStatus } from '../validation/status-text.js';

export { decodeFile, encodingOf } from './decode.js';
export { DEFAULT_MANIFEST_LIMITS, type ManifestCode, type ManifestLimits } from './document.js';
export {
  type LocatedManifest,
  locateManifests,
  type ParseManifestsOptions,
  parseDocuments,
  parseManifests,
} from './parse.js';
export { stringifyManifests } from './stringify.js';

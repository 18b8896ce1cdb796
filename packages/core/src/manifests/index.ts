export { DEFAULT_MANIFEST_LIMITS, type ManifestCode, type ManifestLimits } from './document.js';
export { type LocatedManifest, locateManifests, parseManifests } from './parse.js';
export { stringifyManifests } from './stringify.js';

// Shared by the Pureplane packages, which are released together. Not public API.
export { createReporter, type Report, type Reporter } from '../diagnostics/reporter.js';
export { conclude, fail, succeed } from '../diagnostics/result.js';
export { findJsonExcess } from '../json/measure.js';
export { formatTime, toJson } from '../json/to-json.js';
export { getOwn, isRecord, jsonEqual, listAt, setOwn, valueAt } from '../json/value.js';
export { limitExceeded, MAX_FINDINGS, resolveLimits } from '../limits.js';
export { append, remember } from '../maps.js';
export { findMetadataTypeFaults, isKubernetesObject } from '../objects/metadata.js';
export {
  annotationBytes,
  findMetadataValueFaults,
  isDnsLabel,
  isDnsSubdomain,
  isLabelKey,
  isLabelValue,
  isSecretKey,
  MAX_ANNOTATION_BYTES,
  MAX_SECRET_BYTES,
} from '../objects/names.js';
export { groupOf } from '../objects/object.js';
export { type ClusterObject, readObject, readObjects } from '../objects/read.js';
export { quote, unicodeEscape } from '../text/printable.js';
export { compareUtf8, decodeBase64, decodeUtf8, encodeBase64, encodeUtf8, utf8Length } from '../text/utf8.js';

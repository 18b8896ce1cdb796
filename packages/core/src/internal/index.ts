// Shared by the Pureplane packages, which are released together. Not public API.

export { CappedList, capDiagnostics } from '../diagnostics/cap.js';
export { type Hint, hint, hintMembers, OBJECTS, option } from '../diagnostics/hint.js';
export { createReporter, type Report, type Reporter } from '../diagnostics/reporter.js';
export { abridge, conclude, fail, succeed } from '../diagnostics/result.js';
export { parseReviewBody } from '../json/body.js';
export { Fields, type OnFault } from '../json/fields.js';
export { escapeLikeGo } from '../json/go.js';
export { measureJson, parseJson, stringEnd, tryParseJson } from '../json/scan.js';
export { boundJsonBytes, jsonBytes } from '../json/size.js';
export { formatTime, toJson } from '../json/to-json.js';
export { getOwn, isRecord, jsonEqual, listAt, setOwn, valueAt } from '../json/value.js';
export { limitExceeded, limitOption, resolveLimits, UNLIMITED } from '../limits.js';
export { encodingOf } from '../manifests/decode.js';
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
export { readObjects, selectObjects, stopOnUnread } from '../objects/object-index.js';
export { type ClusterObject, readObject } from '../objects/read.js';
export { type KindFilter, kindFilter, type Selection } from '../objects/selection.js';
export { checkOptions, FLAG, listOf, type OptionRules, oneOf, required, TIME } from '../options.js';
export { quote, unicodeEscape } from '../text/printable.js';
export { compareUtf8, decodeBase64, decodeUtf8, encodeBase64, encodeUtf8, utf8Length } from '../text/utf8.js';
export { WorkBudget } from '../work.js';

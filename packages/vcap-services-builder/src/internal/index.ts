// Shared with credentials-migrate, which is released together with this package. Not public API.
export { isBindingDirectory, staysInDirectory } from '../files/names.js';
export { encodeGoString, sortJson } from '../json/go.js';
export { joinMembers, type Member, membersOf, stringOf } from '../json/members.js';
export {
  compareByAge,
  INSTANCE_GUID_LABEL,
  KORIFI_API_VERSION,
  KORIFI_GROUP,
  type KorifiBinding,
  type KorifiInstance,
  ownerReferenceTo,
  readBinding,
  readInstance,
  toBinding,
  withoutOversized,
} from '../korifi/objects.js';
export { KORIFI, RELEASES, type Release, releaseOf } from '../korifi/releases.js';
export {
  CREDENTIALS_KEY,
  encodeEntries,
  entriesOf,
  formatOf,
  keysOf,
  type SecretEntries,
  textEntry,
} from '../korifi/secrets.js';
export { BINDING_TYPE_PREFIX, USER_PROVIDED } from '../platform.js';

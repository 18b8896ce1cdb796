import { type ClusterObject, compareUtf8, decodeUtf8, encodeBase64, quote } from '@pureplane/core/internal';
import {
  CREDENTIALS_KEY,
  encodeGoString,
  entriesOf,
  formatOf,
  joinMembers,
  type KorifiInstance,
  type Member,
  type SecretEntries,
  USER_PROVIDED,
} from '@pureplane/vcap-services-builder/internal';
import { documentOf } from '../cluster/secrets.js';
import type { MigrationCode } from '../codes.js';
import type { Obstacle, Planning } from '../planning.js';
import { encodeBytesLikeGo } from './binary.js';

/** The field through which an instance's findings about its Secret are reported. */
export const SECRET_NAME = ['spec', 'secretName'];

/** The Secret that an instance's spec names. It has `json` exactly when it has no obstacles. */
export type Source =
  | { format: 'legacy' | 'document'; secret: ClusterObject; json: string | undefined; obstacles: Obstacle[] }
  | { format: 'missing' | 'unreadable' | 'ambiguous'; json: undefined; obstacles: Obstacle[] };

/** Reads an instance's Secret as a JSON document, whichever format it is in. */
export function readSource(planning: Planning, { namespace, secretName }: KorifiInstance): Source {
  const secret = planning.draft.get('Secret', namespace, secretName);
  const entries = secret && entriesOf(secret);
  const about = (code: MigrationCode, problem: string, hint: string): Obstacle[] => [
    { code, path: SECRET_NAME, message: `The Secret ${quote(secretName)} ${problem}`, hint },
  ];
  if (!secret && !planning.snapshot.isUnreadable('Secret', namespace, secretName)) {
    const obstacles = about(
      'secret-not-found',
      'does not exist.',
      'Restore it, or pass it with the objects.',
    );
    return { format: 'missing', json: undefined, obstacles };
  }
  if (!secret || !entries) {
    const obstacles = about(
      'input-invalid',
      'cannot be read.',
      'Give base64 in data, or text in stringData.',
    );
    return { format: 'unreadable', json: undefined, obstacles };
  }
  const found = formatOf(secret.type, [...entries.keys()]);
  const format = found === 'ambiguous' ? (planning.options.ambiguousSecrets ?? 'block') : found;
  if (format === 'legacy') return { format, secret, ...readLegacy(planning, secretName, entries) };
  if (format === 'block') {
    const others = [...entries.keys()].filter((key) => key !== CREDENTIALS_KEY);
    const obstacles = about(
      'secret-ambiguous',
      `has the key "credentials" beside ${others.slice(0, 10).map(quote).join(', ')}, so it could be in either format.`,
      "Remove the other keys if it holds a JSON document, or set ambiguousSecrets to 'legacy' or 'document'.",
    );
    return { format: 'ambiguous', json: undefined, obstacles };
  }
  const json = documentOf(secret, planning);
  const hint =
    'Put one JSON object there, within the limits, and with every number in the range of a 64-bit float.';
  const obstacles =
    json === undefined ? about('credentials-invalid', 'has no valid "credentials" key.', hint) : [];
  return { format: 'document', secret, json, obstacles };
}

/** The keys whose values are not UTF-8. */
export function binaryKeysOf(entries: SecretEntries | undefined): string[] {
  return [...(entries ?? [])].filter(([, bytes]) => decodeUtf8(bytes) === undefined).map(([key]) => key);
}

/** All entries as strings, in the very bytes that Korifi's controller writes, so that neither rewrites the other. */
function readLegacy(
  { options }: Planning,
  name: string,
  entries: SecretEntries,
): Pick<Source, 'json' | 'obstacles'> {
  const { binaryValues = 'block', dropAddedType } = options;
  const members: Member[] = [];
  const obstacles: Obstacle[] = [];
  for (const [key, bytes] of [...entries].sort(([a], [b]) => compareUtf8(a, b))) {
    const text = decodeUtf8(bytes);
    if (dropAddedType && key === 'type' && text === USER_PROVIDED) continue;
    if (text !== undefined) members.push([key, encodeGoString(text)]);
    else if (binaryValues === 'base64') members.push([key, encodeGoString(encodeBase64(bytes))]);
    else if (binaryValues === 'replace') members.push([key, encodeBytesLikeGo(bytes)]);
    else {
      obstacles.push({
        code: 'value-not-text',
        path: SECRET_NAME,
        message: `The key ${quote(key)} of the Secret ${quote(name)} holds bytes that are not UTF-8, which JSON cannot carry.`,
        hint: "Store the value as text, or set binaryValues to 'base64' and have the apps decode it.",
      });
    }
  }
  return { json: obstacles.length > 0 ? undefined : joinMembers(members, encodeGoString), obstacles };
}

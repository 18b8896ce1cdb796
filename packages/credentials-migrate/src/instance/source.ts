import {
  type ClusterObject,
  capDiagnostics,
  compareUtf8,
  decodeUtf8,
  encodeBase64,
  type Hint,
  hint,
  MAX_SECRET_BYTES,
  option,
  quote,
  utf8Length,
} from '@pureplane/core/internal';
import {
  CREDENTIALS_KEY,
  encodeGoString,
  entriesOf,
  formatOf,
  joinMembers,
  type KorifiInstance,
  type Member,
  membersOf,
  type SecretEntries,
  USER_PROVIDED,
} from '@pureplane/vcap-services-builder/internal';
import type { MigrationCode } from '../codes.js';
import type { Planning } from '../planning/planning.js';
import { documentOf } from '../planning/secrets.js';
import type { Obstacle, Source } from '../planning/state.js';
import { encodeBytesLikeGo } from './binary.js';

/** The field through which an instance's findings about its Secret are reported. */
export const SECRET_NAME = ['spec', 'secretName'];

/** Reads an instance's Secret as a JSON document, whichever format it is in. */
export function readSource(planning: Planning, { namespace, secretName }: KorifiInstance): Source {
  const secret = planning.draft.get('Secret', namespace, secretName);
  if (secret) {
    const source = planning.sources.get(secret) ?? readSecret(planning, secret, secretName);
    planning.sources.set(secret, source);
    return source;
  }
  const cause = planning.snapshot.whyUnreadable('Secret', namespace, secretName);
  if (cause) {
    const problem = `cannot be read at ${quote(cause.path.join('.'))}. ${cause.message}`;
    const obstacles = about(secretName, 'input-invalid', problem, cause.hint ?? 'Correct it.');
    return { format: 'unreadable', json: undefined, obstacles };
  }
  const obstacles = about(
    secretName,
    'secret-not-found',
    'does not exist.',
    'Restore it, or pass it with the objects.',
  );
  return { format: 'missing', json: undefined, obstacles };
}

function about(secretName: string, code: MigrationCode, problem: string, hint: Hint): Obstacle[] {
  return [{ code, path: SECRET_NAME, message: `The Secret ${quote(secretName)} ${problem}`, hint }];
}

function readSecret(planning: Planning, secret: ClusterObject, secretName: string): Source {
  const entries = entriesOf(secret);
  if (!entries) {
    const remedy = 'Give base64 in data, or text in stringData.';
    return {
      format: 'unreadable',
      json: undefined,
      obstacles: about(secretName, 'input-invalid', 'cannot be read.', remedy),
    };
  }
  const found = formatOf(secret.type, [...entries.keys()]);
  const format = found === 'ambiguous' ? (planning.options.ambiguousSecrets ?? 'block') : found;
  if (format === 'legacy') return { format, secret, ...readLegacy(planning, secretName, entries) };
  if (format === 'block') {
    const others = [...entries.keys()].filter((key) => key !== CREDENTIALS_KEY);
    const obstacles = about(
      secretName,
      'secret-ambiguous',
      `has the key "credentials" beside ${others.slice(0, 10).map(quote).join(', ')}, so it could be in either format.`,
      hint`Remove the other keys if it holds a JSON document, or set ${option('ambiguousSecrets', 'legacy')} or ${option('ambiguousSecrets', 'document')}.`,
    );
    return { format: 'ambiguous', json: undefined, obstacles };
  }
  const json = documentOf(secret, planning);
  const remedy =
    'Put one JSON object there, within the limits, and with every number in the range of a 64-bit float.';
  const obstacles =
    json === undefined
      ? about(secretName, 'credentials-invalid', 'has no valid "credentials" key.', remedy)
      : [];
  return { format: 'document', secret, json, obstacles };
}

/** Why a document is too large for a Secret. */
export function findSizeObstacles(json: string): Obstacle[] {
  const bytes = utf8Length(json);
  if (bytes <= MAX_SECRET_BYTES) return [];
  const [key] = membersOf(json).reduce((largest, member) =>
    member[1].length > largest[1].length ? member : largest,
  );
  const message = `As JSON the credentials take ${bytes} bytes, and a Secret holds ${MAX_SECRET_BYTES}. The largest is ${quote(key)}.`;
  return [
    {
      code: 'secret-too-large',
      path: SECRET_NAME,
      message,
      hint: 'Move large values out of the credentials.',
    },
  ];
}

/** The keys whose values are not UTF-8. */
export function binaryKeysOf(entries: SecretEntries | undefined): string[] {
  return [...(entries ?? [])].filter(([, bytes]) => decodeUtf8(bytes) === undefined).map(([key]) => key);
}

/** All entries as strings, in the very bytes that Korifi's controller writes, so that neither rewrites the other. */
function readLegacy(
  { options, limits }: Planning,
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
        hint: hint`Store the value as text, or set ${option('binaryValues', 'base64')} and have the apps decode it.`,
      });
    }
  }
  if (obstacles.length > 0) return { json: undefined, obstacles: capDiagnostics(obstacles, limits) };
  const json = joinMembers(members, encodeGoString);
  const oversize = findSizeObstacles(json);
  return { json: oversize.length > 0 ? undefined : json, obstacles: oversize };
}

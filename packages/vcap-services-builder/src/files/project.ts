import type { Result } from '@pureplane/core';
import {
  capDiagnostics,
  checkOptions,
  compareUtf8,
  conclude,
  createReporter,
  FLAG,
  hint,
  isSecretKey,
  MAX_SECRET_BYTES,
  oneOf,
  option,
  quote,
  type Reporter,
  succeed,
  utf8Length,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import {
  type CredentialsEncoding,
  type CredentialsRules,
  ENCODING,
  type ParseCredentialsOptions,
  readCredentials,
  resolveRules,
} from '../credentials/parse.js';
import { capResult } from '../findings.js';
import { LONE_SURROGATES } from '../json/compact.js';
import { membersOf, stringOf } from '../json/members.js';
import { BINDING_TYPE_PREFIX, USER_PROVIDED } from '../platform.js';
import { fileContentOf, topLevelOf } from './content.js';

/** The file that tells `@sap/xsenv`, and our reader, which entries hold JSON. */
export const DESCRIPTOR = '.metadata';

/** Sorted JSON has whole pairs written out, so a surrogate that is still an escape is a lone one. */
const ESCAPED_SURROGATE = /(?<!\\)(?:\\\\)*\\ud[89a-f]/;

/** Options of {@link projectCredentials}. */
export interface ProjectCredentialsOptions extends ParseCredentialsOptions {
  /**
   * How nested values are written. The default, `sorted`, gives Korifi's bytes but keeps numbers.
   * `korifi` also copies its handling of a `type` that is empty or not a string.
   */
  readonly encoding?: CredentialsEncoding | undefined;
  /** By default `user-provided`. */
  readonly instanceType?: 'user-provided' | 'managed' | undefined;
  /** Leave out, with a warning, the keys that a Secret cannot hold. By default they fail. */
  readonly skipInvalidKeys?: boolean | undefined;
  /** Add a `.metadata` entry, from which readers restore the JSON types. */
  readonly descriptor?: boolean | undefined;
}

/** Credentials as a flat Secret. */
export type Projection = {
  /** The Secret's `type`. */
  secretType: string;
  /** The Secret's `stringData`: one file each. */
  entries: Record<string, string>;
  /** `spec.type` and `spec.provider` of the ServiceBinding that mounts it. */
  serviceBinding: { type: string; provider?: string };
};

/**
 * Flattens credentials, given as JSON text or as a value, into the Secret that servicebinding.io mounts.
 * A string becomes its file's content and any other value its JSON. `type` is added if it is missing.
 *
 * @example
 * unwrap(projectCredentials({ a: 'b', c: { d: 'e' } })).entries;
 * // { a: 'b', c: '{"d":"e"}', type: 'user-provided' }
 */
export function projectCredentials(
  credentials: string | object,
  options: ProjectCredentialsOptions = {},
): Result<Projection, VcapCode> {
  checkOptions(options, {
    encoding: ENCODING,
    instanceType: oneOf(USER_PROVIDED, 'managed'),
    skipInvalidKeys: FLAG,
    descriptor: FLAG,
  });
  const rules = resolveRules({ ...options, encoding: options.encoding ?? 'sorted' });
  const { instanceType = USER_PROVIDED } = options;
  const read = readMembers(credentials, rules);
  if (!read.ok) return capResult(read, rules.limits);
  const { value: members, diagnostics } = read;
  const report = createReporter(diagnostics);

  const ownType = stringOf(members.get('type'))?.replace(LONE_SURROGATES, '\ufffd');
  const likeKorifi = rules.encoding === 'korifi';
  const type = likeKorifi ? (ownType ?? instanceType) : ownType || instanceType;
  if (!ownType && members.has('type') && !likeKorifi) {
    const message = `The credential "type" is empty or not a string, so the binding's type is "${type}".`;
    report.warning(
      'key-replaced',
      ['type'],
      message,
      'Give a name such as "postgresql", or use another key.',
    );
  }
  const addsType = likeKorifi ? !members.has('type') && instanceType === USER_PROVIDED : !ownType;
  if (addsType) members.set('type', JSON.stringify(type));
  dropInvalidKeys(members, options.skipInvalidKeys ?? false, report);

  const sorted =
    rules.encoding === 'exact' ? [...members] : [...members].sort(([a], [b]) => compareUtf8(a, b));
  const files = new Map(sorted.map((member) => [member[0], fileContentOf(member, [], report)]));
  if (!likeKorifi) noteDifferences(members, rules.encoding, report);
  if (options.descriptor) addDescriptor(files, members, addsType, report);
  checkSize(files, report);
  const provider = likeKorifi || stringOf(members.get('provider')) ? files.get('provider') : undefined;
  return conclude(
    {
      secretType: BINDING_TYPE_PREFIX + (instanceType === 'managed' ? instanceType : type),
      entries: Object.fromEntries(files),
      serviceBinding: { type: files.get('type') || instanceType, ...(provider && { provider }) },
    },
    capDiagnostics(diagnostics, rules.limits),
  );
}

function readMembers(credentials: unknown, rules: CredentialsRules): Result<Map<string, string>, VcapCode> {
  const given = readCredentials(credentials, { ...rules, encoding: 'exact', forKorifi: false });
  if (!given.ok) return given;
  // Encoding merges repeated keys, so they are looked for before it.
  topLevelOf(given.value, [], createReporter(given.diagnostics));
  const encoded = readCredentials(given.value, { ...rules, keepNull: false });
  if (!encoded.ok) return encoded;
  return succeed(new Map(membersOf(encoded.value)), [...given.diagnostics, ...encoded.diagnostics]);
}

/** Says where Korifi's controller would write something else, and so rewrite what we write. */
function noteDifferences(
  members: ReadonlyMap<string, string>,
  encoding: CredentialsEncoding,
  report: Reporter<VcapCode>,
): void {
  const asKorifi = option('encoding', 'korifi');
  if (members.has('provider') && stringOf(members.get('provider')) === undefined) {
    const message =
      'The credential "provider" is not a string, so the ServiceBinding gets no provider. Korifi puts its JSON there.';
    report.warning('provider-ignored', ['provider'], message, hint`Give a string, or use ${asKorifi}.`);
  }
  for (const [key, json] of encoding === 'sorted' ? members : []) {
    if (json.startsWith('"') || !ESCAPED_SURROGATE.test(json)) continue;
    const message = `The value of ${quote(key)} has half a surrogate pair. It stays an escape here, and Korifi writes U+FFFD.`;
    report.warning('value-not-text', [key], message, hint`Give binary values as base64, or use ${asKorifi}.`);
  }
}

function dropInvalidKeys(members: Map<string, string>, skip: boolean, report: Reporter<VcapCode>): void {
  const rule = 'Use up to 253 letters, digits, "-", "_" and ".", not "." alone and not starting with "..".';
  for (const key of members.keys()) {
    if (isSecretKey(key)) continue;
    members.delete(key);
    const message = `A Secret cannot hold the key ${quote(key)}`;
    if (skip) report.warning('key-dropped', [key], `${message}, so it gets no file.`, rule);
    else
      report.error(
        'key-invalid',
        [key],
        `${message}.`,
        hint`${rule} Or nest it, or set ${option('skipInvalidKeys')}.`,
      );
  }
}

function addDescriptor(
  files: Map<string, string>,
  members: ReadonlyMap<string, string>,
  addsType: boolean,
  report: Reporter<VcapCode>,
): void {
  if (files.has(DESCRIPTOR)) {
    const message = `The descriptor would overwrite the credential "${DESCRIPTOR}".`;
    report.error(
      'key-invalid',
      [DESCRIPTOR],
      message,
      hint`Rename that credential, or go without ${option('descriptor')}.`,
    );
    return;
  }
  const credentialProperties = [...members]
    .filter(([name]) => name !== 'type' || !addsType)
    .map(([name, json]) => ({ name, format: json.startsWith('"') ? 'text' : 'json' }));
  // xsenv hides a binding whose descriptor does not list `type` here.
  const metaDataProperties = [{ name: 'type', format: 'text' }];
  files.set(DESCRIPTOR, JSON.stringify({ metaDataProperties, credentialProperties }));
}

function checkSize(files: ReadonlyMap<string, string>, report: Reporter<VcapCode>): void {
  const sizes = Array.from(files, ([key, content]) => ({ key, bytes: utf8Length(content) }));
  const total = sizes.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= MAX_SECRET_BYTES) return;
  const { key, bytes } = sizes.reduce((largest, size) => (size.bytes > largest.bytes ? size : largest));
  report.error(
    'secret-too-large',
    [key],
    `The files take ${total} bytes, and a Secret holds ${MAX_SECRET_BYTES}. The largest is ${quote(key)}, with ${bytes}.`,
    'Move large values out of the credentials.',
  );
}

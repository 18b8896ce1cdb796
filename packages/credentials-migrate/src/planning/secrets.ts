import type { NewObjectMeta } from '@pureplane/core';
import type { ClusterObject } from '@pureplane/core/internal';
import { parseCredentials } from '@pureplane/vcap-services-builder';
import {
  CREDENTIALS_KEY,
  encodeEntries,
  entriesOf,
  sortJson,
  textEntry,
} from '@pureplane/vcap-services-builder/internal';
import type { Planning } from './planning.js';

/** Text entries by key. */
export type TextEntries = Readonly<Record<string, string>>;

/** The JSON document in a Secret, or `undefined` unless it has one that Korifi can read. */
export function documentOf(
  secret: ClusterObject | undefined,
  { limits, options }: Planning,
): string | undefined {
  const text = secret && textEntry(entriesOf(secret), CREDENTIALS_KEY);
  if (options.encoding === 'korifi' && text?.trim() === 'null') return 'null';
  const parsed = text === undefined ? undefined : parseCredentials(text, { limits });
  return parsed?.ok && !parsed.diagnostics.some(({ code }) => code === 'number-out-of-range')
    ? parsed.value
    : undefined;
}

/** Whether two compact documents hold the same values. Key order and escapes make no difference. */
export function isSameDocument(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && (a === b || sortJson(a) === sortJson(b));
}

/** Whether a Secret holds these entries and no others. */
export function holdsEntries(secret: ClusterObject, entries: TextEntries): boolean {
  const held = entriesOf(secret);
  const wanted = Object.entries(entries);
  return held?.size === wanted.length && wanted.every(([key, text]) => textEntry(held, key) === text);
}

/** A Secret with these entries in place of its own. */
export function withEntries(
  planning: Planning,
  { stringData: _, ...secret }: ClusterObject,
  entries: TextEntries,
): ClusterObject {
  return { ...secret, data: dataOf(planning, entries) };
}

/** Plans a new Secret. */
export function createSecret(
  planning: Planning,
  metadata: NewObjectMeta,
  type: string,
  entries: TextEntries,
): ClusterObject {
  return planning.draft.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata,
    type,
    data: dataOf(planning, entries),
  });
}

/** The `data` for these entries, counted towards the limit on the plan. */
export function dataOf(planning: Planning, entries: TextEntries): Record<string, string> {
  const data = encodeEntries(entries);
  for (const [key, value] of Object.entries(data)) planning.spend(key, value);
  return data;
}

import type { Diagnostic, KubernetesObject } from '@pureplane/core';
import { decodeBase64, decodeUtf8, encodeBase64, encodeUtf8, isRecord } from '@pureplane/core/internal';
import type { Budget } from '../limits.js';
import { BINDING_TYPE_PREFIX } from '../platform.js';

/** The one entry of a Secret that holds a JSON document. */
export const CREDENTIALS_KEY = 'credentials';

/** The decoded entries of a Secret. */
export type SecretEntries = ReadonlyMap<string, Uint8Array>;

/** One entry per credential, one JSON document, something that could be either, or nothing at all. */
export type SecretFormat = 'legacy' | 'document' | 'ambiguous' | 'empty';

/** A Secret's entries, with `stringData` laid over `data`, or `undefined` if a server would refuse them. */
export function entriesOf(secret: KubernetesObject): SecretEntries | undefined {
  const entries = new Map<string, Uint8Array>();
  const sources = [
    [secret.data ?? {}, decodeBase64],
    [secret.stringData ?? {}, encodeUtf8],
  ] as const;
  for (const [source, decode] of sources) {
    if (!isRecord(source)) return undefined;
    for (const [key, value] of Object.entries(source)) {
      const text = value ?? '';
      const bytes = typeof text === 'string' ? decode(text) : undefined;
      if (bytes === undefined) return undefined;
      entries.set(key, bytes);
    }
  }
  return entries;
}

/** A Secret's keys, without decoding its values. */
export function keysOf({ data, stringData }: KubernetesObject): string[] {
  return [...new Set([data, stringData].flatMap((source) => (isRecord(source) ? Object.keys(source) : [])))];
}

/** Counts a Secret before it is decoded, and returns the refusal if that passes a limit. */
export function spendSecret(
  { data, stringData }: KubernetesObject,
  budget: Budget,
): Diagnostic<'limit-exceeded'> | undefined {
  for (const [field, source] of Object.entries({ data, stringData })) {
    if (!isRecord(source)) continue;
    for (const key of Object.keys(source)) {
      const value = source[key];
      const excess = budget.spend(key.length + (typeof value === 'string' ? value.length : 0), 1);
      if (excess) return { ...excess, path: [field, key] };
    }
  }
  return undefined;
}

/** An entry as text, or `undefined` if it is missing or binary. */
export function textEntry(entries: SecretEntries | undefined, key: string): string | undefined {
  const bytes = entries?.get(key);
  return bytes && decodeUtf8(bytes);
}

/** The `data` of a Secret with these entries. */
export function encodeEntries(entries: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(entries).map(([key, text]) => [key, encodeBase64(text)]));
}

/** Korifi goes by the type alone. The keys are needed too, since hand-made flat Secrets are `Opaque`. */
export function formatOf(type: unknown, keys: readonly string[]): SecretFormat {
  if (typeof type === 'string' && type.startsWith(BINDING_TYPE_PREFIX)) return 'legacy';
  if (keys.includes(CREDENTIALS_KEY)) return keys.length === 1 ? 'document' : 'ambiguous';
  return keys.length > 0 ? 'legacy' : 'empty';
}

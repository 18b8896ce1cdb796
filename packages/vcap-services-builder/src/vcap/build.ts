import type { Result } from '@pureplane/core';
import {
  append,
  checkOptions,
  compareUtf8,
  conclude,
  createReporter,
  escapeLikeGo,
  FLAG,
  quote,
  required,
  utf8Length,
} from '@pureplane/core/internal';
import type { VcapCode } from '../codes.js';
import { ENCODING } from '../credentials/parse.js';
import { capResult } from '../findings.js';
import { encodeGoString } from '../json/go.js';
import { joinMembers } from '../json/members.js';
import { limitsOf } from '../limits.js';
import type { Platform } from '../platform.js';
import { PLATFORM } from '../platform.js';
import type { Binding } from './binding.js';
import { buildEntries, type Entry, type EntryOptions } from './entries.js';

/** The longest value that a process can start with: Linux allows 131072 bytes for `NAME=value` and its NUL. */
export const MAX_VCAP_SERVICES_BYTES = 131_057;

const SHARES_SHOWN = 10;
/** `&` becomes `\u0026`. */
const MAX_ESCAPE_GROWTH = 6;

/** Options of {@link buildVcapServices}. */
export interface BuildVcapServicesOptions extends EntryOptions {
  /** The size above which it fails. By default {@link MAX_VCAP_SERVICES_BYTES}. */
  readonly maxBytes?: number | undefined;
}

/** What one binding takes of VCAP_SERVICES. */
export type BindingShare = { guid: string; name: string; bytes: number };

/** The value of the variable. */
export type VcapServices = {
  text: string;
  /** The size of `text` in UTF-8. */
  bytes: number;
  /** One for each entry, in the order of the bindings. */
  shares: BindingShare[];
};

/**
 * Builds an app's VCAP_SERVICES, with each binding's credentials exactly as given.
 * It fails if no process could start with the value, and then says which bindings take the room.
 *
 * @example
 * const instance = { guid: 'i1', name: 'db', type: 'user-provided' } as const;
 * const bindings = [{ guid: 'b1', instance, credentials: { a: 'b', c: { d: 'e' } } }];
 * unwrap(buildVcapServices(bindings, { platform: 'korifi' })).text; // '{"user-provided":[{"label":…'
 */
export function buildVcapServices(
  bindings: readonly Binding[],
  options: BuildVcapServicesOptions,
): Result<VcapServices, VcapCode> {
  checkOptions(options, {
    platform: required(PLATFORM),
    encoding: ENCODING,
    skipUnavailable: FLAG,
    keepNull: FLAG,
  });
  return capResult(buildVariable(bindings, options), limitsOf(options));
}

/** {@link buildVcapServices} with all its diagnostics. */
export function buildVariable(
  bindings: readonly Binding[],
  options: BuildVcapServicesOptions,
): Result<VcapServices, VcapCode> {
  const { platform, maxBytes = MAX_VCAP_SERVICES_BYTES } = options;
  if (!(maxBytes >= 0)) throw new RangeError('maxBytes must be 0 or more.');
  const entries = buildEntries(bindings, options);
  if (!entries.ok) return entries;
  const text = joinEntries(entries.value, platform);
  const bytes = utf8Length(text);
  const shares = entries.value.map(({ binding, name, json }) => ({
    guid: binding.guid,
    name,
    bytes: bytes === text.length ? json.length : utf8Length(json),
  }));

  const report = createReporter(entries.diagnostics);
  const hint = 'Shrink or unbind the largest, or deliver the bindings as files.';
  if (bytes > maxBytes) {
    const message = `VCAP_SERVICES takes ${bytes} bytes, and the most is ${maxBytes}. ${describeShares(shares)}`;
    report.error('vcap-too-large', [], message, hint);
  } else if (platform === 'korifi' && bytes * MAX_ESCAPE_GROWTH > maxBytes) {
    const escaped = escapeLikeGo(text);
    const escapedBytes = escaped === text ? bytes : utf8Length(escaped);
    if (escapedBytes > maxBytes) {
      const message = `With Korifi's escapes VCAP_SERVICES would take ${escapedBytes} bytes, and the most is ${maxBytes}.`;
      report.warning('vcap-too-large', [], `${message} ${describeShares(shares)}`, hint);
    }
  }
  return conclude({ text, bytes, shares }, entries.diagnostics);
}

/** Entries by label: sorted on Korifi, and by first appearance on CF. */
export function groupEntries(entries: readonly Entry[], platform: Platform): [string, Entry[]][] {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) append(groups, entry.label, entry);
  return platform === 'korifi' ? [...groups].sort(([a], [b]) => compareUtf8(a, b)) : [...groups];
}

/** The largest shares, as a sentence. */
export function describeShares(shares: readonly BindingShare[]): string {
  const largest = shares.toSorted((a, b) => b.bytes - a.bytes).slice(0, SHARES_SHOWN);
  const parts = largest.map(({ name, guid, bytes }) => `${quote(name)} (binding ${quote(guid)}) ${bytes}`);
  if (shares.length > largest.length) parts.push(`and ${shares.length - largest.length} smaller`);
  return `Bytes by binding: ${parts.join(', ') || 'none'}.`;
}

function joinEntries(entries: readonly Entry[], platform: Platform): string {
  return joinMembers(
    groupEntries(entries, platform).map(([label, group]) => [
      label,
      `[${group.map(({ json }) => json).join(',')}]`,
    ]),
    platform === 'korifi' ? encodeGoString : JSON.stringify,
  );
}

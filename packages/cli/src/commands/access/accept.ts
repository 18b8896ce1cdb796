import { createHash } from 'node:crypto';
import type { Invocation } from '../../command.js';
import { nameOf } from '../../io/files.js';

const FINGERPRINT = /\b[\da-f]{16}\b/g;

/** A short hash of some facts. The order of keys has no say in it, and neither has that of a `Set`. */
export function fingerprintOf(...facts: readonly unknown[]): string {
  return createHash('sha256').update(canonical(facts)).digest('hex').slice(0, 16);
}

function canonical(value: unknown): string {
  if (value instanceof Set) return `{${[...new Set([...value].map(canonical))].sort().join()}}`;
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  return canonical(new Set(Object.entries(value).filter(([, member]) => member !== undefined)));
}

/** An entry of the file of `--accept`. */
export interface Acceptance {
  readonly fingerprint: string;
  readonly file: string;
  readonly line: number;
}

/** Reads fingerprints, one to a line and with `#` for comments. A list in YAML or JSON reads the same. */
export async function readAcceptances(
  { files, limits }: Invocation,
  paths: readonly string[],
): Promise<Acceptance[]> {
  const entries: Acceptance[] = [];
  for (const path of paths) {
    const text = (await files.readText(path, limits.maxInputBytes)) ?? '';
    for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
      const [entry = ''] = line.toLowerCase().split('#');
      // A word that is no fingerprint is kept too, so that it is reported as accepting nothing.
      const words =
        entry.match(FINGERPRINT) ?? (entry.includes(':') ? [] : (/\w[\w-]*/.exec(entry)?.slice(0, 1) ?? []));
      for (const fingerprint of words) entries.push({ fingerprint, file: nameOf(path), line: index + 1 });
    }
  }
  return entries;
}

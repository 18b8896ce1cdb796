import type { FieldPath } from '@pureplane/core';
import { isRecord } from '@pureplane/core/internal';

/** The path of every member and item in a value, at any depth. */
export function pathsIn(value: unknown, at: FieldPath): FieldPath[] {
  const entries = Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, member]) => [[...at, key], ...pathsIn(member, [...at, key])]);
}

/** A copy without some members and items. */
export function without<T>(whole: T, paths: FieldPath[]): T {
  const gone = new Set(paths.map((path) => path.join('\n')));
  function prune(value: unknown, at: string): unknown {
    if (Array.isArray(value))
      return value.flatMap((item, index) => (gone.has(at + index) ? [] : [prune(item, `${at}${index}\n`)]));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, member]) =>
        gone.has(at + key) ? [] : [[key, prune(member, `${at}${key}\n`)]],
      ),
    );
  }
  return JSON.parse(JSON.stringify(prune(whole, '')));
}

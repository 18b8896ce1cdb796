import type { Result } from '@pureplane/core';

/** A mebibyte. */
export const MiB = 1 << 20;

/** A text of nothing but `unit`, by default just within `maxInputBytes`. */
export function fill(unit: string, length = 31 * MiB): string {
  return unit.repeat(length / unit.length);
}

/** A list of `count` items. */
export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** An object nested `depth` levels deep. */
export function nested(depth: number): object {
  return times(depth, () => 0).reduce<object>((inner) => ({ a: inner }), {});
}

/** The limit that a result names, or else its first error's code, or else `ok`. */
export function outcomeOf({ diagnostics }: Result<unknown>): string {
  const [limit] = diagnostics.flatMap(({ message }) => /(?<=limit )max\w+/.exec(message) ?? []);
  return limit ?? diagnostics.find(({ severity }) => severity === 'error')?.code ?? 'ok';
}

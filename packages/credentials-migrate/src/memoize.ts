import { remember } from '@pureplane/core/internal';
/** Computes each key's value once. Thousands of bindings can ask the same about one instance or Secret. */
export function memoize<Key, Value extends NonNullable<unknown>>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => remember(known, key, () => compute(key));
}

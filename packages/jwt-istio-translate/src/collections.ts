import { append } from '@pureplane/core/internal';

/** The items by key, in the order of first appearance. */
export function groupBy<Key, Value>(items: Iterable<Value>, keyOf: (item: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** The first item of each key. */
export function distinct<Value>(
  items: Iterable<Value>,
  keyOf: (item: Value) => unknown = (item) => item,
): Value[] {
  const first = new Map<unknown, Value>();
  for (const item of items) {
    const key = keyOf(item);
    if (!first.has(key)) first.set(key, item);
  }
  return [...first.values()];
}

/** `{ ...base, ...changes }` for our own shapes on a hot path, where V8 is several times slower at a spread that adds keys. */
export function merge<Base extends object, Changes extends object>(
  base: Base,
  changes: Changes,
): Base & Changes {
  return Object.assign({}, base, changes);
}

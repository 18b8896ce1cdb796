import { append, remember } from '@pureplane/core/internal';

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

/** A function that works its value out when it is first called. */
export function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

/** A function that gives two items one number if they are described by the same JSON. Comparing each two would cost their size. */
export function classifier<Item extends object>(describe: (item: Item) => unknown): (item: Item) => number {
  const known = once(() => ({ items: new Map<Item, number>(), values: new Map<string, number>() }));
  return (item) => {
    const { items, values } = known();
    const classify = (): number => remember(values, JSON.stringify(describe(item)), () => values.size);
    return items.get(item) ?? remember(items, item, classify);
  };
}

/** `{ ...base, ...changes }` for our own shapes on a hot path, where V8 is several times slower at a spread that adds keys. */
export function merge<Base extends object, Changes extends object>(
  base: Base,
  changes: Changes,
): Base & Changes {
  return Object.assign({}, base, changes);
}

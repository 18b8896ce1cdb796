import type { FieldPath } from '../diagnostics/result.js';
import { isRecord } from '../json/value.js';

/**
 * The items of a `List`, a `SecretList` and the like, or `undefined` for anything else. The server leaves
 * `apiVersion` and `kind` out of a typed list's items, so they are put back.
 */
function itemsOf(value: Record<string, unknown>): unknown[] | undefined {
  if (typeof value.kind !== 'string' || !value.kind.endsWith('List')) return undefined;
  const { apiVersion, items } = value;
  const kind = value.kind.slice(0, -'List'.length);
  // A custom kind may well end in "List"; without `items` it is an object like any other.
  if (!Array.isArray(items)) return items === null || (items === undefined && kind === '') ? [] : undefined;
  if (kind === '') return items;
  return items.map((item: unknown) =>
    isRecord(item) && !item.kind ? { ...item, apiVersion: item.apiVersion || apiVersion, kind } : item,
  );
}

/** Lists of lists are legal but never deep, and the bound ends a list that holds itself. */
const MAX_LIST_DEPTH = 4;

/** What to do with the things in a value. */
export interface ItemVisitor {
  /** Returns false to stop. */
  item(item: unknown, path: FieldPath): boolean;
  list?(list: Record<string, unknown>, items: readonly unknown[]): void;
}

/** Visits a value, or each item if it is a list object. Returns false if the visitor stopped it. */
export function visitItems(value: unknown, path: FieldPath, visitor: ItemVisitor, depth = 0): boolean {
  if (depth >= MAX_LIST_DEPTH || !isRecord(value)) return visitor.item(value, path);
  const items = itemsOf(value);
  if (items === undefined) return visitor.item(value, path);
  visitor.list?.(value, items);
  return items.every((item, index) => visitItems(item, [...path, 'items', index], visitor, depth + 1));
}

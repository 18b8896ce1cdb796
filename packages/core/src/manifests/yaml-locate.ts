import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { FieldPath } from '../diagnostics/result.js';
import type { SourceDocument } from './document.js';

/** Scalars stay text and get their types afterwards. The library's check for repeated keys is quadratic. */
export const YAML_OPTIONS = { schema: 'failsafe', uniqueKeys: false, prettyErrors: false } as const;

/** Finds fields in one document of `text`. It parses again when first asked, so no tree is kept until then. */
export function locator(text: string, start: number, end: number): SourceDocument['offsetOf'] {
  let root: unknown;
  return (path: Readonly<FieldPath>): number => {
    root ??= parseDocument(text.slice(start, end), YAML_OPTIONS).contents;
    let node = root;
    let offset = offsetOfNode(node) ?? 0;
    for (const step of path) {
      const pair = isMap(node)
        ? node.items.findLast(({ key }) => isScalar(key) && key.source === step)
        : undefined;
      node = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.value;
      offset = offsetOfNode(pair?.key ?? node) ?? offset;
    }
    return start + offset;
  };
}

function offsetOfNode(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

/** Finds fields in a list that is too large to parse again, from the lines of its entries and the one after them. */
export function listLocator(
  text: string,
  start: number,
  lines: readonly number[],
): SourceDocument['offsetOf'] {
  let last: { entry: number; offsetOf: SourceDocument['offsetOf'] } | undefined;
  return ([key, index, ...path]: Readonly<FieldPath>): number => {
    if (key !== 'items' || typeof index !== 'number') return start;
    const entry = Math.min(index, lines.length - 2);
    if (last?.entry !== entry)
      last = { entry, offsetOf: locator(text, lines[entry] ?? start, lines[entry + 1] ?? start) };
    return last.offsetOf([index - entry, ...path]);
  };
}

import type { CST } from 'yaml';

// `kubectl get -o yaml` writes a whole cluster as one document. Its syntax tree would not fit in memory, so
// finished items are taken out of the parser's hands and read as they come.

/** Some finished entries of a document's top-level `items`. */
export interface ItemBatch {
  /** The entries as a document of their own, at the offset of their list. */
  readonly document: CST.Document;
  /** The offset of each entry's line, and last that of the entry after them. */
  readonly lineOffsets: number[];
}

/** Removes and returns the finished entries, if the parser is within a top-level `items`. */
export function takeFinishedItems(stack: readonly CST.Token[]): ItemBatch | undefined {
  const [, map, list] = stack;
  if (map?.type !== 'block-map' || list?.type !== 'block-seq') return undefined;
  const position = map.items.findIndex(({ key }) => key?.type === 'scalar' && key.source === 'items');
  if (position !== map.items.length - 1) return undefined;
  const dashes = list.items.flatMap(({ start }) => start.find(({ type }) => type === 'seq-item-ind') ?? []);
  // The parser may still move comments between the last two entries.
  const finished = dashes.length - 2;
  if (finished < 1) return undefined;
  return {
    document: {
      type: 'document',
      offset: list.offset,
      start: [],
      value: { ...list, items: list.items.splice(0, finished) },
    },
    lineOffsets: dashes.slice(0, finished + 1).map(({ offset }) => offset - list.indent),
  };
}

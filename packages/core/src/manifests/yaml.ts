import { isRecord, type JsonValue } from '../json/value.js';
import type { Source, SourceDocument } from './document.js';
import { listLocator, locator } from './yaml-locate.js';
import { readPlainYaml } from './yaml-plain.js';
import { contentStart, findItemLines, type Span, splitDocuments } from './yaml-split.js';
import { parseTree } from './yaml-tree.js';
import { YamlValueReader } from './yaml-value.js';

/** The characters of a list's entries that are read at a time. */
const BATCH_LENGTH = 16 * 1024;
const VALUES_PER_SKIPPED_DOCUMENT = 20;

/** The YAML documents of a file from `base` on. One with a syntax error is reported and skipped. */
export function* readYamlDocuments(source: Source, base: number): Generator<SourceDocument> {
  const { text } = source;
  for (const span of splitDocuments(text, base)) {
    const reader = new YamlValueReader(source);
    const lines = span.end - span.start > BATCH_LENGTH ? findItemLines(text, span) : undefined;
    const value = lines ? readList(source, reader, span, lines) : readPiece(source, reader, span);
    if (value == null) {
      source.spend('maxFileValues', VALUES_PER_SKIPPED_DOCUMENT, span.start);
    } else {
      const start = contentStart(text, span);
      const find = lines ? listLocator(text, start, lines) : locator(text, span.start, span.end);
      yield { value, start, offsetOf: (path) => (path.length === 0 ? start : find(path)) };
    }
    if (source.isStopped) return;
  }
}

/** The value of a document or of some entries of its `items`, or `undefined` once its fault is reported. */
function readPiece(
  source: Source,
  reader: YamlValueReader,
  span: Span,
  firstItem?: number,
): JsonValue | undefined {
  const { text, limits } = source;
  const isSmall = span.end - span.start <= limits.maxYamlTokens;
  const depth = limits.maxDepth - (firstItem === undefined ? 0 : 1);
  const plain = isSmall ? readPlainYaml(text.slice(span.start, span.end), depth) : undefined;
  if (plain) return source.spend('maxFileValues', plain.count, span.start) ? plain.value : undefined;
  const tree = parseTree(source, span);
  return tree && reader.readTree(tree, span, firstItem);
}

function readList(
  source: Source,
  reader: YamlValueReader,
  span: Span,
  lines: number[],
): JsonValue | undefined {
  const lineAt = (index: number): number => lines[index] ?? span.end;
  const head = readPiece(source, reader, { start: span.start, end: lineAt(0) });
  if (!isRecord(head)) return head;
  const items: JsonValue[] = [];
  for (let from = 0, to = 1; to < lines.length; to++) {
    if (to < lines.length - 1 && lineAt(to + 1) - lineAt(from) <= BATCH_LENGTH) continue;
    const batch = readPiece(source, reader, { start: lineAt(from), end: lineAt(to) }, items.length);
    if (!Array.isArray(batch)) return undefined;
    for (const item of batch) items.push(item);
    from = to;
  }
  const rest = { start: lineAt(lines.length - 1), end: span.end };
  const tail = readPiece(source, reader, rest);
  return tail === undefined ? undefined : reader.join({ ...head, items }, tail, rest);
}

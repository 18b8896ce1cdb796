import type { FieldPath } from '@pureplane/core';
import { getOwn, isRecord, jsonEqual, valueAt } from '@pureplane/core/internal';
import { parseDocuments } from '@pureplane/core/manifests';
import { isMap, isScalar, isSeq, type ParsedNode, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import { findComments, type Span, YamlSource } from './yaml-source.js';

/** How a new value comes from an old one, where equal keys and positions do not say it. */
export interface Lineage {
  /** For a new key, the old key whose place it takes. */
  readonly renamed?: Readonly<Record<string, string>>;
  /** For the list at an old path, the old index of each new item. A new item has none. */
  originsAt?(path: FieldPath): readonly (number | undefined)[] | undefined;
}

interface Replacement extends Span {
  readonly text: string;
}

/** A member of a map or an item of a list, from its key or dash to the end of its value. */
interface Entry extends Span {
  readonly step: string | number;
  readonly node: ParsedNode | null;
}

/** An entry of the new value, and the old one whose place it takes. */
interface Part {
  readonly step: string | number;
  readonly value: unknown;
  readonly from: number | undefined;
}

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/**
 * Changes one YAML or JSON document from `before` to `after`, leaving all other text as it is. No comment is lost
 * or repeated. The result is read again, and is `undefined` unless it gives `after`.
 */
export function editYaml(
  text: string,
  before: unknown,
  after: unknown,
  lineage: Lineage,
): string | undefined {
  if (jsonEqual(before, after)) return text;
  const document = parseDocument(text, { keepSourceTokens: true, uniqueKeys: false });
  if (document.errors.length > 0 || document.contents === null) return undefined;
  const editor = new Editor(new YamlSource(text, document), lineage, false);
  const change = editor.rewrite(document.contents, before, after, [], false);
  const edited = change && text.slice(0, change.start) + change.text + text.slice(change.end);
  if (edited === undefined) return undefined;
  const read = parseDocuments(edited);
  const commentsOf = (source: string): string[] =>
    findComments(source)
      .map(({ start, end }) => source.slice(start, end).trimEnd())
      .sort();
  return read.ok && jsonEqual(read.value, [after]) && jsonEqual(commentsOf(edited), commentsOf(text))
    ? edited
    : undefined;
}

class Editor {
  private readonly source: YamlSource;
  private readonly lineage: Lineage;
  /** Set for the second and later parts of an entry that is split, which get no comments. */
  private readonly isCopy: boolean;
  /** The comments that have moved with a value. */
  private readonly taken = new Set<Span>();

  constructor(source: YamlSource, lineage: Lineage, isCopy: boolean) {
    this.source = source;
    this.lineage = lineage;
    this.isCopy = isCopy;
  }

  /** The text for a node's new value, or `undefined` if its entry has to be written anew. */
  rewrite(
    node: ParsedNode | null,
    before: unknown,
    after: unknown,
    path: FieldPath,
    inFlow: boolean,
  ): Replacement | undefined {
    if (node === null) return undefined;
    const [start] = node.range;
    if (jsonEqual(before, after)) return { start, end: start, text: '' };
    if (
      isScalar(node) &&
      node.source !== '' &&
      (typeof after === 'string' || typeof after === 'number' || typeof after === 'boolean')
    )
      return { start, end: this.source.endOf(node), text: this.source.restate(node, after, inFlow) };
    if (!isMap<ParsedNode, ParsedNode | null>(node) && !isSeq<ParsedNode>(node)) return undefined;
    const entries = this.entriesOf(node);
    const parts = isMap(node) ? this.pairKeys(entries, before, after) : this.pairItems(entries, after, path);
    if (entries.length === 0 || parts.length === 0) return undefined;
    return node.flow
      ? this.rewriteFlow(entries, parts, before, path)
      : this.rewriteBlock(entries, parts, before, path);
  }

  private entriesOf(node: Collection): Entry[] {
    const { source } = this;
    if (isMap(node)) {
      return node.items.map(({ key, value }) => ({
        step: String(isScalar(key) ? key.value : ''),
        node: value,
        start: key.range[0],
        end: source.endOf(value && value.range[0] < value.range[1] ? value : key),
      }));
    }
    const tokens = node.srcToken?.type === 'block-seq' ? node.srcToken.items : [];
    const dashes = tokens.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'));
    return node.items.map((item, step) => ({
      step,
      node: item,
      start: dashes[step]?.offset ?? item.range[0],
      end: source.endOf(item),
    }));
  }

  /** Old keys keep their order. A new one takes the place of the key that it replaces, or follows its neighbour. */
  private pairKeys(entries: readonly Entry[], before: unknown, after: unknown): Part[] {
    // With a merge key, the entries are not the members.
    if (!isRecord(after) || !entries.every(({ step }) => valueAt(before, [step]) !== undefined)) return [];
    const parts: Part[] = entries.flatMap(({ step }, from) => {
      const value = valueAt(after, [step]);
      return value === undefined ? [] : [{ step, value, from }];
    });
    let position = 0;
    for (const [step, value] of Object.entries(after)) {
      const kept = parts.findIndex((part) => part.step === step);
      if (kept < 0 && value !== undefined) {
        const old = getOwn(this.lineage.renamed, step);
        const from = entries.findIndex(
          (entry, index) => entry.step === old && !parts.some((part) => part.from === index),
        );
        if (from >= 0)
          position = parts.findLastIndex((part) => part.from !== undefined && part.from < from) + 1;
        parts.splice(position++, 0, { step, value, from: from < 0 ? undefined : from });
      } else if (kept >= 0) position = kept + 1;
    }
    return parts;
  }

  private pairItems(entries: readonly Entry[], after: unknown, path: FieldPath): Part[] {
    const origins = this.lineage.originsAt?.(path);
    return (Array.isArray(after) ? after : []).map((value: unknown, step) => {
      const from = origins ? origins[step] : step;
      return { step, value, from: from !== undefined && from < entries.length ? from : undefined };
    });
  }

  /** An old entry's text within `span`, with its new value, unless it has to be written anew. */
  private amend(
    entry: Entry | undefined,
    span: Span | undefined,
    part: Part,
    before: unknown,
    path: FieldPath,
    inFlow: boolean,
  ): string | undefined {
    if (!entry || !span || (typeof part.step === 'string' && part.step !== entry.step)) return undefined;
    const change = this.rewrite(
      entry.node,
      valueAt(before, [entry.step]),
      part.value,
      [...path, entry.step],
      inFlow,
    );
    if (change?.text === '') return this.slice(span);
    return (
      change &&
      this.slice({ start: span.start, end: change.start }) +
        change.text +
        this.slice({ start: change.end, end: span.end })
    );
  }

  private rewriteBlock(
    entries: readonly Entry[],
    parts: readonly Part[],
    before: unknown,
    path: FieldPath,
  ): Replacement {
    const { source } = this;
    const first = entries[0]?.start ?? 0;
    const margin = ' '.repeat(source.columnOf(first));
    const spans = this.linesOf(entries, margin.length);
    const indented = (text: string): string => text.replace(/^(?=.)/gm, margin);
    const hoisted = (span: Span): string[] =>
      this.commentsIn(span).map(({ start, end }) => margin + source.text.slice(start, end));
    // New entries come first, since they take comments from old ones, even from a sibling's.
    const moved = new Map(
      parts.map((part) => [
        part,
        part.from === undefined ? this.writeBlock(part, this.findMoved(entries, part)) : '',
      ]),
    );
    const used = new Set<number | undefined>();
    const texts = parts.map((part): string => {
      const [entry, span] = part.from === undefined ? [] : [entries[part.from], spans[part.from]];
      if (!entry || !span) return indented(moved.get(part) ?? '');
      const editor = used.has(part.from) ? new Editor(source, this.lineage, true) : this;
      used.add(part.from);
      const lead =
        editor === this
          ? this.slice({ start: span.start, end: Math.max(span.start, source.lineStart(entry.start)) })
          : '';
      const own = { start: entry.start, end: span.end };
      const amended = editor.amend(entry, own, part, before, path, false);
      if (amended !== undefined) return lead + margin + amended;
      const written = indented(editor.writeBlock(part, entry.node));
      return lead + [...(editor === this ? hoisted(own) : []), written].join('\n');
    });
    // The comments of an entry that is gone stay about where it was.
    for (let index = spans.length - 1; index >= 0; index--) {
      const span = spans[index];
      if (span && !used.has(index))
        texts.splice(
          parts.findLastIndex(({ from }) => from !== undefined && from < index) + 1,
          0,
          ...hoisted(span),
        );
    }
    const start = spans[0]?.start ?? first;
    const text = texts.join('\n');
    return { start, end: spans.at(-1)?.end ?? first, text: start === first ? text.trimStart() : text };
  }

  /** Each entry with the comments above it, and those below it that are indented deeper than it is. */
  private linesOf(entries: readonly Entry[], column: number): Span[] {
    const { source } = this;
    const { text } = source;
    const deeper = new RegExp(`(?:\\n[ \\t]*(?=\\n))*\\n {${column + 1},}#.*`, 'y');
    const spans: Span[] = [];
    for (const entry of entries) {
      let end = source.lineEnd(entry.end);
      for (deeper.lastIndex = end; deeper.test(text); ) end = deeper.lastIndex;
      const previous = spans.at(-1);
      spans.push({ start: previous ? previous.end + 1 : this.startOfFirst(entry), end });
    }
    return spans;
  }

  /** The first item of a list may move, so it owns the comments above it too. */
  private startOfFirst({ step, start }: Entry): number {
    const { source } = this;
    let line = source.lineStart(start);
    if (typeof step === 'string' || source.text.slice(line, start).trim() !== '') return start;
    while (line > 0 && /^\s*(?:#|$)/.test(source.text.slice(source.lineStart(line - 1), line)))
      line = source.lineStart(line - 1);
    return line;
  }

  private rewriteFlow(
    entries: readonly Entry[],
    parts: readonly Part[],
    before: unknown,
    path: FieldPath,
  ): Replacement {
    const { source } = this;
    const [start, end] = [entries[0]?.start ?? 0, entries.at(-1)?.end ?? 0];
    const margin =
      source.marginAt(start).length === source.columnOf(start) ? source.marginAt(start) : undefined;
    const gaps = entries
      .slice(1)
      .map((next, index) => this.slice({ start: entries[index]?.end ?? 0, end: next.start }));
    const usual = gaps.find((gap) => !gap.includes('#')) ?? (margin === undefined ? ', ' : `,\n${margin}`);
    const used = new Set<number | undefined>();
    const texts = parts.map((part, index) => {
      const entry = part.from === undefined ? undefined : entries[part.from];
      const editor = used.has(part.from) ? new Editor(source, this.lineage, true) : this;
      used.add(part.from);
      const text =
        editor.amend(entry, entry, part, before, path, true) ??
        source.writeFlow(wrap(part), entry?.node, margin);
      return index === 0 ? text : (gaps[index - 1] ?? usual) + text;
    });
    return { start, end, text: texts.join('') };
  }

  /** The old node of a member that has moved up from a sibling, as v1alpha1's host does. */
  private findMoved(entries: readonly Entry[], { step }: Part): ParsedNode | null | undefined {
    const old = getOwn(this.lineage.renamed, String(step));
    return entries
      .flatMap(({ node }) => (isMap<ParsedNode, ParsedNode | null>(node) ? this.entriesOf(node) : []))
      .find((entry) => entry.step === old)?.node;
  }

  private writeBlock(part: Part, old: ParsedNode | null | undefined): string {
    const { source } = this;
    return source.writeBlock(wrap(part), old, (after) => {
      const [comment] = this.commentsIn({ start: after, end: source.lineEnd(after) });
      if (comment === undefined || source.text.slice(after, comment.start).trim() !== '') return undefined;
      this.taken.add(comment);
      return source.text.slice(comment.start + 1, comment.end);
    });
  }

  /** The comments in a stretch that still need a place. */
  private commentsIn(span: Span): Span[] {
    return this.isCopy ? [] : this.source.commentsIn(span).filter((comment) => !this.taken.has(comment));
  }

  private slice(span: Span): string {
    const { source } = this;
    let [text, from] = ['', span.start];
    for (const comment of this.isCopy ? source.commentsIn(span) : []) {
      const isWholeLine = source.marginAt(comment.start).length === source.columnOf(comment.start);
      text += source.text.slice(from, comment.start).replace(/[ \t]+$/, '');
      from = comment.end;
      if (isWholeLine && text.endsWith('\n')) text = text.slice(0, -1);
      else if (isWholeLine) from++;
    }
    return text + source.text.slice(from, span.end);
  }
}

function wrap({ step, value }: Part): unknown {
  return typeof step === 'string' ? { [step]: value } : [value];
}

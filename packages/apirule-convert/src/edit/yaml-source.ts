import { isRecord } from '@pureplane/core/internal';
import {
  CST,
  Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type ParsedNode,
  Parser,
  type Scalar,
  visit,
} from 'yaml';

/** A stretch of a document's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The comments of a YAML text, in order. */
export function findComments(text: string): Span[] {
  const comments: Span[] = [];
  const gather = (token: unknown): void => {
    if (typeof token !== 'object' || token === null) return;
    if (isRecord(token) && token.type === 'comment' && typeof token.offset === 'number')
      comments.push({ start: token.offset, end: token.offset + String(token.source).length });
    else Object.values(token).forEach(gather);
  };
  if (text.includes('#')) gather([...new Parser().parse(text)]);
  return comments.sort((a, b) => a.start - b.start);
}

/** A document's text with line feeds only, and how its author writes. */
export class YamlSource {
  readonly text: string;
  private readonly comments: readonly Span[];
  private readonly isJson: boolean;
  /** Minified JSON is one long line, which must not be searched again for each entry. */
  private readonly firstLineEnd: number;
  private readonly jsonStep: string | undefined;
  private indent: number | undefined;
  private indentsLists: boolean | undefined;

  constructor(text: string, document: Document.Parsed) {
    this.text = text;
    this.comments = findComments(text);
    this.isJson = /^\s*(?:\[\s*)?\{\s*"/.test(text);
    this.firstLineEnd = this.lineEnd(0);
    this.jsonStep = /\n([ \t]+)/.exec(text)?.[1];
    visit(document, {
      Pair: (_, { key, value }) => {
        if (!isScalar(key) || !isCollection(value) || value.flow || !key.range || !value.range) return;
        const step = this.columnOf(value.range[0]) - this.columnOf(key.range[0]);
        if (isSeq(value)) this.indentsLists ??= step > 0;
        else if (step > 0) this.indent ??= step;
      },
    });
  }

  commentsIn({ start, end }: Span): Span[] {
    return this.comments.filter((comment) => comment.start >= start && comment.start < end);
  }

  lineStart(offset: number): number {
    return offset <= this.firstLineEnd ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  lineEnd(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end < 0 ? this.text.length : end;
  }

  columnOf(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** The spaces at the start of a place's line. */
  marginAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(offset), offset))?.[0] ?? '';
  }

  /** Where a node's own text ends. The library's range of a block also takes in what follows it. */
  endOf(node: ParsedNode): number {
    const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
    if (last && 'key' in last) {
      const isEmpty = last.value === null || last.value.range[0] === last.value.range[1];
      return this.endOf(isEmpty || last.value === null ? last.key : last.value);
    }
    if (last) return this.endOf(last);
    return node.range[0] + this.text.slice(node.range[0], node.range[1]).trimEnd().length;
  }

  /** A scalar's new value, quoted as the old one was where that can hold it. */
  restate(node: Scalar.Parsed, value: string | number | boolean, inFlow: boolean): string {
    if (typeof value !== 'string') return String(value);
    if (node.type === 'BLOCK_LITERAL') {
      const [header, ...lines] = this.text.slice(node.range[0], this.endOf(node)).split('\n');
      const margin = /^ */.exec(lines.find((line) => line.trim() !== '') ?? '')?.[0] ?? '';
      return [
        header,
        ...value
          .trimEnd()
          .split('\n')
          .map((line) => line && margin + line),
      ].join('\n');
    }
    const type = value.includes('\n') || node.type === 'BLOCK_FOLDED' ? 'QUOTE_DOUBLE' : node.type;
    const token = CST.createScalarToken(value, {
      type: type ?? 'PLAIN',
      inFlow,
      implicitKey: true,
      indent: 0,
      end: [],
    });
    return CST.stringify(token);
  }

  /**
   * A new entry of a block, without its margin. A text that stood in `old` keeps its quotes, and takes along the
   * comment behind it, which may be a marker for a tool. `takeComment` gives that comment once.
   */
  writeBlock(
    entry: unknown,
    old: ParsedNode | null | undefined,
    takeComment: (after: number) => string | undefined,
  ): string {
    const document = this.dress(entry, old, takeComment);
    return document
      .toString({ indent: this.indent ?? 2, indentSeq: this.indentsLists ?? true, lineWidth: 0 })
      .trimEnd();
  }

  /** A new entry between brackets. In JSON, `margin` is that of an entry that has its own lines. */
  writeFlow(entry: unknown, old: ParsedNode | null | undefined, margin: string | undefined): string {
    const text = this.isJson
      ? JSON.stringify(entry, undefined, margin === undefined ? undefined : this.jsonStep)
      : this.dress(entry, old, () => undefined).toString({
          collectionStyle: 'flow',
          flowCollectionPadding: false,
          lineWidth: 0,
        });
    return text.trimEnd().slice(1, -1).trim().replaceAll(`\n${this.jsonStep}`, `\n${margin}`);
  }

  private dress(
    entry: unknown,
    old: ParsedNode | null | undefined,
    takeComment: (after: number) => string | undefined,
  ): Document {
    const written = new Map<unknown, Scalar>();
    const note = (node: unknown): void => {
      if (isScalar(node) && !written.has(node.value)) written.set(node.value, node);
      else if (isMap(node)) for (const { value } of node.items) note(value);
      else if (isSeq(node)) node.items.forEach(note);
    };
    note(old);
    // kubectl reads YAML 1.1, in which more texts need quotes.
    const document = new Document(entry, { schema: 'yaml-1.1', aliasDuplicateObjects: false });
    visit(document, {
      Scalar: (place, scalar) => {
        const before = place === 'key' ? undefined : written.get(scalar.value);
        if (before?.type?.startsWith('QUOTE')) scalar.type = before.type;
        scalar.comment = (before?.range && takeComment(before.range[1])) ?? null;
      },
    });
    return document;
  }
}

import { isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode, type Scalar, type YAMLSeq } from 'yaml';
import type { Diagnostic, FieldPath } from '../diagnostics/result.js';
import { isRecord, type JsonObject, type JsonValue, setOwn } from '../json/value.js';
import { limitExceeded } from '../limits.js';
import { decodeBase64, decodeUtf8 } from '../text/utf8.js';
import type { ManifestCode, Source } from './document.js';
import { resolvePlainScalar } from './scalars.js';
import { reportTemplate } from './yaml-errors.js';
import type { Span } from './yaml-split.js';

const STANDARD_TAG = 'tag:yaml.org,2002:';
const TYPE_OF_TAG: Readonly<Record<string, string>> = {
  int: 'number',
  float: 'number',
  bool: 'boolean',
  null: 'object',
};
const CHARACTERS_PER_VALUE = 64;

/** A node, as far as a finding needs it. */
type Place = { readonly range: readonly [start: number, ...more: number[]] };
type Override = { readonly key: string; readonly at: Place };

const START: Place = { range: [0] };

/**
 * Turns one document's syntax tree into JSON by kubectl's rules. The library's own conversion follows the
 * specification instead, shares aliased values between their uses, and quotes the text in its errors.
 */
export class YamlValueReader {
  /** Set once the document is known to be unreadable. */
  private failed = false;
  private readonly anchors = new Map<string, JsonValue>();
  private path: FieldPath = [];
  /** The text whose tree is being read. */
  private span: Span = { start: 0, end: 0 };

  constructor(private readonly source: Source) {}

  /** Reads the document, or with `firstItem` some entries of its `items`. A fault is reported, and gives `undefined`. */
  readTree(tree: ParsedNode, span: Span, firstItem?: number): JsonValue | undefined {
    [this.span, this.path] = [span, firstItem === undefined ? [] : ['items']];
    const value = isSeq<ParsedNode>(tree) && firstItem ? this.readList(tree, firstItem) : this.read(tree);
    return this.failed ? undefined : value;
  }

  /** The document whose keys were read in two parts. */
  join(head: JsonObject, tail: JsonValue, span: Span): JsonValue | undefined {
    [this.span, this.path] = [span, []];
    if (tail !== null && !isRecord(tail)) this.refuse(START, 'Expected a key.', 'Check the indentation.');
    const rest = isRecord(tail) ? tail : {};
    this.noteOverridden(
      Object.keys(rest).flatMap((key) => (Object.hasOwn(head, key) ? [{ key, at: START }] : [])),
    );
    return this.failed ? undefined : { ...head, ...rest };
  }

  private read(node: ParsedNode | null): JsonValue {
    if (node === null || !this.spend('maxFileValues', 1, node)) return null;
    if (isAlias(node)) {
      const anchored = this.anchors.get(node.source);
      if (anchored !== undefined) return this.expand(anchored, node, this.path.length);
      // The alias is not named: `password: *abc` is more likely a secret than a reference.
      return this.refuse(
        node,
        'An alias has no finished anchor before it.',
        'Quote text that starts with "*".',
      );
    }
    let value: JsonValue;
    if (isScalar(node)) value = this.readScalar(node);
    else if (isMap(node)) value = this.readMap(node.items);
    else value = this.readList(node);
    if (node.anchor !== undefined) this.anchors.set(node.anchor, value);
    return value;
  }

  private readList({ items }: YAMLSeq.Parsed, first = 0): JsonValue[] {
    return items.map((item, index) => this.readAt(first + index, item));
  }

  private spend(limit: 'maxAliasValues' | 'maxFileValues', amount: number, at: Place): boolean {
    this.failed ||= !this.source.spend(limit, amount, this.span.start + at.range[0]);
    return !this.failed;
  }

  private readAt(step: string | number, node: ParsedNode | null): JsonValue {
    this.path.push(step);
    const value = this.read(node);
    this.path.pop();
    return value;
  }

  private readMap(pairs: readonly Pair<ParsedNode, ParsedNode | null>[]): JsonObject {
    const map: JsonObject = {};
    const written = new Set<string>();
    const overridden: Override[] = [];
    const set = (key: string, value: JsonValue, at: Place): void => {
      if (written.has(key)) overridden.push({ key, at });
      setOwn(map, key, value);
    };
    for (const pair of pairs) {
      if (isScalar(pair.key) && pair.key.type === 'PLAIN' && !pair.key.tag && pair.key.source === '<<') {
        for (const [key, value] of this.readMerge(pair)) set(key, value, pair.key);
        continue;
      }
      const key = this.read(pair.key);
      if (typeof key === 'object') {
        this.refuse(pair.key, 'A key must be text.', 'Quote it. If this is a template, render it first.');
        break;
      }
      set(String(key), this.readAt(String(key), pair.value), pair.key);
      written.add(String(key));
    }
    this.noteOverridden(overridden);
    return map;
  }

  private noteOverridden(overridden: readonly Override[]): void {
    const [first] = overridden;
    const isJoined = ['apiVersion', 'kind', 'metadata'].every((name) =>
      overridden.some(({ key }) => key === name),
    );
    if (first && isJoined && this.path.length === 0) {
      this.refuse(first.at, 'A second manifest starts here, without "---" before it.', 'Add a line "---".');
      return;
    }
    const message = 'The key is set again, and kubectl keeps the later value.';
    for (const { key, at } of overridden)
      this.warn(at, 'key-overridden', message, 'Remove one, or put "<<" first in its mapping.', key);
  }

  /** Among several merged maps the first wins, so they are applied last to first. */
  private readMerge({ key, value }: Pair<ParsedNode, ParsedNode | null>): [string, JsonValue][] {
    const merged = this.read(value);
    const maps = Array.isArray(merged) ? merged.toReversed() : [merged];
    if (!maps.every(isRecord))
      this.refuse(key, 'Only mappings can be merged.', 'Give "<<" the alias of a mapping.');
    return maps.flatMap((map) => (isRecord(map) ? Object.entries(map) : []));
  }

  private readScalar(node: Scalar.Parsed): JsonValue {
    const text = node.source;
    const tag = node.tag?.startsWith(STANDARD_TAG) ? node.tag.slice(STANDARD_TAG.length) : node.tag;
    if (tag === 'binary') {
      const bytes = decodeBase64(text);
      return (bytes && decodeUtf8(bytes)) ?? this.refuse(node, 'Expected base64 of text.', 'Remove the tag.');
    }
    if (tag === undefined ? node.type !== 'PLAIN' : !Object.hasOwn(TYPE_OF_TAG, tag)) {
      if (tag !== undefined && !['str', 'timestamp', '!'].includes(tag)) {
        this.warn(
          node,
          'tag-ignored',
          'An unknown tag is left out of the value.',
          'Quote text that starts with "!".',
        );
      }
      // The library builds it a character at a time, and V8 keeps each step until the text is copied.
      return JSON.parse(JSON.stringify(text));
    }
    const value = resolvePlainScalar(text);
    if (tag !== undefined && typeof value !== TYPE_OF_TAG[tag]) {
      return this.refuse(node, 'The value does not fit its tag.', 'Remove the tag.');
    }
    return Number.isNaN(value)
      ? this.refuse(node, 'JSON has no infinity and no NaN.', 'Quote the value.')
      : value;
  }

  /** Copies an anchored value, against a budget for the whole file. */
  private expand(value: JsonValue, at: Place, depth: number): JsonValue {
    const { source } = this;
    const weightOf = (text: unknown): number =>
      typeof text === 'string' ? Math.floor(text.length / CHARACTERS_PER_VALUE) : 0;
    if (!this.spend('maxAliasValues', 1 + weightOf(value), at)) return null;
    if (depth > source.limits.maxDepth)
      return this.stop(at, limitExceeded('Nesting', 'maxDepth', source.limits));
    if (Array.isArray(value)) return value.map((item) => this.expand(item, at, depth + 1));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => {
      this.spend('maxAliasValues', weightOf(key), at);
      return [key, this.expand(item, at, depth + 1)];
    });
    return Object.fromEntries(entries);
  }

  private warn(at: Place, code: ManifestCode, message: string, hint: string, ...steps: FieldPath): void {
    const path = [...this.path, ...steps];
    this.source.report(this.span.start + at.range[0], { code, severity: 'warning', message, path, hint });
  }

  private refuse(at: Place, message: string, hint: string): null {
    this.failed ||= reportTemplate(this.source, this.span);
    return this.stop(at, { code: 'syntax-invalid', severity: 'error', message, path: [...this.path], hint });
  }

  private stop(at: Place, diagnostic: Diagnostic<ManifestCode>): null {
    if (!this.failed) this.source.report(this.span.start + at.range[0], diagnostic);
    this.failed = true;
    return null;
  }
}

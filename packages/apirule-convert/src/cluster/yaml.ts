import { setOwn } from '@pureplane/core/internal';

// Validation needs a few names out of two ConfigMaps, and a YAML library would take more than half of a browser
// bundle's budget. This reads the YAML that Istio, Helm and people write; yaml.test.ts holds it against a library.

/** A YAML node. Every scalar but null is its text, since only names are looked up. */
export type YamlNode = string | null | YamlNode[] | { [key: string]: YamlNode };

/** Why a text has no value: it is not YAML, or it uses anchors, tags, directives or complex keys. */
export type YamlFault = 'malformed' | 'unsupported';

/** No ConfigMap can hold more. */
const MAX_LENGTH = 1024 * 1024;
const MAX_DEPTH = 64;

const BLANKS = /(?:[ \t\n]+|(?<![^ \t\n])#[^\n]*)*/y;
const DASH = /-(?![^ \t\n])/y;
const COLON = /[ \t]*:(?![^ \t\n])/y;
const UNSUPPORTED = /[&*!%]|\?(?![^ \t\n])|<</y;
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'/sy;
const NOT_PLAIN = /[,[\]{}#|>'"@`]|-(?![^ \t\n])/y;
const BLOCK_WORDS = /(?:[ \t]*(?:[^ \t\n:#]|:(?=[^ \t\n])|(?<![ \t\n])#))+/y;
const FLOW_WORDS = /(?:[ \t\n]*(?:[^ \t\n:#,[\]{}]|:(?=[^ \t\n,[\]{}])|(?<![ \t\n])#))+/y;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|\n[ \t]*|(.))|(?<![ \t])[ \t]*\n[ \t]*/gi;

class Refusal extends Error {
  readonly fault: YamlFault;

  constructor(fault: YamlFault) {
    super(fault);
    this.fault = fault;
  }
}

function fold(text: string): string {
  return text.replace(/(?<![ \t])[ \t]*\n[ \t]*/g, ' ');
}

function unquote(quoted: string): string {
  const body = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return fold(body).replaceAll("''", "'");
  return body.replace(ESCAPE, (match: string, byte?: string, unit?: string, character?: string) => {
    const code = byte ?? unit;
    if (code !== undefined) return String.fromCharCode(Number.parseInt(code, 16));
    if (character === undefined) return match.startsWith('\\') ? '' : ' ';
    return character === 'n' ? '\n' : character === 't' ? '\t' : character;
  });
}

function unlessNull(plain: string): string | null {
  return /^(?:~|null|Null|NULL)$/.test(plain) ? null : plain;
}

class Reader {
  readonly #text: string;
  #index = 0;

  constructor(text: string) {
    this.#text = text;
  }

  document(): YamlNode {
    const node = this.#block(-1, 0, false);
    if (this.#nextColumn() >= 0) throw new Refusal('malformed');
    return node;
  }

  #peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#index;
    return pattern.exec(this.#text)?.[0];
  }

  #take(pattern: RegExp): string | undefined {
    const match = this.#peek(pattern);
    this.#index += match?.length ?? 0;
    return match;
  }

  #column(): number {
    return this.#index - this.#text.lastIndexOf('\n', this.#index) - 1;
  }

  /** Moves to the next token and gives its column, or -1 at the end. */
  #nextColumn(): number {
    this.#take(BLANKS);
    if (this.#index === this.#text.length) return -1;
    const column = this.#column();
    if (this.#text[this.#index - column] === '\t') throw new Refusal('malformed');
    return column;
  }

  /** A quoted scalar, or as much of a plain one as `words` matches. */
  #scalar(words: RegExp): string | null {
    if (this.#peek(UNSUPPORTED) !== undefined) throw new Refusal('unsupported');
    const quoted = this.#take(QUOTED);
    if (quoted !== undefined) return unquote(quoted);
    const plain = this.#peek(NOT_PLAIN) === undefined ? this.#take(words) : undefined;
    if (plain === undefined) throw new Refusal(this.#text[this.#index] === ':' ? 'unsupported' : 'malformed');
    return unlessNull(fold(plain));
  }

  /** The node that is indented further than `parent`. As the value of a key, a list may be level with it. */
  #block(parent: number, depth: number, isValue: boolean): YamlNode {
    if (depth > MAX_DEPTH) throw new Refusal('unsupported');
    const isInline = this.#take(BLANKS)?.includes('\n') === false && isValue;
    const column = this.#nextColumn();
    const isList = this.#peek(DASH) !== undefined;
    if (column < (isList && isValue ? parent : parent + 1)) return null;
    if (isList && !isInline) return this.#list(column, depth);
    if (this.#peek(/[|>]/y) !== undefined) return this.#blockScalar(parent);
    const start = this.#index;
    const isFlow = this.#peek(/[[{]/y) !== undefined;
    const node = isFlow ? this.#flow(depth) : this.#scalar(BLOCK_WORDS);
    if (this.#peek(COLON) === undefined)
      return isFlow || /["']/.test(this.#text[start] ?? '') ? node : this.#continuePlain(start, parent);
    if (isInline) throw new Refusal('malformed');
    this.#index = start;
    return this.#map(column, depth);
  }

  #list(column: number, depth: number): YamlNode {
    const items: YamlNode[] = [];
    while (this.#nextColumn() === column && this.#take(DASH) !== undefined)
      items.push(this.#block(column, depth + 1, false));
    return items;
  }

  #map(column: number, depth: number): YamlNode {
    const map: Record<string, YamlNode> = {};
    while (this.#nextColumn() === column) {
      if (this.#peek(/[[{]/y) !== undefined) throw new Refusal('unsupported');
      const key = this.#scalar(BLOCK_WORDS) ?? '';
      if (this.#take(COLON) === undefined) throw new Refusal('malformed');
      setOwn(map, key, this.#block(column, depth + 1, true));
    }
    return map;
  }

  /** Takes the next line's start if it is indented further than `parent`. */
  #takeIndent(parent: number): boolean {
    const gap = this.#peek(/[ \t\n]*/y) ?? '';
    const isDeeper = gap.includes('\n') && gap.length - gap.lastIndexOf('\n') - 1 > parent;
    if (isDeeper) this.#index += gap.length;
    return isDeeper && this.#index < this.#text.length;
  }

  #continuePlain(start: number, parent: number): YamlNode {
    let end = this.#index;
    while (this.#takeIndent(parent) && this.#take(BLOCK_WORDS) !== undefined) end = this.#index;
    this.#index = end;
    return unlessNull(fold(this.#text.slice(start, end)));
  }

  /** Line breaks and indentation inside the text are not kept exactly: no name has any. */
  #blockScalar(parent: number): YamlNode {
    const header = this.#take(/[|>][-+1-9]{0,2}(?:[ \t]+#[^\n]*)?/y) ?? '';
    const lines: string[] = [];
    // Unless the header gives the indentation, the first line does.
    const given = /^.[-+]?(\d)/.exec(header)?.[1];
    let outer = parent + Number(given ?? 1) - 1;
    while (this.#takeIndent(outer)) {
      if (lines.length === 0 && given === undefined) outer = this.#column() - 1;
      lines.push(this.#take(/[^\n]*/y) ?? '');
    }
    return lines.join(' ') + (/^.\d?-/.test(header) || lines.length === 0 ? '' : '\n');
  }

  #flow(depth: number): YamlNode {
    if (depth > MAX_DEPTH) throw new Refusal('unsupported');
    const opening = this.#take(/[[{]/y);
    if (opening === undefined) return this.#scalar(FLOW_WORDS);
    const closing = opening === '[' ? /]/y : /}/y;
    const items: YamlNode[] = [];
    const map: Record<string, YamlNode> = {};
    const next = (pattern: RegExp): boolean =>
      this.#take(BLANKS) !== undefined && this.#take(pattern) !== undefined;
    while (!next(closing)) {
      const first = this.#flow(depth + 1);
      const isPair = next(/:/y);
      if (opening === '[' && !isPair) {
        items.push(first);
      } else {
        if (typeof first !== 'string') throw new Refusal('unsupported');
        const pair = opening === '[' ? {} : map;
        setOwn(pair, first, isPair && !next(/(?=[,\]}])/y) ? this.#flow(depth + 1) : null);
        items.push(pair);
      }
      if (!next(/,|(?=[\]}])/y)) throw new Refusal('malformed');
    }
    return opening === '[' ? items : map;
  }
}

/** Reads the first document of a YAML text. */
export function readYaml(text: string): { node: YamlNode } | YamlFault {
  if (text.length > MAX_LENGTH) return 'unsupported';
  const lines = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const [before = '', after = ''] = lines.split(/(?<![^\n])(?:---|\.\.\.)(?![^ \t\n])/, 2);
  try {
    return { node: new Reader(/^[ \t]*[^\s#]/m.test(before) ? before : after).document() };
  } catch (error) {
    if (error instanceof Refusal) return error.fault;
    throw error;
  }
}

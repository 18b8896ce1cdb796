// An expression is spelled out as texts, in which Unicode's noncharacters stand for its wildcards.

/** `.*` */
export const ANY_TEXT = '\ufdd0';
/** `.+` */
export const SOME_TEXT = '\ufdd1';
/** `[^/]+` */
export const SEGMENT = '\ufdd2';
/** An unescaped dot, which is any character but is nearly always meant as a dot. */
export const LOOSE_DOT = '\ufdd3';
/** `/*`, which is any number of slashes. */
export const SLASHES = '\ufdd4';
/** Any of these. Splitting by it keeps them. */
export const WILDCARD = /([\ufdd0-\ufdd4])/;

/** The most alternatives that one expression is spelled out as. */
export const MAX_ALTERNATIVES = 32;
const MAX_NESTING = 8;

const WILDCARDS: Readonly<Record<string, readonly string[]>> = {
  '.*': [ANY_TEXT],
  '.+': [SOME_TEXT],
  '[^/]+': [SEGMENT],
  '[^/]*': ['', SEGMENT],
  '/*': [SLASHES],
};

/** One token of the subset of RE2 that can be rewritten. The last group is text, up to a character that is repeated. */
const TOKEN =
  /(\.[*+]|\[\^\\?\/\][*+]|\\?\/\*)\??|(\((?:\?:)?)|\\([!-/:-@[-`{-~])|([^\\*+?[\]{}()|^$]+(?![?*+])|[^\\*+?[\]{}()|^$])/y;

interface Cursor {
  readonly source: string;
  index: number;
}

/**
 * Whether a v1beta1 path is plain text and a final star. As a regular expression `/api/*` means `/api` and
 * any number of slashes, which nobody wants; Istio's policies read it as a prefix, and so do we.
 */
export function isGlob(path: string): boolean {
  return /^[^\\^$|?*+()[\]{}]*[^\\^$.|?*+()[\]{}]\*$/.test(path);
}

/**
 * The alternatives that a v1beta1 path spells out under a handler, or `undefined` if it uses anything but
 * literals, groups, `|`, `?` and the wildcards above. The expression is parsed, never run.
 */
export function expandRegex(source: string, handler: 'ory' | 'istio'): readonly string[] | undefined {
  if (WILDCARD.test(source)) return undefined;
  if (handler === 'istio' && isGlob(source)) return [source.slice(0, -1) + ANY_TEXT];
  const cursor = { source, index: 0 };
  const alternatives = readAlternatives(cursor, 0);
  return cursor.index === source.length ? alternatives : undefined;
}

function skip(cursor: Cursor, character: string): boolean {
  const isNext = cursor.source[cursor.index] === character;
  if (isNext) cursor.index++;
  return isNext;
}

function readAlternatives(cursor: Cursor, depth: number): string[] | undefined {
  const alternatives: string[] = [];
  do {
    const sequences = readSequence(cursor, depth);
    if (sequences === undefined || alternatives.push(...sequences) > MAX_ALTERNATIVES) return undefined;
  } while (skip(cursor, '|'));
  return alternatives;
}

function readSequence(cursor: Cursor, depth: number): string[] | undefined {
  // What all of the sequences go on with is collected once, and not for each.
  let [sequences, common] = [[''], ''];
  const isAtEnd = (): boolean => '|)'.includes(cursor.source[cursor.index] ?? ')');
  // The whole path must match anyway, so anchors at the very ends change nothing.
  if (depth === 0) skip(cursor, '^');
  while (!isAtEnd()) {
    if (depth === 0 && skip(cursor, '$')) {
      if (isAtEnd()) break;
      return undefined;
    }
    const item = readItem(cursor, depth);
    if (item === undefined) return undefined;
    // A lazy wildcard has had its question mark, and RE2 refuses a second.
    const choices = cursor.source[cursor.index - 1] !== '?' && skip(cursor, '?') ? ['', ...item] : item;
    if (sequences.length * choices.length > MAX_ALTERNATIVES) return undefined;
    if (choices.length === 1) {
      common += choices[0];
    } else {
      sequences = sequences.flatMap((sequence) => choices.map((choice) => sequence + common + choice));
      common = '';
    }
  }
  return sequences.map((sequence) => sequence + common);
}

function readItem(cursor: Cursor, depth: number): readonly string[] | undefined {
  TOKEN.lastIndex = cursor.index;
  const [text, wildcard, group, escaped, plain = ''] = TOKEN.exec(cursor.source) ?? [];
  if (text === undefined) return undefined;
  cursor.index += text.length;
  if (group !== undefined) {
    const inner = depth < MAX_NESTING ? readAlternatives(cursor, depth + 1) : undefined;
    return skip(cursor, ')') ? inner : undefined;
  }
  if (wildcard !== undefined) return WILDCARDS[wildcard.replace('\\', '')];
  return [escaped ?? plain.replaceAll('.', LOOSE_DOT)];
}

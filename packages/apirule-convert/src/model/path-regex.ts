/** A piece of a path expression: one literal character, or one of the wildcards below. */
export type Atom = string;

/** `.*` */
export const ANY_TEXT = '.*';
/** `.+` */
export const SOME_TEXT = '.+';
/** `[^/]+` */
export const SEGMENT = '[^/]+';
/** An unescaped dot, which is any character but is nearly always meant as a dot. */
export const LOOSE_DOT = '<.>';
/** `/*`, which is any number of slashes. */
export const SLASHES = '/*';

const MAX_ALTERNATIVES = 32;
const MAX_NESTING = 8;

/** One token of the subset of RE2 that can be rewritten. The last group is a plain character. */
const TOKEN = /(\.[*+]|\[\^\\?\/\][*+]|\\?\/\*)\??|(\((?:\?:)?)|\\([!-/:-@[-`{-~])|([^\\*+?[\]{}()|^$])/y;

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
 * The alternatives that a v1beta1 path spells out under a handler, each a list of atoms, or `undefined` if it
 * uses anything but literals, groups, `|`, `?` and the wildcards above. The expression is parsed, never run.
 */
export function expandRegex(source: string, handler: 'ory' | 'istio'): Atom[][] | undefined {
  if (handler === 'istio' && isGlob(source)) return [[...source.slice(0, -1), ANY_TEXT]];
  const cursor = { source, index: 0 };
  const alternatives = readAlternatives(cursor, 0);
  return cursor.index === source.length ? alternatives : undefined;
}

function skip(cursor: Cursor, character: string): boolean {
  const isNext = cursor.source[cursor.index] === character;
  if (isNext) cursor.index++;
  return isNext;
}

function readAlternatives(cursor: Cursor, depth: number): Atom[][] | undefined {
  const alternatives: Atom[][] = [];
  do {
    const sequences = readSequence(cursor, depth);
    if (sequences === undefined || alternatives.push(...sequences) > MAX_ALTERNATIVES) return undefined;
  } while (skip(cursor, '|'));
  return alternatives;
}

function readSequence(cursor: Cursor, depth: number): Atom[][] | undefined {
  let sequences: Atom[][] = [[]];
  const isAtEnd = (): boolean => '|)'.includes(cursor.source[cursor.index] ?? ')');
  // The whole path must match anyway, so anchors at the very ends change nothing.
  if (depth === 0) skip(cursor, '^');
  while (!isAtEnd()) {
    if (depth === 0 && skip(cursor, '$')) return isAtEnd() ? sequences : undefined;
    const choices = readItem(cursor, depth);
    // A lazy wildcard has had its question mark, and RE2 refuses a second.
    if (choices && cursor.source[cursor.index - 1] !== '?' && skip(cursor, '?')) choices.unshift([]);
    if (choices === undefined || sequences.length * choices.length > MAX_ALTERNATIVES) return undefined;
    const [only] = choices;
    if (only && choices.length === 1)
      for (const sequence of sequences) for (const atom of only) sequence.push(atom);
    else sequences = sequences.flatMap((sequence) => choices.map((choice) => [...sequence, ...choice]));
  }
  return sequences;
}

function readItem(cursor: Cursor, depth: number): Atom[][] | undefined {
  TOKEN.lastIndex = cursor.index;
  const [text, wildcard, group, escaped, plain] = TOKEN.exec(cursor.source) ?? [];
  if (text === undefined) return undefined;
  cursor.index += text.length;
  if (group !== undefined) {
    const inner = depth < MAX_NESTING ? readAlternatives(cursor, depth + 1) : undefined;
    return skip(cursor, ')') ? inner : undefined;
  }
  if (wildcard === undefined) return [[plain === '.' ? LOOSE_DOT : (escaped ?? plain ?? '')]];
  const atom = wildcard.replace('\\', '');
  return atom === '[^/]*' ? [[], [SEGMENT]] : [[atom]];
}

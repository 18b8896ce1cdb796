const WILDCARD = '*';
const MAX_ALTERNATIVES = 32;
const MAX_LENGTH = 1024;
const METACHARACTER = /[\\^$.|?*+()[\]{}]/;

/**
 * Whether a v1beta1 path is plain text and a final star. As a regular expression `/api/*` means `/api` and
 * any number of slashes, which nobody wants; a policy reads it as a prefix, and so do we.
 */
export function isGlob(path: string): boolean {
  return /^[^\\^$|?*+()[\]{}]*[^\\^$.|?*+()[\]{}]\*$/.test(path);
}

/**
 * The paths of a policy that together match what a regular expression does, or `undefined` if there are
 * none: a policy knows only exact paths, prefixes and suffixes. A lone `.` is taken for a dot.
 */
export function toPolicyPaths(regex: string): string[] | undefined {
  if (!METACHARACTER.test(regex) || isGlob(regex)) return [regex];
  if (regex === '/.*') return ['/*'];
  if (regex.length > MAX_LENGTH) return undefined;
  const reader = { text: regex.replace(/^\^|(?<!\\)\$$/g, ''), at: 0 };
  const globs = readAlternatives(reader);
  if (globs === undefined || reader.at < reader.text.length) return undefined;
  const paths = globs.map(toPolicyPath);
  return paths.every((path) => path !== undefined) ? [...new Set(paths)] : undefined;
}

function toPolicyPath(glob: string): string | undefined {
  const [head = '', tail, ...rest] = glob.split(/\*+/);
  if (tail === undefined) return head || undefined;
  if (rest.length > 0) return undefined;
  if (tail === '') return `${head || '/'}*`;
  // Every path starts with a slash, but one that is also the suffix's first would be counted twice.
  return head === '' || (head === '/' && !tail.startsWith('/')) ? `*${tail}` : undefined;
}

interface Reader {
  readonly text: string;
  at: number;
}

function take(reader: Reader, expected: string): boolean {
  const isNext = reader.text.startsWith(expected, reader.at);
  if (isNext) reader.at += expected.length;
  return isNext;
}

function readAlternatives(reader: Reader): string[] | undefined {
  const alternatives: string[] = [];
  do {
    let sequence = [''];
    while (reader.at < reader.text.length && !'|)'.includes(reader.text.charAt(reader.at))) {
      const atom = readAtom(reader);
      if (atom === undefined) return undefined;
      const choices = take(reader, '?') ? ['', ...atom] : atom;
      sequence = sequence.flatMap((start) => choices.map((choice) => start + choice));
      if (alternatives.length + sequence.length > MAX_ALTERNATIVES) return undefined;
    }
    alternatives.push(...sequence);
  } while (take(reader, '|'));
  return alternatives;
}

function readAtom(reader: Reader): string[] | undefined {
  if (take(reader, '.*')) return [WILDCARD];
  if (take(reader, '(?:') || take(reader, '(')) {
    const group = readAlternatives(reader);
    return take(reader, ')') ? group : undefined;
  }
  const isEscaped = take(reader, '\\');
  const character = reader.text.charAt(reader.at++);
  // A policy has no way to write a literal star or brace.
  if (isEscaped) return /[^\w*{}]/.test(character) ? [character] : undefined;
  if (character === '.') return reader.text.charAt(reader.at) === '?' ? undefined : ['.'];
  return METACHARACTER.test(character) ? undefined : [character];
}

/** The text that all matches of a pattern start with, and whether there is nothing after it. */
export interface LiteralStart {
  readonly start: string;
  readonly isWhole: boolean;
}

/** The literal start of a regular expression. */
export function literalStartOf(regex: string): LiteralStart {
  const end = regex.search(METACHARACTER);
  if (end < 0) return { start: regex, isWhole: true };
  if (hasTopLevelAlternative(regex)) return { start: '', isWhole: false };
  const isOptional = '?*{'.includes(regex.charAt(end)) && !isGlob(regex);
  return { start: regex.slice(0, Math.max(0, end - (isOptional ? 1 : 0))), isWhole: false };
}

function hasTopLevelAlternative(regex: string): boolean {
  if (!regex.includes('|')) return false;
  let depth = 0;
  // A class or an escape can hide a bracket, so with either the answer errs towards yes.
  for (const character of regex) {
    if (character === '\\' || character === '[' || (character === '|' && depth === 0)) return true;
    depth += Number(character === '(') - Number(character === ')');
  }
  return false;
}

/** False only if no path matches both expressions. */
export function regexesMayOverlap(first: string, second: string): boolean {
  return startsMayOverlap(literalStartOf(first), literalStartOf(second));
}

/** False only if no path has both starts. */
export function startsMayOverlap(a: LiteralStart, b: LiteralStart): boolean {
  return (
    a.start === b.start ||
    (!a.isWhole && b.start.startsWith(a.start)) ||
    (!b.isWhole && a.start.startsWith(b.start))
  );
}

/** Whether the brackets `open` and `close` pair up in a text. */
export function isBalanced(text: string, open: string, close: string): boolean {
  let depth = 0;
  for (const character of text) {
    depth += Number(character === open) - Number(character === close);
    if (depth < 0) return false;
  }
  return depth === 0;
}

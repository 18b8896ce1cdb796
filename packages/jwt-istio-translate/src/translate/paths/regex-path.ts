import { ANY_TEXT, expandRegex, isGlob, LOOSE_DOT } from '@pureplane/apirule-convert/internal';

const MAX_LENGTH = 1024;
const METACHARACTER = /[\\^$.|?*+()[\]{}]/;

/**
 * The paths of a policy that together match what a regular expression does, or `undefined` if there are
 * none: a policy knows only exact paths, prefixes and suffixes. A lone `.` is taken for a dot.
 */
export function toPolicyPaths(regex: string): string[] | undefined {
  if (!METACHARACTER.test(regex) || isGlob(regex)) return [regex];
  if (regex === '/.*') return ['/*'];
  // An optional dot is meant as any character.
  if (regex.length > MAX_LENGTH || /(?<!\\)\.\?/.test(regex)) return undefined;
  const paths = expandRegex(regex, 'istio')?.map(toPolicyPath);
  return paths?.every((path) => path !== undefined) ? [...new Set(paths)] : undefined;
}

function toPolicyPath(atoms: readonly string[]): string | undefined {
  // A policy has no other wildcard, and no way to write a literal star or brace.
  const isWritable = (atom: string): boolean =>
    atom === ANY_TEXT || atom === LOOSE_DOT || /^[^*{}]$/.test(atom);
  if (!atoms.every(isWritable)) return undefined;
  const glob = atoms.map((atom) => (atom === ANY_TEXT ? '*' : atom === LOOSE_DOT ? '.' : atom)).join('');
  const [head = '', tail, ...rest] = glob.split(/\*+/);
  if (tail === undefined) return head || undefined;
  if (rest.length > 0) return undefined;
  if (tail === '') return `${head || '/'}*`;
  // Every path starts with a slash, but one that is also the suffix's first would be counted twice.
  return head === '' || (head === '/' && !tail.startsWith('/')) ? `*${tail}` : undefined;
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

/** False only if no path has both starts. On long paths, comparing slices is much faster than `startsWith`. */
export function startsMayOverlap(a: LiteralStart, b: LiteralStart): boolean {
  return (
    a.start === b.start ||
    (!a.isWhole && b.start.slice(0, a.start.length) === a.start) ||
    (!b.isWhole && a.start.slice(0, b.start.length) === b.start)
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

import {
  ANY_TEXT,
  expandRegex,
  isGlob,
  LOOSE_DOT,
  METACHARACTER,
  WILDCARD,
} from '@pureplane/apirule-convert/internal';

const MAX_LENGTH = 1024;

/**
 * The paths of a policy that together match what a regular expression does, or `undefined` if there are
 * none: a policy knows only exact paths, prefixes and suffixes. A lone `.` is taken for a dot.
 */
export function toPolicyPaths(regex: string): string[] | undefined {
  if (regex === '/.*') return ['/*'];
  if (!METACHARACTER.test(regex) || isGlob(regex)) return [regex];
  // An optional dot is meant as any character.
  if (regex.length > MAX_LENGTH || /(?<!\\)\.\?/.test(regex)) return undefined;
  const paths = expandRegex(regex, 'istio')?.map(toPolicyPath);
  return paths?.every((path) => path !== undefined) ? [...new Set(paths)] : undefined;
}

function toPolicyPath(alternative: string): string | undefined {
  const glob = alternative.replaceAll(LOOSE_DOT, '.').replaceAll(ANY_TEXT, '*');
  // A policy has no other wildcard, and no way to write a literal star or brace.
  if (/[*{}]/.test(alternative) || WILDCARD.test(glob)) return undefined;
  const [head = '', tail, ...rest] = glob.split(/\*+/);
  if (tail === undefined) return head || undefined;
  if (rest.length > 0) return undefined;
  if (tail === '') return `${head || '/'}*`;
  // Every path starts with a slash, but one that is also the suffix's first would be counted twice.
  return head === '' || (head === '/' && !tail.startsWith('/')) ? `*${tail}` : undefined;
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

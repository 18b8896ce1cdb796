import { isGlob } from './path-regex.js';
import { FEW, type Relation } from './template-relations.js';

/** A character that has a meaning in a regular expression. */
export const METACHARACTER = /[\\^$.|?*+()[\]{}]/;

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

/** As `startsWith`, which on long paths is much slower. */
export function hasPrefix(text: string, prefix: string): boolean {
  return text.length >= prefix.length && text.slice(0, prefix.length) === prefix;
}

/** For each of some texts, its place in sorted order, and the last place of those that start with it. */
export function spanPrefixes(texts: readonly string[]): { from: number; to: number }[] {
  const spans = new Map([...new Set(texts)].sort().map((text, from) => [text, { text, from, to: Infinity }]));
  const open: { text: string; to: number }[] = [];
  for (const span of spans.values()) {
    for (let last = open.at(-1); last && !hasPrefix(span.text, last.text); last = open.at(-1)) {
      last.to = span.from - 1;
      open.pop();
    }
    open.push(span);
  }
  return texts.flatMap((text) => spans.get(text) ?? []);
}

/** For each two of a list, whether some path has both starts. Each answer takes constant time. */
export function relateStarts(starts: readonly LiteralStart[]): Relation {
  if (starts.length <= FEW) {
    const admits = (a: LiteralStart | undefined, { start = '' } = {}): boolean =>
      a !== undefined && (a.isWhole ? a.start === start : hasPrefix(start, a.start));
    return (first, second) => admits(starts[first], starts[second]) || admits(starts[second], starts[first]);
  }
  const spans = spanPrefixes(starts.map(({ start }) => start)).map(({ from, to }, index) => ({
    from,
    to: starts[index]?.isWhole ? from : to,
  }));
  return (first, second) => {
    const a = spans[first];
    const b = spans[second];
    return a !== undefined && b !== undefined && a.from <= b.to && b.from <= a.to;
  };
}

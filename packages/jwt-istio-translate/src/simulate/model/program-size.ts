/** What a compiled expression takes up before its first instruction, in instructions. */
const OVERHEAD = 100;

/** A class of Unicode is a long table, and one with a wide range takes milliseconds to fold into both cases. */
const WIDE_CLASS = 4000;

/** A flag group and an empty quotation are no atoms, so a repetition after one applies to what came before. */
const TOKENS =
  /(\(\?[a-zA-Z-]*\)|\\Q\\E)|\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}?|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]?|\{(\d+)(?:,(\d*))?\}|[\w/-]+|./gs;

/** An upper bound on the instructions of an RE2 expression, known without compiling it. */
export function estimateInstructions(regex: string): number {
  const outer: number[] = [];
  let [size, last] = [3, 0];
  for (const [token, noAtom, least, most] of regex.matchAll(TOKENS)) {
    if (noAtom) continue;
    if (token === '(') outer.push(size);
    if (least !== undefined) {
      const repeated = (last + 1) * Math.max(1, Number(most || least)) + 1;
      [size, last] = [size + repeated - last, repeated];
    } else if (token === ')') {
      last = size - (outer.pop() ?? size) + 2;
      size += 2;
    } else {
      const isText = token.startsWith('\\Q') || !'\\['.includes(token[0] ?? '');
      const own = '*|'.includes(token) ? 2 : isText ? token.length : 1;
      [size, last] = [size + own, '?*+'.includes(token) ? last + own : 1];
    }
  }
  return size;
}

/** What it costs in time and memory to compile some expressions, in the units of `maxPatternSize`. */
export function patternSize(regexes: Iterable<string>): number {
  let size = 0;
  for (const regex of regexes) size += OVERHEAD + estimateInstructions(regex) + tablesOf(regex);
  return size;
}

function tablesOf(regex: string): number {
  const tables = regex.match(/\\[pP]/g)?.length ?? 0;
  const ranges = /\(\?[a-zA-Z]*i/.test(regex) ? (regex.match(/-(?:\\x\{|[^\0-\x7f])/g)?.length ?? 0) : 0;
  return (tables * WIDE_CLASS) / 10 + ranges * WIDE_CLASS;
}

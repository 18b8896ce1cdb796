// Envoy refuses programs far smaller than these, which bound the time to compile and to match.
const MAX_REGEX_LENGTH = 8192;
/** The most instructions that one expression may compile to. */
export const MAX_PROGRAM_SIZE = 32_768;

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

/** The estimate, or `undefined` for an expression that is not even worth compiling. It errs upwards, so it gets some room. */
export function admittedInstructions(regex: string): number | undefined {
  if (regex.length > MAX_REGEX_LENGTH) return undefined;
  const instructions = estimateInstructions(regex);
  return instructions > 4 * MAX_PROGRAM_SIZE ? undefined : instructions;
}

/** What the program of an expression costs in time and memory, in the units of `maxPatternSize`. */
export function programSize(regex: string): number {
  const instructions = admittedInstructions(regex);
  return instructions === undefined ? 0 : instructions + tablesOf(regex);
}

function tablesOf(regex: string): number {
  const tables = regex.match(/\\[pP]/g)?.length ?? 0;
  const ranges = /\(\?[a-zA-Z]*i/.test(regex) ? (regex.match(/-(?:\\x\{|[^\0-\x7f])/g)?.length ?? 0) : 0;
  return (tables * WIDE_CLASS) / 10 + ranges * WIDE_CLASS;
}

/** A stretch of a file's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** What may stand before a document's content: blank lines, comments, directives and its marker. */
const PREAMBLE = /[ \t\n]+|#.*|(?<=^|\n)(?:%.*|---(?=[ \t\n]|$))/y;

/** Where the content of a document starts, or its end if it has none. */
export function contentStart(text: string, { start, end }: Span): number {
  let offset = start;
  for (PREAMBLE.lastIndex = start; offset < end && PREAMBLE.test(text); ) offset = PREAMBLE.lastIndex;
  return Math.min(offset, end);
}

/** The documents of a file from `base` on. A marker at the margin ends one, whatever is open in it. */
export function* splitDocuments(text: string, base: number): Generator<Span> {
  const marker = /\n(?:---(?=[ \t\n]|$)|\.\.\.(?=[ \t\n]|$).*)/g;
  marker.lastIndex = base;
  let start = base;
  for (let found = marker.exec(text); found; found = marker.exec(text)) {
    const isEnd = found[0].startsWith('\n.');
    const end = isEnd ? marker.lastIndex : found.index + 1;
    const before = text.slice(start, end);
    // Directives belong to the document whose marker follows them.
    if (!isEnd && /^%/m.test(before) && !/^---/m.test(before) && contentStart(text, { start, end }) === end)
      continue;
    yield { start, end };
    start = end;
  }
  yield { start, end: text.length };
}

/**
 * The lines at which the entries of a document's top-level `items` start, and last the line after them.
 * `kubectl get -o yaml` writes a whole cluster as one such document, which must be read piece by piece to fit in
 * memory. A line that only looks like an entry lies within quotes, so cutting there gives a syntax error.
 */
export function findItemLines(text: string, { start, end }: Span): number[] | undefined {
  const document = text.slice(start, end);
  const key = /(?:^|\n)items:[ \t]*(?:#.*)?\n/.exec(document);
  if (key === null) return undefined;
  const first = contentStart(document, { start: key.index + key[0].length, end: document.length });
  if (!/^-[ \n]/.test(document.slice(first, first + 2))) return undefined;
  const firstLine = document.lastIndexOf('\n', first);
  const line = new RegExp(`\\n(?:( {${first - firstLine - 1}}-(?=[ \\n]|$))|[^ \\t\\n#])`, 'g');
  line.lastIndex = firstLine;
  const lines: number[] = [];
  let found = line.exec(document);
  for (; found?.[1] !== undefined; found = line.exec(document)) lines.push(start + found.index + 1);
  lines.push(found ? start + found.index + 1 : end);
  return lines.length > 1 ? lines : undefined;
}

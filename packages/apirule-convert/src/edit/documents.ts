import { append } from '@pureplane/core/internal';

/** One document of a file, with line feeds only. */
export interface SourceDocument {
  readonly text: string;
  /** The number of lines before it. */
  readonly lines: number;
}

/** Cuts a file before each `---` at the margin. Other documents then need not be YAML at all. */
export function splitFile(file: string): SourceDocument[] {
  let lines = 0;
  const texts = file
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n')
    .split(/(?<=\n)(?=---(?:\s|$))/);
  return texts.map((text) => {
    const document = { text, lines };
    lines += text.split('\n').length - 1;
    return document;
  });
}

/** The file with new documents. It keeps its byte order mark, and each line that stays keeps its ending. */
export function joinFile(file: string, documents: readonly string[]): string {
  const mark = file.startsWith('\ufeff') ? '\ufeff' : '';
  if (!file.includes('\r\n')) return mark + documents.join('');
  const endings = new Map<string, string[]>();
  for (const [, line = '', ending = ''] of [
    ...file.slice(mark.length).matchAll(/([^\n]*?)(\r?\n)/gy),
  ].reverse())
    append(endings, line, ending);
  let last = /\r?\n/.exec(file)?.[0] ?? '\n';
  return (
    mark +
    documents.join('').replace(/([^\n]*)\n/gy, (_, line: string) => {
      last = endings.get(line)?.pop() ?? last;
      return line + last;
    })
  );
}

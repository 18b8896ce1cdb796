import { encodingOf } from '@pureplane/core/internal';

/** One line of a log. Its text is absent if it was longer than allowed. */
export interface Line {
  readonly number: number;
  readonly text: string | undefined;
}

/** Cuts chunks of text or bytes into lines, and holds no more than one line at a time. */
export class LineSplitter {
  private readonly maxLength: number;
  private decoder: { decode(bytes?: Uint8Array, options?: { stream: boolean }): string } | undefined;
  private firstByte: number | undefined;
  private partial: string | undefined = '';
  private endedInReturn = false;
  private count = 0;

  constructor(maxLength: number) {
    this.maxLength = maxLength;
  }

  /** The lines that a chunk completes. */
  *push(chunk: string | Uint8Array): Generator<Line> {
    let text = typeof chunk === 'string' ? chunk : this.decode(chunk);
    if (text === '') return;
    const completesBreak = this.endedInReturn && text.startsWith('\n');
    this.endedInReturn = text.endsWith('\r');
    if (completesBreak) text = text.slice(1);
    let start = 0;
    let carriageReturn = text.indexOf('\r');
    for (let lineFeed = text.indexOf('\n'); lineFeed >= 0 || carriageReturn >= 0; ) {
      const end =
        carriageReturn >= 0 && (lineFeed < 0 || carriageReturn < lineFeed) ? carriageReturn : lineFeed;
      this.extend(text.slice(start, end));
      start = end + (end === carriageReturn && lineFeed === end + 1 ? 2 : 1);
      if (carriageReturn >= 0 && carriageReturn < start) carriageReturn = text.indexOf('\r', start);
      if (lineFeed >= 0 && lineFeed < start) lineFeed = text.indexOf('\n', start);
      yield this.take();
    }
    this.extend(text.slice(start));
  }

  /** What is left, as the last line. */
  end(): Line[] {
    const rest = this.firstByte === undefined ? this.decoder?.decode() : String.fromCharCode(this.firstByte);
    this.firstByte = undefined;
    return [...this.push(rest ?? ''), this.take()];
  }

  private extend(piece: string): void {
    const fits = this.partial !== undefined && this.partial.length + piece.length <= this.maxLength;
    this.partial = fits ? this.partial + piece : undefined;
  }

  private take(): Line {
    const line = { number: ++this.count, text: this.partial };
    this.partial = '';
    return line;
  }

  /** A log starts with an ASCII character, so its first two bytes give UTF-16 away even without a mark. */
  private decode(bytes: Uint8Array): string {
    if (this.decoder) return this.decoder.decode(bytes, { stream: true });
    const held = this.firstByte === undefined ? [] : [this.firstByte];
    const [first, second] = [...held, ...bytes.subarray(0, 2)];
    this.firstByte = second === undefined ? first : undefined;
    if (second === undefined) return '';
    this.decoder = new TextDecoder(encodingOf(Uint8Array.of(first ?? 0, second)));
    return this.decode(Uint8Array.from(held)) + this.decode(bytes);
  }
}

import type { Line } from './lines.js';

/** A JSON value of a log, or why what stands at that line is none. */
export type Frame =
  | { readonly line: number; readonly value: unknown; readonly hasReplacement: boolean }
  | { readonly line: number; readonly fault: 'syntax' | 'unfinished' | 'size' };

/** An object that spans lines. Its `lines` are dropped once it is too long. */
interface OpenObject {
  readonly line: number;
  lines: string[] | undefined;
  length: number;
  depth: number;
}

const LIST_START = /"items"\s*:\s*\[$/;

/** How many more brackets a line opens than it closes. A JSON string never spans lines. */
function depthChange(text: string): number {
  let change = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') change++;
    else if (character === '}' || character === ']') change--;
  }
  return change;
}

function parse(line: number, text: string): Frame {
  try {
    const value: unknown = JSON.parse(text.endsWith(',') ? text.slice(0, -1) : text);
    return { line, value, hasReplacement: text.includes('\ufffd') };
  } catch {
    return { line, fault: 'syntax' }; // The cause quotes the line, which may hold a Secret.
  }
}

/**
 * Finds the JSON values in the lines of a log. Most are one line each. An indented object is collected until
 * it closes, and an indented list is entered, so that its items are found one at a time.
 */
export class Framer {
  private readonly maxLength: number;
  private object: OpenObject | undefined;
  private list: { readonly line: number; depth: number; isPastItems: boolean } | undefined;

  constructor(maxLength: number) {
    this.maxLength = maxLength;
  }

  /** The values that a line completes. */
  push({ number, text: raw }: Line): Frame[] {
    if (raw === undefined) return [...this.abandon(), { line: number, fault: 'size' }];
    // This also trims the byte order mark of each file that was joined into the log.
    const text = raw.trim();
    if (text === '') return [];
    if (this.object === undefined) return this.start(number, text);
    // Nothing inside an indented object starts at the margin, so that object was cut off.
    if (raw.startsWith('{')) return [...this.abandon(), ...this.start(number, text)];
    return this.extend(this.object, text);
  }

  /** The fault of a log that ends within a value. */
  end(): Frame[] {
    const open = this.object ?? this.list;
    this.object = undefined;
    this.list = undefined;
    return open ? [{ line: open.line, fault: 'unfinished' }] : [];
  }

  private abandon(): Frame[] {
    const open = this.object;
    this.object = undefined;
    return open ? [{ line: open.line, fault: 'unfinished' }] : [];
  }

  private start(line: number, text: string): Frame[] {
    if (this.list && (this.list.isPastItems ? !text.startsWith('{') : text.startsWith(']'))) {
      this.list.isPastItems = true;
      this.list.depth += depthChange(text);
      if (this.list.depth <= 0) this.list = undefined;
    } else if (text === '{') {
      this.object = { line, lines: [text], length: 1, depth: 1 };
    } else if (
      text === '[' ||
      (text.endsWith('[') && text.startsWith('{') && LIST_START.test(text) && depthChange(text) === 2)
    ) {
      this.list = { line, depth: depthChange(text), isPastItems: false };
    } else {
      return [parse(line, text)];
    }
    return [];
  }

  private extend(object: OpenObject, text: string): Frame[] {
    object.depth += depthChange(text);
    object.length += text.length;
    if (object.length > this.maxLength) object.lines = undefined;
    object.lines?.push(text);
    const isList = object.depth === 2 && LIST_START.test(text);
    if (object.depth > 0 && !isList) return [];
    this.object = undefined;
    if (!isList)
      return [
        object.lines ? parse(object.line, object.lines.join('\n')) : { line: object.line, fault: 'size' },
      ];
    this.list = { line: object.line, depth: 2, isPastItems: false };
    return [];
  }
}

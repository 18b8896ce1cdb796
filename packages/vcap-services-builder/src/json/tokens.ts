export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
const BACKSLASH = 0x5c;

export const isOpening = (code: number): boolean => code === 0x7b || code === 0x5b;
export const isClosing = (code: number): boolean => code === 0x7d || code === 0x5d;
export const isSpace = (code: number): boolean =>
  code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09;
export const startsNumber = (code: number): boolean => code === 0x2d || (code >= 0x30 && code <= 0x39);

/** The index after the string that opens at `start`, or the end of the text if it never closes. */
export function stringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
  return text.length;
}

/** The index after the number or keyword that opens at `start`. */
export function wordEnd(text: string, start: number): number {
  let end = start + 1;
  for (; end < text.length; end++) {
    const code = text.charCodeAt(end);
    if (code === COMMA || code === QUOTE || isClosing(code) || isOpening(code) || isSpace(code)) break;
  }
  return end;
}

/** The index after the value that opens at `start`. It only balances brackets and does not validate. */
export function valueEnd(text: string, start: number): number {
  let depth = 0;
  let index = start;
  do {
    const code = text.charCodeAt(index);
    if (isOpening(code)) depth++;
    else if (isClosing(code)) depth--;
    else if (depth === 0 && code !== QUOTE) return wordEnd(text, index);
    index = code === QUOTE ? stringEnd(text, index) : index + 1;
  } while (depth > 0 && index < text.length);
  return index;
}

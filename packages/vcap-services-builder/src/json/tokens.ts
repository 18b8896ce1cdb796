import { measureJson, stringEnd } from '@pureplane/core/internal';

// Core only measures JSON. Credentials are rewritten token by token, to keep every digit and the key order.

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;

export const isOpening = (code: number): boolean => code === 0x7b || code === 0x5b;
export const isClosing = (code: number): boolean => code === 0x7d || code === 0x5d;
export const isSpace = (code: number): boolean =>
  code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09;
export const startsNumber = (code: number): boolean => code === 0x2d || (code >= 0x30 && code <= 0x39);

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
  const code = text.charCodeAt(start);
  if (isOpening(code)) return measureJson(text, start).end;
  return (code === QUOTE ? stringEnd : wordEnd)(text, start);
}

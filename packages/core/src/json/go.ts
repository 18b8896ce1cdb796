import { unicodeEscape } from '../text/printable.js';

const ESCAPED_BY_GO = ['<', '>', '&', '\u2028', '\u2029'];

/** JSON text with the characters escaped that Go's encoder escapes and JavaScript's does not. */
export function escapeLikeGo(json: string): string {
  // A replacer function would keep a string alive for each match, which takes many times the text's size.
  return ESCAPED_BY_GO.reduce(
    (text, character) =>
      text.includes(character) ? text.split(character).join(unicodeEscape(character)) : text,
    json,
  );
}

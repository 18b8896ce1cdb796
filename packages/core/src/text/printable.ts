// Controls, line separators, lone surrogates, and the marks that reorder text on screen.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const QUOTED_LENGTH = 120;

/** A UTF-16 code unit as `\uXXXX`. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/**
 * Escapes whatever would let a text break its line, recolour a terminal or reorder what is shown.
 *
 * @example
 * printable('a\u001b[2Jb'); // 'a\\u001b[2Jb'
 */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** A user's text for use in a message: quoted, printable, and cut short when long. Never give it a secret. */
export function quote(text: string): string {
  return printable(JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text));
}

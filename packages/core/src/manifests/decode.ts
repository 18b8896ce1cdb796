import { fail, type Result, succeed } from '../diagnostics/result.js';

/**
 * The text of a UTF-8 or UTF-16 file, without byte order marks and with every line ending in a plain line feed.
 *
 * @example
 * parseCredentials(unwrap(decodeFile(await readFile('credentials.json'))));
 */
export function decodeFile(input: string | Uint8Array): Result<string, 'encoding-invalid'> {
  if (typeof input === 'string') return succeed(normalize(input));
  const encoding = encodingOf(input);
  try {
    return succeed(normalize(new TextDecoder(encoding, { fatal: true }).decode(input)));
  } catch {
    const lenient = normalize(new TextDecoder(encoding).decode(input));
    const lines = lenient.slice(0, lenient.indexOf('\ufffd')).split('\n');
    const position = { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
    return fail([
      {
        code: 'encoding-invalid',
        severity: 'error',
        message: `At line ${position.line}, column ${position.column}: The file is not valid ${encoding.toUpperCase()}.`,
        path: [],
        hint: 'Save it as UTF-8.',
        position,
      },
    ]);
  }
}

/**
 * The encoding in which {@link decodeFile} reads a file, for a program that writes it back. A manifest starts with
 * an ASCII character, so a zero byte gives UTF-16 away even without a mark.
 *
 * @example
 * new TextDecoder(encodingOf(bytes), { fatal: true, ignoreBOM: true }).decode(bytes);
 */
export function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}

/** Joining files leaves their marks at the start of lines. */
function normalize(text: string): string {
  return (text.includes('\r') ? toLineFeeds(text) : text).replace(/(?<=^|\n)\ufeff/g, '');
}

/** In pieces, since a replacement keeps all its matches in memory. No piece ends between CR and LF. */
function toLineFeeds(text: string): string {
  const pieces = text.match(/.{1,65536}(?:(?<=\r)\n)?/gs) ?? [];
  return pieces.map((piece) => piece.split(/\r\n?/).join('\n')).join('');
}

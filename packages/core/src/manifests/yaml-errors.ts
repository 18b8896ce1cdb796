import type { ErrorCode, YAMLError } from 'yaml';
import type { Source } from './document.js';

// The library's messages quote the text, which may be a Secret's, so they are never passed on.
const SYNTAX_ERRORS: Partial<Record<ErrorCode, [message: string, hint: string]>> = {
  BAD_DQ_ESCAPE: ['Unknown escape in a double-quoted string.', 'Double the backslash, or use single quotes.'],
  BAD_INDENT: ['Wrong indentation, or an unclosed bracket.', 'Line the entries up, and close each bracket.'],
  BAD_SCALAR_START: ['A value starts with a reserved character.', 'Quote the value.'],
  BLOCK_AS_IMPLICIT_KEY: [
    'A mapping cannot start here.',
    'Check the indentation, and quote values that hold ": ".',
  ],
  MISSING_CHAR: ['A quote, colon, comma or bracket is missing.', 'Check this line and the ones before it.'],
  MULTILINE_IMPLICIT_KEY: [
    'A key runs over several lines.',
    'Add the missing ": ", or check the indentation.',
  ],
  TAB_AS_INDENT: ['A tab is used for indentation.', 'Indent with spaces.'],
};
const OTHER_SYNTAX_ERROR = [
  'This is neither YAML nor JSON.',
  'Check the quotes, brackets and indentation here.',
];

// What copying leaves behind. The parser's own complaint about these points elsewhere.
const STRAY_TEXT: readonly [pattern: RegExp, message: string, hint: string][] = [
  [/^ *```/m, 'A Markdown code fence is not YAML.', 'Remove the lines with the backticks.'],
  [/^[ \t]*\/[/*]/m, 'Neither YAML nor JSON has comments that start with a slash.', 'Remove it, or use "#".'],
  [/(?:^|:|-) *\u00a0/m, 'A no-break space stands where a space is needed.', 'Type the space anew.'],
];

/** Reports the library's error in our own words. */
export function reportSyntaxError(source: Source, base: number, error: YAMLError): void {
  const [start, end] = [base + error.pos[0], base + error.pos[1]];
  const around = source.text.slice(start - (source.positionOf(start).column - 1), end + '```'.length);
  const stray = STRAY_TEXT.find(([pattern]) => pattern.test(around));
  const [message = '', hint = ''] = stray
    ? [stray[1], stray[2]]
    : (SYNTAX_ERRORS[error.code] ?? OTHER_SYNTAX_ERROR);
  source.report(start, { code: 'syntax-invalid', severity: 'error', message, path: [], hint });
}

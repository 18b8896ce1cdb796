import type { ErrorCode, YAMLError } from 'yaml';
import type { Source } from './document.js';
import type { Span } from './yaml-split.js';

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

const HELM_ACTION =
  /\{\{-? ?(?:\$?\.(?:Values|Release|Chart)\b|(?:if|range|with|include|template|define|toYaml) )/;

/** Reports a document that cannot be read as the Helm template that it is, if it is one. */
export function reportTemplate(source: Source, { start, end }: Span): boolean {
  const action = HELM_ACTION.exec(source.text.slice(start, end));
  if (action === null) return false;
  const message = 'This is a Helm template, which is not YAML until it is rendered.';
  const hint = 'Render the chart with helm template, and give its output.';
  source.report(start + action.index, { code: 'syntax-invalid', severity: 'error', message, path: [], hint });
  return true;
}

/** Reports the library's error in our own words. `quotes` are the quoted texts that run past their line. */
export function reportSyntaxError(
  source: Source,
  span: Span,
  error: YAMLError,
  quotes: readonly Span[],
): undefined {
  if (reportTemplate(source, span)) return;
  const [start, end] = [span.start + error.pos[0], span.start + error.pos[1]];
  // The library notices an open quote only where it runs out of text, or after the next one.
  const open = quotes.find(
    (quote) => quote.end === start || (quote.start === start && error.code !== 'BAD_DQ_ESCAPE'),
  );
  if (open) {
    const [message, hint] = ['The quote that opens here is not closed on its line.', 'Close it.'];
    source.report(open.start, { code: 'syntax-invalid', severity: 'error', message, path: [], hint });
    return;
  }
  const around = source.text.slice(start - (source.positionOf(start).column - 1), end + '```'.length);
  const stray = STRAY_TEXT.find(([pattern]) => pattern.test(around));
  const [message = '', hint = ''] = stray
    ? [stray[1], stray[2]]
    : (SYNTAX_ERRORS[error.code] ?? OTHER_SYNTAX_ERROR);
  source.report(start, { code: 'syntax-invalid', severity: 'error', message, path: [], hint });
}

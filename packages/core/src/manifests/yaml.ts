import {
  Composer,
  type CST,
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  parseDocument,
  type YAMLError,
} from 'yaml';
import type { FieldPath } from '../diagnostics/result.js';
import { limitExceeded } from '../limits.js';
import type { Source, SourceDocument } from './document.js';
import { YamlValueReader } from './yaml-value.js';

// Scalars stay text here and get their types afterwards. The library's check for repeated keys is quadratic.
const OPTIONS = { schema: 'failsafe', uniqueKeys: false, prettyErrors: false } as const;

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

/** The YAML documents of a file from `base` on. One with a syntax error is reported and skipped. */
export function* readYamlDocuments(source: Source, base: number): Generator<SourceDocument> {
  const guard = { stopped: false };
  const composer = new Composer(OPTIONS);
  for (const document of composer.compose(readTokens(source, base, guard), true, source.text.length - base)) {
    // Only the first error is worth reading: the rest follow from it.
    const [error] = document.errors;
    if (error !== undefined) {
      reportSyntaxError(source, base, error);
      continue;
    }
    const reader = new YamlValueReader(source, base);
    const value = reader.read(document.contents);
    if (source.aliasValues > source.limits.maxAliasValues || guard.stopped) return;
    if (reader.failed || value === null) continue;
    const start = base + (document.contents?.range[0] ?? 0);
    yield {
      value,
      start,
      offsetOf: locator(source.text, base + document.range[0], base + document.range[2]),
    };
  }
}

/** Feeds the parser token by token, so that a document is refused before its tree outgrows a limit. */
function* readTokens(source: Source, base: number, guard: { stopped: boolean }): Generator<CST.Token> {
  const { limits } = source;
  const parser = new Parser();
  let tokens = 0;
  for (const lexeme of new Lexer().lex(source.text.slice(base))) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'document') tokens = 0;
      yield token;
    }
    // The stack also holds the document and the scalar being read.
    const tooDeep = parser.stack.length > limits.maxDepth + 2;
    if (tooDeep || ++tokens > limits.maxYamlTokens) {
      const refusal = tooDeep
        ? limitExceeded('Nesting', 'maxDepth', limits)
        : {
            ...limitExceeded('The size of one YAML document', 'maxYamlTokens', limits),
            hint: 'Export it as JSON, split it into documents, or raise limits.maxYamlTokens.',
          };
      source.report(base + parser.offset, refusal);
      guard.stopped = true;
      return;
    }
  }
  yield* parser.end();
}

function reportSyntaxError(source: Source, base: number, error: YAMLError): void {
  const [start, end] = [base + error.pos[0], base + error.pos[1]];
  const around = source.text.slice(start - (source.positionOf(start).column - 1), end + '```'.length);
  const stray = STRAY_TEXT.find(([pattern]) => pattern.test(around));
  const [message = '', hint = ''] = stray
    ? [stray[1], stray[2]]
    : (SYNTAX_ERRORS[error.code] ?? OTHER_SYNTAX_ERROR);
  source.report(start, { code: 'syntax-invalid', severity: 'error', message, path: [], hint });
}

/** Finds fields in one document of `text`. It parses again when first asked, so no tree is kept until then. */
export function locator(text: string, start: number, end: number): SourceDocument['offsetOf'] {
  let root: unknown;
  return (path: Readonly<FieldPath>): number => {
    root ??= parseDocument(text.slice(start, end), OPTIONS).contents;
    let node = root;
    let offset = offsetOfNode(node) ?? 0;
    for (const step of path) {
      const pair = isMap(node)
        ? node.items.findLast(({ key }) => isScalar(key) && key.source === step)
        : undefined;
      node = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.value;
      offset = offsetOfNode(pair?.key ?? node) ?? offset;
    }
    return start + offset;
  };
}

function offsetOfNode(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

import { Composer, type CST, Lexer, type ParsedNode, Parser } from 'yaml';
import { hint, hintMembers } from '../diagnostics/hint.js';
import { limitExceeded, limitOption } from '../limits.js';
import { countLineBreaks, type Source } from './document.js';
import { reportSyntaxError } from './yaml-errors.js';
import { YAML_OPTIONS } from './yaml-locate.js';
import type { Span } from './yaml-split.js';

const TOKENS_PER_ERROR = 16;
const TOKENS_PER_BRACKET = 4;
const QUOTED_CHARACTERS_PER_TOKEN = 8;

/** The syntax tree of one document, with offsets from its start, or `undefined` once its fault is reported. */
export function parseTree(source: Source, span: Span): ParsedNode | null | undefined {
  const quotes: Span[] = [];
  const documents = new Composer(YAML_OPTIONS).compose(
    readTokens(source, span, quotes),
    true,
    span.end - span.start,
  );
  let contents: ParsedNode | null = null;
  for (const document of documents) {
    if (source.isStopped) break;
    // Only the first error is worth reading: the rest follow from it.
    const [error] = document.errors;
    if (error) return reportSyntaxError(source, span, error, quotes);
    contents ??= document.contents;
  }
  return source.isStopped ? undefined : contents;
}

/** What a lexeme costs to compose: long scalars are built line by line, and double-quoted ones by character. */
function weightOf(lexeme: string): number {
  if (lexeme === '{' || lexeme === '[') return TOKENS_PER_BRACKET;
  if (lexeme.length < QUOTED_CHARACTERS_PER_TOKEN) return 1;
  if (!lexeme.startsWith('"')) return 1 + countLineBreaks(lexeme);
  let weight = 1 + lexeme.length / QUOTED_CHARACTERS_PER_TOKEN;
  for (let at = lexeme.indexOf('\\'); at >= 0; at = lexeme.indexOf('\\', at + 2)) {
    // The library makes an Error of each unknown escape.
    if (!/^(?:[0abtnvfre "/\\N_LP\t\n]|x[\da-fA-F]{2}|u[\da-fA-F]{4})/.test(lexeme.slice(at + 1, at + 6)))
      weight += TOKENS_PER_ERROR;
  }
  return weight;
}

/**
 * Feeds the parser token by token, so that a document is refused before its tree outgrows a limit. It notes in
 * `quotes` each quoted text that runs past its line.
 */
function* readTokens(source: Source, { start, end }: Span, quotes: Span[]): Generator<CST.Token> {
  const { limits } = source;
  const parser = new Parser();
  let [weight, hasFailed] = [0, false];
  for (const lexeme of new Lexer().lex(source.text.slice(start, end))) {
    const offset = start + parser.offset;
    if (/^["']/.test(lexeme) && lexeme.includes('\n'))
      quotes.push({ start: offset, end: offset + lexeme.length });
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error' && hasFailed) continue;
      hasFailed ||= token.type === 'error';
      yield token;
    }
    weight += weightOf(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > limits.maxDepth + 2)
      source.stop(offset, limitExceeded('Nesting', 'maxDepth', limits));
    if (weight > limits.maxYamlTokens) {
      source.stop(offset, {
        ...limitExceeded('The size of one YAML document', 'maxYamlTokens', limits),
        ...hintMembers(
          hint`Export it as JSON, split it into documents, or raise ${limitOption('maxYamlTokens')}.`,
        ),
      });
    }
    if (source.isStopped) return;
  }
  yield* parser.end();
}

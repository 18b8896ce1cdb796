import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import { limitExceeded } from '../limits.js';
import { countLineBreaks, type Source, type SourceDocument } from './document.js';
import { reportSyntaxError } from './yaml-errors.js';
import { type ItemBatch, takeFinishedItems } from './yaml-list.js';
import { listLocator, locator, YAML_OPTIONS } from './yaml-locate.js';
import { YamlValueReader } from './yaml-value.js';

/** Tokens after which a list's finished items are read ahead. */
const BATCH_TOKENS = 20_000;
const VALUES_PER_SKIPPED_DOCUMENT = 20;
const TOKENS_PER_ERROR = 16;
const QUOTED_CHARACTERS_PER_TOKEN = 8;

/** One document on its way from tokens to a value. */
class Reading {
  private readonly reader: YamlValueReader;
  private readonly itemLines: number[] = [];
  private error: YAMLError | undefined;

  constructor(
    private readonly source: Source,
    private readonly base: number,
  ) {
    this.reader = new YamlValueReader(source, base);
  }

  readAhead({ document, lineOffsets }: ItemBatch): void {
    this.itemLines.pop();
    for (const offset of lineOffsets) this.itemLines.push(this.base + offset);
    for (const { errors, contents } of new Composer(YAML_OPTIONS).compose([document])) {
      this.error ??= errors[0];
      if (this.error === undefined) this.reader.readAhead(contents);
    }
  }

  finish({ errors, contents, range }: Document.Parsed): SourceDocument | undefined {
    const { source, base, reader, itemLines } = this;
    // Only the first error is worth reading: the rest follow from it.
    const error = this.error ?? errors[0];
    if (error !== undefined) reportSyntaxError(source, base, error);
    const value = error === undefined ? reader.read(contents) : null;
    const [start, end] = [base + (contents?.range[0] ?? 0), base + range[2]];
    if (reader.failed || value === null) return undefined;
    const offsetOf =
      itemLines.length > 0
        ? listLocator(source.text, start, end, itemLines)
        : locator(source.text, base + range[0], end);
    return { value, start, offsetOf };
  }
}

/** The YAML documents of a file from `base` on. One with a syntax error is reported and skipped. */
export function* readYamlDocuments(source: Source, base: number): Generator<SourceDocument> {
  // The composer holds a document back until the next has been parsed, so two readings can be open.
  const readings = [new Reading(source, base)];
  const tokens = readTokens(source, base, readings);
  for (const composed of new Composer(YAML_OPTIONS).compose(tokens, true, source.text.length - base)) {
    const document = readings.shift()?.finish(composed);
    if (document) yield document;
    else source.spend('maxFileValues', VALUES_PER_SKIPPED_DOCUMENT, base + composed.range[0]);
    if (source.isStopped) return;
  }
}

/** What a lexeme costs to compose: long scalars are built line by line, and double-quoted ones by character. */
function weightOf(lexeme: string): number {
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

/** Feeds the parser token by token, so that a document is refused before its tree outgrows a limit. */
function* readTokens(source: Source, base: number, readings: Reading[]): Generator<CST.Token> {
  const { limits } = source;
  const parser = new Parser();
  let [weight, nextBatch, isSelfContained, hasFailed] = [0, BATCH_TOKENS, true, false];
  for (const lexeme of new Lexer().lex(source.text.slice(base))) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error' && hasFailed) continue;
      hasFailed ||= token.type === 'error';
      if (token.type === 'document') {
        [weight, nextBatch, isSelfContained, hasFailed] = [0, BATCH_TOKENS, true, false];
        readings.push(new Reading(source, base));
      }
      yield token;
    }
    weight += weightOf(lexeme);
    // An item may depend on an anchor or a directive from before it.
    isSelfContained &&= !lexeme.startsWith('&') && !lexeme.startsWith('%TAG');
    if (weight > nextBatch && isSelfContained) {
      const batch = takeFinishedItems(parser.stack);
      if (batch) readings.at(-1)?.readAhead(batch);
      weight = batch ? 0 : weight;
      nextBatch = weight + BATCH_TOKENS;
    }
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > limits.maxDepth + 2)
      source.stop(base + parser.offset, limitExceeded('Nesting', 'maxDepth', limits));
    if (weight > limits.maxYamlTokens) {
      source.stop(base + parser.offset, {
        ...limitExceeded('The size of one YAML document', 'maxYamlTokens', limits),
        hint: 'Export it as JSON, split it into documents, or raise limits.maxYamlTokens.',
      });
    }
    if (source.isStopped) return;
  }
  yield* parser.end();
}

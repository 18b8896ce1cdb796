import { CappedList } from '../diagnostics/cap.js';
import type { Diagnostic, FieldPath, Position } from '../diagnostics/result.js';
import type { JsonValue } from '../json/value.js';
import { DEFAULT_LIMITS, type Limits, limitExceeded } from '../limits.js';

/** The codes that reading and writing manifests can report. */
export type ManifestCode =
  | 'encoding-invalid'
  | 'input-invalid'
  | 'key-overridden'
  | 'limit-exceeded'
  | 'metadata-invalid'
  | 'number-rounded'
  | 'object-invalid'
  | 'syntax-invalid'
  | 'tag-ignored';

/** Bounds on a manifest file. */
export interface ManifestLimits extends Limits {
  /** Values that aliases may add to one file. Each 64 characters of a string count as one more. */
  maxAliasValues: number;
  /** Values in one file. */
  maxFileValues: number;
  /** Tokens in one YAML document, or in one item of a list. A syntax tree takes far more memory than its data. */
  maxYamlTokens: number;
}

/** The limits in force for manifests unless a caller overrides them. */
export const DEFAULT_MANIFEST_LIMITS: Readonly<ManifestLimits> = /* @__PURE__ */ Object.freeze({
  ...DEFAULT_LIMITS,
  maxObjects: 100_000,
  maxAliasValues: 100_000,
  maxFileValues: 2_000_000,
  maxYamlTokens: 500_000,
});

/** One top-level value of a file, with the stretch of text that holds it. */
export interface SourceDocument {
  readonly value: JsonValue;
  readonly start: number;
  /** The offset of a field, or of its nearest parent that is in the text. */
  offsetOf(path: Readonly<FieldPath>): number;
}

const BUDGETS = {
  maxAliasValues: 'Alias expansion',
  maxFileValues: 'The number of values in the file',
  maxObjects: 'The number of objects',
};
const BLOCK_LENGTH = 4096;

/** A file being read. */
export class Source {
  readonly diagnostics: CappedList<Diagnostic<ManifestCode>>;
  /** Set once a limit has ended the reading. */
  isStopped = false;
  private readonly spent = { maxAliasValues: 0, maxFileValues: 0, maxObjects: 0 };
  /** The line at the start of each block. An entry for each line could outweigh the text. */
  private readonly blockLines = [1];

  constructor(
    readonly text: string,
    readonly limits: ManifestLimits,
  ) {
    this.diagnostics = new CappedList(limits);
  }

  /** Records a finding, with its place in the message too, where a person looks first. */
  report(offset: number, diagnostic: Diagnostic<ManifestCode>): void {
    if (this.diagnostics.isFull(diagnostic)) return;
    const position = this.positionOf(offset);
    const message = `At line ${position.line}, column ${position.column}: ${diagnostic.message}`;
    this.diagnostics.push({ ...diagnostic, message, position });
  }

  /** Ends the reading with a refusal. */
  stop(offset: number, refusal: Diagnostic<'limit-exceeded'>): void {
    if (!this.isStopped) this.report(offset, refusal);
    this.isStopped = true;
  }

  /** Counts towards a limit on the whole file, and says whether the reading may go on. */
  spend(limit: keyof typeof BUDGETS, amount: number, offset: number): boolean {
    this.spent[limit] += amount;
    if (this.spent[limit] > this.limits[limit])
      this.stop(offset, limitExceeded(BUDGETS[limit], limit, this.limits));
    return !this.isStopped;
  }

  positionOf(offset: number): Position {
    const { text, blockLines } = this;
    const block = Math.floor(offset / BLOCK_LENGTH);
    const lineAt = (from: number, end: number): number =>
      (blockLines[from] ?? 1) + countLineBreaks(text.slice(from * BLOCK_LENGTH, end));
    while (blockLines.length <= block)
      blockLines.push(lineAt(blockLines.length - 1, blockLines.length * BLOCK_LENGTH));
    const line = lineAt(block, offset);
    // Minified JSON is one long line, which is not worth searching.
    const lineStart = line === 1 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
    return { line, column: offset - lineStart + 1 };
  }
}

/** The number of line feeds in a text. */
export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

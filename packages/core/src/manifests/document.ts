import type { Diagnostic, FieldPath, Position } from '../diagnostics/result.js';
import type { JsonValue } from '../json/value.js';
import { DEFAULT_LIMITS, type Limits } from '../limits.js';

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
  /** Tokens in one YAML document. Its syntax tree takes far more memory than the same data as JSON. */
  maxYamlTokens: number;
}

/** The limits in force for manifests unless a caller overrides them. */
export const DEFAULT_MANIFEST_LIMITS: Readonly<ManifestLimits> = /* @__PURE__ */ Object.freeze({
  ...DEFAULT_LIMITS,
  maxAliasValues: 100_000,
  maxYamlTokens: 500_000,
});

/** One top-level value of a file, with the stretch of text that holds it. */
export interface SourceDocument {
  readonly value: JsonValue;
  readonly start: number;
  /** The offset of a field, or of its nearest parent that is in the text. */
  offsetOf(path: Readonly<FieldPath>): number;
}

/** A file being read. */
export class Source {
  readonly diagnostics: Diagnostic<ManifestCode>[] = [];
  aliasValues = 0;
  private lineStarts: number[] | undefined;

  constructor(
    readonly text: string,
    readonly limits: ManifestLimits,
  ) {}

  /** Records a finding, with its place in the message too, where a person looks first. */
  report(offset: number, diagnostic: Diagnostic<ManifestCode>): void {
    const position = this.positionOf(offset);
    const message = `At line ${position.line}, column ${position.column}: ${diagnostic.message}`;
    this.diagnostics.push({ ...diagnostic, message, position });
  }

  positionOf(offset: number): Position {
    this.lineStarts ??= findLineStarts(this.text);
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.lineStarts[low] ?? 0) + 1 };
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}

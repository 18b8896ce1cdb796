import {
  type Diagnostic,
  formatDiagnostic,
  hasErrors,
  type Position,
  printable,
  type Result,
  rewordHint,
} from '@pureplane/core';
import { EXIT } from '../exit-codes.js';
import type { Flag } from '../flags.js';
import { toFlagWords } from './hints.js';
import type { Terminal } from './terminal.js';

const STYLES = { error: 'red', warning: 'yellow', info: 'dim' } as const;

/** Where a diagnostic's subject is written. */
export interface Place {
  readonly file?: string;
  readonly position?: Position;
}

/** Finds the place of a diagnostic. */
export type Locate = (diagnostic: Diagnostic) => Place;

interface ReportOptions {
  readonly json: boolean;
  readonly quiet: boolean;
  readonly strict: boolean;
  /** The codes that the user has accepted. An error cannot be: the result would be wrong or missing. */
  readonly ignored: readonly string[];
  readonly flags: readonly Flag[];
}

/** Sends diagnostics to standard error as they come, and derives the exit code from them. */
export class Report {
  exitCode: number = EXIT.ok;

  constructor(
    private readonly terminal: Terminal,
    private readonly options: ReportOptions,
  ) {}

  /** Reports a result's diagnostics, and gives its value if it has one. */
  take<Value>(result: Result<Value>, locate?: Locate): Value | undefined {
    for (const diagnostic of result.diagnostics) this.add(diagnostic, locate?.(diagnostic));
    return result.ok ? result.value : undefined;
  }

  /** Like `take`, for the reading of a file: an error means that some of it is missing. */
  takeInput<Value>(result: Result<Value>, file: string): Value | undefined {
    if (hasErrors(result.diagnostics)) this.raise(EXIT.unreadable);
    return this.take(result, () => ({ file }));
  }

  /** Reports a file that is of no use at all. */
  unreadable(file: string, code: string, message: string, hint: string): void {
    this.takeInput({ ok: false, diagnostics: [{ code, severity: 'error', path: [], message, hint }] }, file);
  }

  add(diagnostic: Diagnostic & Place, place: Place = {}): void {
    if (!this.count(diagnostic)) return;
    const shown = { ...this.reword(diagnostic), ...place };
    if (this.options.json) this.terminal.note(JSON.stringify(shown));
    else this.terminal.note(formatPlace(shown) + formatDiagnostic(shown), STYLES[shown.severity]);
  }

  /** Lets a diagnostic decide the exit code, and says whether the user wants to see it. */
  count({ code, severity }: Diagnostic): boolean {
    const { quiet, strict, ignored } = this.options;
    if (severity !== 'error' && ignored.includes(code)) return false;
    const fails = severity === 'error' || (strict && severity === 'warning');
    if (fails) this.raise(EXIT.no);
    return fails || !quiet;
  }

  /** A diagnostic as text, without its object and its place. */
  format({ object: _, ...diagnostic }: Diagnostic): string {
    return formatDiagnostic(this.reword(diagnostic));
  }

  private reword(diagnostic: Diagnostic & Place): Diagnostic & Place {
    const { options: _, message, ...plain } = diagnostic;
    const hint = rewordHint(diagnostic, (option) => toFlagWords(option, this.options.flags));
    // The readers put the place in the message too.
    return { ...plain, message: message.replace(/^At line \d+(, column \d+)?: /, ''), ...(hint && { hint }) };
  }

  raise(exitCode: number): void {
    this.exitCode = Math.max(this.exitCode, exitCode);
  }
}

/** `file:line:column: `, which editors and CI systems link. */
export function formatPlace({ file, position }: Place): string {
  if (file === undefined) return '';
  return `${printable(file)}${position ? `:${position.line}:${position.column}` : ''}: `;
}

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

  add(diagnostic: Diagnostic, place: Place = {}): void {
    const { json, quiet, strict, ignored, flags } = this.options;
    const { code, severity, message } = diagnostic;
    if (severity !== 'error' && ignored.includes(code)) return;
    const fails = severity === 'error' || (strict && severity === 'warning');
    if (fails) this.raise(EXIT.no);
    else if (quiet) return;
    const hint = rewordHint(diagnostic, (option) => toFlagWords(option, flags));
    const { options: _, ...plain } = diagnostic;
    const shown = {
      ...plain,
      ...place,
      // The readers put the place in the message too.
      message: diagnostic.position ? message.replace(/^At line \d+(, column \d+)?: /, '') : message,
      ...(hint && { hint }),
    };
    if (json) this.terminal.note(JSON.stringify(shown));
    else this.terminal.note(formatPlace(shown) + formatDiagnostic(shown), STYLES[severity]);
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

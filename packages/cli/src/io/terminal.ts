import { printable } from '@pureplane/core';
import type { Host, Output } from './host.js';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
const ERASE_LINE = '\r\u001b[K';
const PROGRESS_INTERVAL_MS = 200;

/** How a text looks in a terminal. */
export type Style = keyof typeof STYLES;

/** The only way out of the program. It escapes control characters, so users' text stays text. */
export class Terminal {
  /** Why standard output takes no more, such as `EPIPE` once its reader has left. */
  outputFault: string | undefined;
  private showsProgress = false;
  private nextProgress: number;

  constructor(private readonly host: Host) {
    this.nextProgress = host.now().getTime() + PROGRESS_INTERVAL_MS;
    host.stdout.on('error', (error: NodeJS.ErrnoException) => {
      this.outputFault ??= error.code ?? error.name;
    });
    // With standard error gone there is nobody left to tell.
    host.stderr.on('error', () => undefined);
  }

  /** Writes lines of the result. */
  print(text: string, style?: Style): void {
    if (this.outputFault === undefined) this.write(this.host.stdout, text, style);
  }

  /** Writes the result as JSON. Escaping changes no value, since JSON reads `\uXXXX` back. */
  printJson(value: unknown): void {
    this.print(JSON.stringify(value, undefined, 2));
  }

  /** Writes lines for the person, to standard error. */
  note(text: string, style?: Style): void {
    this.write(this.host.stderr, text, style);
  }

  /** Shows what is going on, if someone watches and it takes a while. `isSlow` says that the next step will. */
  progress(text: string, isSlow = false): void {
    const { stderr, env } = this.host;
    if (!stderr.isTTY || env.TERM === 'dumb') return;
    const now = this.host.now().getTime();
    if (now < this.nextProgress && !isSlow) return;
    this.nextProgress = now + PROGRESS_INTERVAL_MS;
    this.showsProgress = true;
    stderr.write(ERASE_LINE + printable(text).slice(0, (stderr.columns || 80) - 1));
  }

  /** Waits until the reader has taken what was printed, so that a slow one does not fill the memory. */
  async flush(): Promise<void> {
    if (this.outputFault !== undefined) return;
    // A failed write calls back before its `error` event.
    await new Promise((resolve) => this.host.stdout.write('', () => setImmediate(resolve)));
  }

  /** Takes the progress line away. */
  clearProgress(): void {
    if (this.showsProgress) this.host.stderr.write(ERASE_LINE);
    this.showsProgress = false;
  }

  private write(output: Output, text: string, style: Style | undefined): void {
    const { NO_COLOR, TERM } = this.host.env;
    if (output.isTTY) this.clearProgress();
    const safe = text.split('\n').map(printable).join('\n');
    const isStyled = style && output.isTTY && !NO_COLOR && TERM !== 'dumb';
    output.write(isStyled ? `\u001b[${STYLES[style]}m${safe}\u001b[0m\n` : `${safe}\n`);
  }
}

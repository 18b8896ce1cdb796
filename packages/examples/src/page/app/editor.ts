import { type Diagnostic, formatPath } from '@pureplane/core';
import { byId, element, fill } from './dom.js';

const TYPING_PAUSE_MS = 200;
const MAX_FINDINGS = 50;
const SEVERITIES = ['error', 'warning', 'info'];

/** A text box with a sample, the line that sums up its result, and findings that lead back into it. */
export class Editor {
  private readonly input: HTMLTextAreaElement;
  private readonly status: HTMLElement;
  private timer: number | undefined;

  constructor(
    ids: { input: string; status: string },
    sample: string,
    private readonly render: (text: string) => void,
  ) {
    this.input = byId(ids.input, HTMLTextAreaElement);
    this.status = byId(ids.status, HTMLElement);
    this.input.value = sample;
    this.input.addEventListener('input', () => this.refreshSoon());
    byId(`${ids.input}-sample`, HTMLButtonElement).addEventListener('click', () => {
      this.input.value = sample;
      this.refresh();
    });
  }

  refresh(): void {
    this.render(this.input.value);
  }

  refreshSoon(): void {
    window.clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
  }

  /** Sums the result up, also to a screen reader. `error` marks the text as at fault. */
  announce(tone: 'good' | 'warning' | 'error' | 'idle', text: string): void {
    this.status.dataset.tone = tone;
    this.input.ariaInvalid = String(tone === 'error');
    fill(this.status, [text]);
  }

  /** Lists diagnostics, gravest first. */
  findings(diagnostics: readonly Diagnostic[]): HTMLElement | false {
    const sorted = diagnostics.toSorted(
      (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
    );
    const items = sorted.slice(0, MAX_FINDINGS).map((diagnostic) => this.finding(diagnostic));
    const rest = sorted.length - items.length;
    return (
      items.length > 0 &&
      element('ul', 'findings', ...items, rest > 0 && element('li', '', `And ${rest} more.`))
    );
  }

  private finding({ severity, message, path, hint, position }: Diagnostic): HTMLElement {
    const jump = position && element('button', 'link', `Line ${position.line}`);
    if (position) jump?.addEventListener('click', () => this.select(position.line));
    return element(
      'li',
      severity,
      element(
        'p',
        'head',
        element('span', `badge ${severity}`, severity),
        jump,
        element('code', '', formatPath(path)),
      ),
      // The readers put the place in the message too.
      element('p', '', message.replace(/^At line \d+(, column \d+)?: /, '')),
      hint && element('p', 'aside', hint),
    );
  }

  private select(line: number): void {
    const { input } = this;
    const lines = input.value.split('\n');
    const start = lines.slice(0, line - 1).reduce((offset, { length }) => offset + length + 1, 0);
    input.focus();
    input.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    input.scrollTop = (input.scrollHeight * line) / lines.length - input.clientHeight / 2;
  }
}

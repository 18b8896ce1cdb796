import { type Diagnostic, formatPath, type HintOption, rewordHint } from '@pureplane/core';
import { byId, element, fill } from './dom.js';

const TYPING_PAUSE_MS = 200;
const MAX_FINDINGS = 50;
const SEVERITIES = ['error', 'warning', 'info'];
const RESTORE = 'Restore the sample';

/** The line that sums up a tool's result, also to a screen reader. */
export function announce(tool: string, tone: 'good' | 'warning' | 'error' | 'idle', text: string): void {
  const status = byId(`${tool}-status`, HTMLElement);
  status.dataset.tone = tone;
  fill(status, [text]);
}

/** Calls `act` once the typing has paused. */
export function afterTyping(act: () => void): () => void {
  let timer: number | undefined;
  return () => {
    window.clearTimeout(timer);
    timer = window.setTimeout(act, TYPING_PAUSE_MS);
  };
}

/** A text box with a sample, and findings that lead back into it. */
export class Editor {
  private readonly input: HTMLTextAreaElement;

  constructor(id: string, sample: string, onChange: () => void) {
    const [input, restore] = [byId(id, HTMLTextAreaElement), byId(`${id}-sample`, HTMLButtonElement)];
    let replaced: string | undefined;
    const offer = (text: string | undefined): void => {
      replaced = text;
      fill(restore, [text === undefined ? RESTORE : 'Undo: bring my text back']);
    };
    this.input = input;
    input.value = sample;
    input.addEventListener('input', () => offer(undefined));
    input.addEventListener('input', afterTyping(onChange));
    restore.addEventListener('click', () => {
      const text = input.value;
      input.value = replaced ?? sample;
      offer(replaced === undefined && text !== sample && text !== '' ? text : undefined);
      onChange();
    });
  }

  get text(): string {
    return this.input.value;
  }

  set isAtFault(isAtFault: boolean) {
    this.input.ariaInvalid = String(isAtFault);
  }

  /** Lists diagnostics, gravest first. `word` says how the page offers an option that a hint names. */
  findings(
    diagnostics: readonly Diagnostic[],
    word: (option: HintOption) => string | undefined = () => undefined,
  ): HTMLElement | false {
    const sorted = diagnostics.toSorted(
      (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
    );
    const items = sorted.slice(0, MAX_FINDINGS).map((diagnostic) => this.finding(diagnostic, word));
    const rest = sorted.length - items.length;
    return (
      items.length > 0 &&
      element('ul', 'findings', ...items, rest > 0 && element('li', '', `And ${rest} more.`))
    );
  }

  private finding(diagnostic: Diagnostic, word: (option: HintOption) => string | undefined): HTMLElement {
    const { severity, message, path, position, options = [] } = diagnostic;
    const jump = position && element('button', 'link', `Line ${position.line}`);
    if (position) jump?.addEventListener('click', () => this.select(position.line));
    const hint = rewordHint(diagnostic, (option) => (option.name === 'objects' ? 'the text' : word(option)));
    const lacking = options.filter((option) => option.name !== 'objects' && word(option) === undefined);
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
      hint &&
        element(
          'p',
          'aside',
          hint,
          lacking.length > 0 && ' The pureplane command has that option, and this page does not.',
        ),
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

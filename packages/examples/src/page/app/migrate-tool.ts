import { formatRef } from '@pureplane/core';
import sample from '../../../samples/apirule/shop-v1beta1.yaml';
import type { Card, Migration } from '../work/migrate.js';
import { changesView } from './changes-table.js';
import { byId, type Child, count, element, fill, folded, scrollable } from './dom.js';
import { afterTyping, announce, Editor } from './editor.js';
import { createJob } from './job.js';
import { fieldWords, questionsForm, readAnswers } from './questions.js';

const STATUS = {
  migrated: ['allowed', 'migrated'],
  unchanged: ['info', 'v2 already'],
  'held-back': ['warning', 'waits for another in its document'],
  failed: ['error', 'not migrated'],
} as const;

const run = createJob('migrate', render, (message) => announce('migrate', 'error', message));
const editor = new Editor('manifest', sample, startMigrateTool);
const refreshSoon = afterTyping(startMigrateTool);

/** Migrates the text as it stands. */
export function startMigrateTool(): void {
  run({ text: editor.text, answers: readAnswers() });
}

function render({ text, cards, faults }: Migration): void {
  const due = cards.filter(({ status }) => status !== 'unchanged');
  const done = due.filter(({ status }) => status === 'migrated');
  const result: Child[] =
    done.length > 0
      ? [
          bar('Your file, migrated', copyButton(text)),
          scrollable('Your file, migrated', element('pre', '', text)),
        ]
      : [
          bar('Your file, migrated'),
          element('p', 'empty', 'It appears here once an APIRule can be migrated.'),
        ];
  fill(byId('migrated', HTMLElement), [editor.findings(faults), ...result]);
  keepingFocus(() => fill(byId('outcomes', HTMLElement), cards.map(cardView)));

  const unreadable = faults.length > 0 ? ' Some of the text cannot be read.' : '';
  const wider = done.filter(({ comparison }) =>
    comparison?.changes.some(({ kind }) => kind === 'wider'),
  ).length;
  const isDoubtful = wider > 0 || done.some(({ comparison }) => !comparison?.exhaustive);
  const isFaulty = faults.length > 0 || done.length < due.length;
  editor.isAtFault = isFaulty;
  if (due.length > 0) {
    const access =
      wider > 0
        ? ` ${wider} of them let${wider === 1 ? 's' : ''} in requests that did not get in before.`
        : '';
    const tone = isFaulty ? 'error' : isDoubtful ? 'warning' : 'good';
    announce(
      'migrate',
      tone,
      `${done.length} of ${count(due.length, 'APIRule')} migrated.${access}${unreadable}`,
    );
  } else if (faults.length > 0) announce('migrate', 'error', unreadable.trim());
  else if (cards.length > 0) announce('migrate', 'good', 'Every APIRule is v2 already.');
  else
    announce(
      'migrate',
      'idle',
      editor.text.trim() === '' ? 'Paste an APIRule, or restore the sample.' : 'The text has no APIRule.',
    );
}

function cardView(card: Card, index: number): HTMLElement {
  const { object, status, diagnostics, comparison, assumptions, generated } = card;
  const [tone, words] = STATUS[status];
  const isDone = status === 'migrated';
  // The table shows what is wider.
  const findings = editor.findings(
    diagnostics.filter(({ code, severity }) => (isDone ? code !== 'access-wider' : severity === 'error')),
    fieldWords,
  );
  const asking = isDone
    ? card
    : { ...card, diagnostics: diagnostics.filter(({ severity }) => severity === 'error') };
  return element(
    'article',
    '',
    element('h3', '', formatRef(object), ' ', element('span', `badge ${tone}`, words)),
    ...(comparison ? changesView(comparison) : []),
    assumptions.length > 0 && element('p', 'aside', `Assumed: ${assumptions.join(' ')}`),
    findings,
    questionsForm(asking, index, refreshSoon),
    isDone &&
      generated !== '' &&
      folded('The Istio objects', scrollable('The Istio objects', element('pre', '', generated))),
  );
}

/** The fields are drawn anew with each result, and someone may be typing in one. */
function keepingFocus(draw: () => void): void {
  const active = document.activeElement;
  const caret = active instanceof HTMLInputElement ? active.selectionStart : null;
  draw();
  const drawn = active?.id && !active.isConnected ? document.getElementById(active.id) : null;
  drawn?.focus();
  if (drawn instanceof HTMLInputElement && caret !== null) drawn.setSelectionRange(caret, caret);
}

function bar(title: string, action?: Child): HTMLElement {
  return element('div', 'bar', element('h2', '', title), action);
}

function copyButton(text: string): HTMLElement {
  const button = element('button', '', 'Copy the file');
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text);
      fill(button, ['Copied']);
    } catch {
      fill(button, ['Not allowed: select the text instead']);
    }
  });
  return button;
}

import { isRecord, quote, valueAt } from '@pureplane/core/internal';
import type { Action, Template } from '../../oathkeeper/templates.js';
import { PRESENT } from '../model/pattern.js';
import type { Header } from '../pipeline/call.js';
import type { Claims, Watcher } from '../pipeline/world.js';

/** What Oathkeeper knows of a caller, and its templates can print. */
export interface Session {
  readonly subject: string;
  readonly extra: Claims;
  /** Whether the two come from a token. */
  readonly hasToken: boolean;
}

/** A template's text, which is not known unless it only prints the subject or a claim; or why Oathkeeper fails on it. */
export function render(
  { start, actions }: Template,
  session: Session,
  watcher: Watcher | undefined,
): Header | { fault: string } {
  let text: string | undefined = start;
  let from: Header['from'] = 'constant';
  for (const action of actions) {
    const { source, after } = action;
    const printed = runAction(action, session, watcher);
    if ('fault' in printed) return printed;
    const before: string | undefined = source.startsWith('- ') ? text?.trimEnd() : text;
    const rest = source.endsWith(' -') ? after.trimStart() : after;
    text = before === undefined || printed.text === undefined ? undefined : before + printed.text + rest;
    const isWhole = actions.length === 1 && start + after === '';
    if (session.hasToken) from = printed.claim && isWhole ? printed.claim : 'request';
  }
  return { values: text === undefined ? undefined : [text], from };
}

function runAction(
  { prints: path, isPrinted }: Action,
  { subject, extra, hasToken }: Session,
  watcher: Watcher | undefined,
): { text: string | undefined; claim?: readonly string[] } | { fault: string } {
  if (path === undefined) return { text: undefined };
  if (path === 'subject') return { text: subject, claim: ['sub'] };
  if (path.length > 1) {
    if (hasToken) watcher?.claim(path, 'items', PRESENT);
    const parent = path.slice(0, -1);
    if (!isRecord(valueAt(extra, parent)))
      return { fault: `a template reads inside the claim ${quote(parent.join('.'))}, which is no object` };
  }
  const value = valueAt(extra, path);
  return {
    text: value === undefined || value === null ? (isPrinted ? '' : '<no value>') : format(value),
    claim: path,
  };
}

/** As Go prints a value, where that is simple. */
function format(value: unknown): string | undefined {
  if (typeof value === 'string' || typeof value === 'boolean') return String(value);
  if (typeof value === 'number')
    return Number.isInteger(value) && Math.abs(value) < 1e6 ? String(value) : undefined;
  const items = Array.isArray(value) ? value.map(format) : [undefined];
  return items.includes(undefined) ? undefined : `[${items.join(' ')}]`;
}

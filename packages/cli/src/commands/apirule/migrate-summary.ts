import { type Diagnostic, formatRef, type ObjectRef, printable } from '@pureplane/core';
import { type AccessComparison, formatAccessChange } from '@pureplane/jwt-istio-translate/simulate';
import type { Invocation } from '../../command.js';
import { formatPlace, type Place } from '../../io/report.js';

/** What became of one APIRule. */
export interface Outcome extends Place {
  readonly object: ObjectRef;
  readonly status: 'migrated' | 'unchanged' | 'held-back' | 'failed';
  readonly ruleMap?: readonly (readonly number[])[] | undefined;
  readonly comparison?: AccessComparison | undefined;
  readonly needSidecar?: readonly string[] | undefined;
  readonly diagnostics: readonly (Diagnostic & Place)[];
}

const STATUS = {
  migrated: 'migrated',
  unchanged: 'is v2 already',
  'held-back': 'is held back until the errors below are settled',
  failed: 'needs a decision',
};
/** The warnings that are about one APIRule's access or its neighbours, and so are told one by one. */
const PARTICULAR = [
  'access-widened',
  'neighbour-cut-off',
  'sidecar-missing',
  'sidecar-not-injected',
  'overlays-unread',
  'companion-not-written',
  'field-unknown',
];
const MOST_NAMED = 10;

/** Whether any rule has another index after the migration. */
export function isRenumbered({ ruleMap = [] }: Pick<Outcome, 'ruleMap'>): boolean {
  return ruleMap.some((indices, old) => indices.length !== 1 || indices[0] !== old);
}

/** Writes a line for each APIRule, then once what many have in common, and last what a person must look at. */
export function summarize(
  { report, quiet, terminal }: Invocation,
  outcomes: readonly Outcome[],
  print: (line: string) => void,
): void {
  const migrated = outcomes.filter(({ status }) => status === 'migrated');
  const common = new Map<string, { text: string; code?: string; of: Set<Outcome> }>();
  const share = (key: string, text: string, outcome: Outcome, code?: string): void => {
    const entry = common.get(key) ?? { text, of: new Set(), ...(code && { code }) };
    common.set(key, entry);
    entry.of.add(outcome);
  };
  const particular: (() => void)[] = [];
  for (const outcome of outcomes) {
    for (const found of outcome.diagnostics) {
      if (found.severity === 'error' || PARTICULAR.includes(found.code))
        particular.push(() => report.add(found));
      else if (report.count(found) && outcome.status === 'migrated' && found.code !== 'access-wider')
        share(
          found.code === 'issuer-assumed' ? found.message : found.code,
          report.format({ ...found, path: [] }),
          outcome,
          found.code,
        );
    }
    for (const { kind, cause, summary, changes } of quiet ? [] : (outcome.comparison?.groups ?? [])) {
      if (kind !== 'wider') continue;
      if (cause === 'istio') share(summary, `wider, as Istio checks tokens: ${summary}.`, outcome);
      else
        for (const change of changes)
          particular.push(() =>
            terminal.note(`${formatPlace(outcome)}wider: ${formatAccessChange(change)}`, 'red'),
          );
    }
  }
  const shown = quiet ? [] : outcomes;
  for (const outcome of shown) {
    const { object, status, ruleMap = [] } = outcome;
    const codes = [...common.values()].flatMap(({ code, of }) =>
      code && of.has(outcome) && of.size < migrated.length ? [code] : [],
    );
    const moves =
      status === 'migrated' && isRenumbered(outcome)
        ? [`rules ${ruleMap.map((indices, old) => `${old}→${indices.join('+') || 'none'}`).join(' ')}`]
        : [];
    const notes = [...moves, ...new Set(codes)];
    print(
      `${formatPlace(outcome)}${formatRef(object)} ${STATUS[status]}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`,
    );
  }
  if (!quiet)
    print(
      `\n${migrated.length} of ${outcomes.filter(({ status }) => status !== 'unchanged').length} migrated.`,
    );
  for (const { text, of } of quiet ? [] : common.values())
    print(`${of.size === migrated.length ? 'For all' : `For ${of.size}, such as`}: ${text}`);
  const services = [...new Set(shown.flatMap(({ needSidecar = [] }) => needSidecar))];
  const more =
    services.length > MOST_NAMED ? ` and ${services.length - MOST_NAMED} more (--json lists all)` : '';
  if (services.length > 0)
    print(
      printable(`These Services’ Pods need a sidecar: ${services.slice(0, MOST_NAMED).join(', ')}${more}.`),
    );
  if (particular.length > 0 && !quiet) terminal.note('\nTo look at:', 'bold');
  for (const tell of particular) tell();
}

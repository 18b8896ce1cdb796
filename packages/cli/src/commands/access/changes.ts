import { printable } from '@pureplane/core';
import type { AccessChangeGroup, MeshVerdict } from '@pureplane/jwt-istio-translate/simulate';
import type { Style } from '../../io/terminal.js';
import { table } from '../../layout.js';

const STYLES = { wider: 'red', narrower: 'yellow', different: 'dim' } as const;

/** One line for each group, wider ones first, with an example request. */
export function formatChanges(groups: readonly AccessChangeGroup[]): [line: string, style: Style][] {
  const shown = Object.keys(STYLES)
    .flatMap((kind) => groups.filter((group) => group.kind === kind))
    .flatMap(({ when, changes: [example] }) => (example ? [{ ...example, when }] : []));
  const rows = shown.map(({ kind, request, before, after, when }) => {
    const outcome = ({ status, service, decidedBy }: MeshVerdict): string =>
      before.status === after.status ? (service ?? decidedBy) : String(status ?? decidedBy);
    const cells = [kind, `${outcome(before)} → ${outcome(after)}`, `${request.method} ${request.path}`];
    return [...cells, `when ${when}`].map(printable);
  });
  return table(rows).map((line, index) => [line, STYLES[shown[index]?.kind ?? 'different']]);
}

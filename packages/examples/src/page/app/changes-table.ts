import type {
  AccessChangeGroup,
  AccessComparison,
  MeshVerdict,
} from '@pureplane/jwt-istio-translate/simulate';
import { type Child, count, element, folded } from './dom.js';

const COLUMNS = ['Access', 'When', 'Example', 'Before', 'After'];

const KINDS = ['wider', 'narrower', 'different'];

/** What the user's own rules change, and folded away, what any migration to Istio does and what only changes a refusal. */
export function changesView({ groups, summary }: AccessComparison & { summary: string }): Child[] {
  const isOwn = ({ cause, kind, changes }: AccessChangeGroup): boolean =>
    cause === 'rules' &&
    kind !== 'different' &&
    changes.some(
      ({ traits }) => !traits.some((trait) => /^(?:path-odd|host-|cross-origin|preflight)/.test(trait)),
    );
  const [own, others] = [groups.filter(isOwn), groups.filter((group) => !isOwn(group))];
  const wider = others.filter(({ kind }) => kind === 'wider').length;
  const rest = `${count(others.length, 'change')} from Istio’s own ways, CORS and unusual spellings, ${wider || 'none'} of them wider`;
  return [
    element('p', '', summary),
    changesTable(own),
    others.length > 0 && folded(rest, changesTable(others)),
  ];
}

/** One row for each kind of request whose outcome changes, wider ones first. */
function changesTable(groups: readonly AccessChangeGroup[]): HTMLElement | false {
  const rows = groups.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)).map(row);
  const headings = COLUMNS.map((name) => Object.assign(element('th', '', name), { scope: 'col' }));
  const caption = 'A wider request now reaches your workload, and a narrower one no longer does.';
  return (
    rows.length > 0 &&
    element(
      'table',
      '',
      element('caption', 'aside', caption),
      element('thead', '', element('tr', '', ...headings)),
      element('tbody', '', ...rows),
    )
  );
}

function row({ kind, when, changes: [example] }: AccessChangeGroup): Child {
  return (
    example &&
    element(
      'tr',
      '',
      element('td', 'kind', element('span', `badge ${kind}`, kind)),
      element('td', 'when', ...withCode(when.charAt(0).toUpperCase() + when.slice(1))),
      element('td', 'example', element('code', '', `${example.request.method} ${example.request.path}`)),
      element('td', 'before', outcome(example.before)),
      element('td', 'after', outcome(example.after)),
    )
  );
}

/** The library writes claims between backticks. */
function withCode(text: string): Child[] {
  return text.split('`').map((part, index) => (index % 2 === 1 ? element('code', '', part) : part));
}

function outcome({ status, decidedBy, service, reason }: MeshVerdict): HTMLElement {
  const by = decidedBy === 'workload' ? (service ?? decidedBy) : decidedBy;
  const summary = element(
    'summary',
    '',
    element('b', '', String(status ?? '?')),
    ' ',
    element('span', 'aside', by),
  );
  return element('details', '', summary, element('p', 'aside', reason));
}

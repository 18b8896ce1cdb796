import type {
  AccessChangeGroup,
  AccessComparison,
  MeshVerdict,
} from '@pureplane/jwt-istio-translate/simulate';
import { widerFirst } from '../../outcomes/access-changes.js';
import { type Child, element } from './dom.js';

const COLUMNS = ['Access', 'When', 'Example', 'Before', 'After'];

/** One row for each kind of request whose outcome changes, wider ones first. */
export function changesTable({ groups }: AccessComparison): HTMLElement | false {
  const rows = widerFirst(groups).map(row);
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

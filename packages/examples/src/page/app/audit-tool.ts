import {
  type AuditRecord,
  type Evaluation,
  parseAuditLog,
  type TraceStep,
} from '@pureplane/authz-audit-chain';
import sample from '../../../samples/kcp/audit-event.json' with { type: 'json' };
import { isRefused } from '../../outcomes/refusals.js';
import { byId, type Child, count, element, fill } from './dom.js';
import { Editor } from './editor.js';

const MAX_RECORDS = 50;
const TITLES = {
  request: 'The request',
  review: 'The question in the review',
  impersonation: 'Impersonation',
};
const VERDICTS = { Allowed: 'allowed', Denied: 'denied', NoOpinion: 'no opinion', Delegated: 'passed' };

const editor = new Editor(
  { input: 'event', status: 'audit-status' },
  JSON.stringify(sample, undefined, 2),
  render,
);

/** Shows the sample's chain, and follows the user's edits. */
export function startAuditTool(): void {
  editor.refresh();
}

function render(text: string): void {
  const log = parseAuditLog(text);
  const records = log.ok ? log.value : [];
  const refused = records.filter(isRefused).length;
  // In a long log, the refusals are what one came for.
  const isLong = records.length > MAX_RECORDS;
  const ordered = isLong
    ? [...records.filter(isRefused), ...records.filter((one) => !isRefused(one))]
    : records;
  const shown = ordered.slice(0, MAX_RECORDS).map(recordCard);
  fill(byId('chains', HTMLElement), [editor.findings(log.diagnostics), ...shown]);

  const summary = `${count(records.length, 'request')}, ${refused || 'none'} with a refusal.`;
  const cut = isLong ? ` ${MAX_RECORDS} are shown, refusals first.` : '';
  if (!log.ok) editor.announce('error', 'No audit event could be read.');
  else if (records.length === 0) editor.announce('idle', 'Paste an audit event, or restore the sample.');
  else editor.announce(refused > 0 || log.diagnostics.length > 0 ? 'warning' : 'good', summary + cut);
}

function recordCard({ line, time, responseCode, impersonator, attributes, trace }: AuditRecord): HTMLElement {
  const facts = [
    `Line ${line}`,
    time,
    responseCode && `HTTP ${responseCode}`,
    impersonator && `impersonated by ${impersonator}`,
  ];
  const undecided = [
    element('p', '', ...question({ attributes, cluster: '' })),
    element(
      'p',
      'aside',
      'The event records no decision: it ended before authorization, or lacks its annotations.',
    ),
  ];
  return element(
    'article',
    '',
    element('p', 'aside', facts.filter(Boolean).join(' · ')),
    ...(trace.length > 0 ? trace.map(evaluationView) : undecided),
  );
}

function evaluationView(evaluation: Evaluation): HTMLElement {
  const { about, decision, error, steps, decidedBy } = evaluation;
  const outcome = decision === 'Allowed' ? 'allowed' : 'refused';
  const items = flatten(steps).map((step) => stepView(step, decidedBy.includes(step.key)));
  return element(
    'div',
    'evaluation',
    element('h3', '', TITLES[about], ' ', element('span', `badge ${outcome}`, outcome)),
    element('p', '', ...question(evaluation)),
    error && element('p', '', `Error: ${error}`),
    items.length > 0
      ? element('ol', 'chain', ...items)
      : element('p', 'aside', 'No authorizer gave a reason.'),
  );
}

/** The steps in the order in which they ran. */
function flatten(steps: readonly TraceStep[]): TraceStep[] {
  return steps.flatMap((step) => [step, ...flatten(step.steps)]);
}

function question({ attributes, cluster }: Pick<Evaluation, 'attributes' | 'cluster'>): Child[] {
  if (!attributes) return ['The event does not hold the question. The audit level Request would.'];
  const { user, verb, resourceRequest, apiGroup, resource, subresource, name, namespace, path } = attributes;
  const target = resourceRequest
    ? `${resource}${apiGroup && `.${apiGroup}`}${subresource && `/${subresource}`}`
    : path;
  const parts = [
    ['May ', user.name || user.groups.join(', ')],
    [' ', verb],
    [' ', target],
    [' named ', name],
    [' in namespace ', namespace],
    [' on cluster ', cluster],
  ];
  return [...parts.flatMap(([lead, value]) => (value ? [lead, element('code', '', value)] : [])), '?'];
}

function stepView({ key, verdict, reason, error }: TraceStep, decides: boolean): HTMLElement {
  // A step that passed the question on and has another reason only repeats the steps after it.
  const why =
    verdict === 'Delegated'
      ? /^delegating due to (.*)/s.exec(reason)?.[1]
      : reason.trim().replace(/:$/, ': no rule allows it');
  const tone = decides && verdict !== 'Allowed' ? 'refused' : VERDICTS[verdict].replace(' ', '-');
  return element(
    'li',
    decides ? `${tone} decides` : tone,
    element(
      'p',
      'head',
      element('code', '', key),
      element('span', `badge ${tone}`, VERDICTS[verdict]),
      decides && element('b', '', 'decides'),
    ),
    why && element('p', decides ? '' : 'aside', why),
    verdict !== 'Delegated' && error && element('p', '', `Error: ${error}`),
  );
}

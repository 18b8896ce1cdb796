import type { AuditRecord, Evaluation, TraceStep } from '@pureplane/authz-audit-chain';
import type { Result } from '@pureplane/core';
import sample from '../../../samples/kcp/audit-event.json' with { type: 'json' };
import { byId, type Child, count, element, fill, folded } from './dom.js';
import { announce, Editor } from './editor.js';
import { createJob } from './job.js';

const PAGE_SIZE = 50;
const OUTCOMES = ['refused', 'unknown', 'allowed'];
const TITLES = {
  request: 'The request',
  review: 'The question in the review',
  impersonation: 'Impersonation',
  admission: 'Admission',
};
const VERDICTS = { Allowed: 'allowed', Denied: 'denied', NoOpinion: 'no opinion', Delegated: 'passed' };

const run = createJob('audit', render, (message) => announce('audit', 'error', message));
const editor = new Editor('event', JSON.stringify(sample, undefined, 2), startAuditTool);
const filter = byId('audit-user', HTMLInputElement);
let records: readonly AuditRecord[] = [];

filter.addEventListener('input', () => showRecords(PAGE_SIZE));

/** Reads the log as it stands. */
export function startAuditTool(): void {
  run(editor.text);
}

function render(log: Result<AuditRecord[]>): void {
  // The refusals are what one came for.
  records = log.ok
    ? log.value.toSorted((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome))
    : [];
  showRecords(PAGE_SIZE);
  const findings = editor.findings(log.diagnostics);
  const skipped = `${count(log.diagnostics.length, 'warning')} about parts of the text`;
  fill(byId('audit-faults', HTMLElement), [log.ok ? findings && folded(skipped, findings) : findings]);
  editor.isAtFault = !log.ok;

  const [refused = 0, unknown = 0] = OUTCOMES.map(
    (outcome) => records.filter((record) => record.outcome === outcome).length,
  );
  const summary = `${count(records.length, 'request')}, ${refused || 'none'} with a refusal${unknown > 0 ? `, ${unknown} whose outcome is not logged` : ''}.`;
  if (!log.ok) announce('audit', 'error', 'No audit event could be read.');
  else if (records.length === 0) announce('audit', 'idle', 'Paste an audit event, or restore the sample.');
  else announce('audit', refused + unknown + log.diagnostics.length > 0 ? 'warning' : 'good', summary);
}

function showRecords(most: number): void {
  const wanted = filter.value.trim().toLowerCase();
  const matching = records.filter(({ attributes, impersonator, trace }) =>
    [attributes.user.name, impersonator, ...trace.map((asked) => asked.attributes?.user.name)].some((name) =>
      name?.toLowerCase().includes(wanted),
    ),
  );
  const more = element('button', '', `Show more (${matching.length - most} left)`);
  more.addEventListener('click', () => showRecords(most + PAGE_SIZE));
  fill(byId('chains', HTMLElement), [
    wanted !== '' &&
      element('p', 'aside', `${matching.length} of ${count(records.length, 'request')} match.`),
    ...matching.slice(0, most).map(recordCard),
    matching.length > most && more,
  ]);
}

function recordCard(record: AuditRecord): HTMLElement {
  const { line, time, responseCode, impersonator, attributes, trace, outcome, refusal } = record;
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
    element(
      'p',
      'aside',
      element('span', `badge ${outcome}`, refusal ? `refused by ${refusal.by}` : outcome),
      ' ',
      facts.filter(Boolean).join(' · '),
    ),
    refusal?.message && element('p', '', `The server said: ${refusal.message}`),
    outcome === 'unknown' && trace.length > 0 && element('p', '', 'The answer to its review is not logged.'),
    ...(trace.length > 0 ? trace.map(evaluationView) : undecided),
  );
}

function evaluationView(evaluation: Evaluation): HTMLElement {
  const { about, decision, error, steps, decidedBy } = evaluation;
  const [tone, outcome] = decision === 'Allowed' ? ['allowed', 'authorized'] : ['refused', 'not authorized'];
  const items = flatten(steps).map((step) => stepView(step, decidedBy.includes(step.key)));
  return element(
    'div',
    'evaluation',
    element('h3', '', TITLES[about], ' ', element('span', `badge ${tone}`, outcome)),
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

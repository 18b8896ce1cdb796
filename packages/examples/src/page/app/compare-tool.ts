import afterSample from '../../../samples/change/after/orders.yaml';
import beforeSample from '../../../samples/change/before/orders.yaml';
import type { Comparison, Effect } from '../work/compare.js';
import { byId, count, element, fill, folded } from './dom.js';
import { announce, Editor } from './editor.js';
import { createJob } from './job.js';

const run = createJob('compare', render, (message) => announce('compare', 'error', message));
const before = new Editor('before', beforeSample, startCompareTool);
const after = new Editor('after', afterSample, startCompareTool);

/** Compares the two texts as they stand. */
export function startCompareTool(): void {
  run({ before: before.text, after: after.text });
}

function render({ faults, effects, assumptions, isEmpty }: Comparison): void {
  const ofKind = (kind: Effect['kind']): Effect[] => effects.filter((effect) => effect.kind === kind);
  const [wider, unjudged, different] = [ofKind('wider'), ofKind('unjudged'), ofKind('different')];
  [before.isAtFault, after.isAtFault] = [faults.before.length > 0, faults.after.length > 0];
  fill(byId('before-faults', HTMLElement), [before.findings(faults.before)]);
  fill(byId('after-faults', HTMLElement), [after.findings(faults.after)]);
  fill(byId('effects', HTMLElement), [
    listOf([...wider, ...unjudged, ...ofKind('narrower')]),
    different.length > 0 &&
      folded(`${count(different.length, 'other change')}, which let nobody in or out`, listOf(different)),
    assumptions.length > 0 && element('p', 'aside', assumptions.join(' ')),
  ]);
  const doubt =
    unjudged.length > 0 ? ` ${count(unjudged.length, 'thing')} could not be judged, and may open more.` : '';
  if (faults.before.length + faults.after.length > 0)
    announce('compare', 'error', 'Not compared, since some of the text cannot be read.');
  else if (isEmpty) announce('compare', 'idle', 'Paste the manifests before and after a change.');
  else if (wider.length > 0)
    announce('compare', 'error', `This change opens access in ${count(wider.length, 'way')}.${doubt}`);
  else
    announce(
      'compare',
      doubt ? 'warning' : 'good',
      doubt ? `No opening was found.${doubt}` : 'This change opens nothing.',
    );
}

function listOf(effects: readonly Effect[]): HTMLElement {
  const items = effects.map(({ kind, text, causes }) =>
    element(
      'li',
      kind,
      element('p', '', element('span', `badge ${kind}`, kind), ' ', text),
      causes.length > 0 && element('p', 'aside', causes.join(', ')),
    ),
  );
  return element('ul', 'findings', ...items);
}

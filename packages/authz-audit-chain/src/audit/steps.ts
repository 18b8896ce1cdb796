import { compareUtf8, type Fields } from '@pureplane/core/internal';
import type { AuditDomains } from '../chain/annotations.js';
import { DELEGATING } from '../chain/steps.js';
import type { TraceStep } from '../model/trace.js';
import { type Decision, isDecision } from '../model/verdict.js';

const DOMAINS = ['request', 'review'] as const;
const WITH_ERROR = { start: 'reason: ', middle: ', error: ' };

/** kcp's three last steps sort in another order than they run. */
const RUN_ORDER = ['05-bootstrap', '05-local', '05-global'];

/** A step, and where its decision and its reason are among an event's annotations. */
interface StepPlace {
  readonly key: string;
  /** The number that its key starts with, or `Infinity`. */
  readonly level: number;
  readonly decisionAt: number;
  readonly reasonAt: number;
  /** The reason that it gave last. Most never change, and records that share one take less memory. */
  reason: string;
}

/** The steps among annotations of certain names, from the highest level down. */
interface Layout extends Record<keyof AuditDomains, StepPlace[]> {
  readonly names: readonly string[];
}

/** More than a server's events have. The bounds are for a log that makes up its keys. */
const [MAX_LAYOUTS, MAX_NAMES] = [32, 128];

/** What the names of annotations mean. A log repeats the same few lists, and taking one apart costs more than parsing it. */
export class StepKeys {
  private readonly domains: AuditDomains;
  private readonly known: Layout[] = [];

  constructor(domains: AuditDomains) {
    this.domains = domains;
  }

  layoutOf(names: readonly string[]): Layout {
    const isSame = (layout: Layout): boolean =>
      layout.names.length === names.length && layout.names.every((name, index) => name === names[index]);
    const found = this.known.find(isSame);
    if (found) return found;
    const layout = this.read(names);
    if (names.length <= MAX_NAMES && this.known.push(layout) > MAX_LAYOUTS) this.known.shift();
    return layout;
  }

  private read(names: readonly string[]): Layout {
    const layout: Layout = { names, request: [], review: [] };
    const places = new Map(names.map((name, index) => [name, index]));
    for (const [decisionAt, name] of names.entries()) {
      const domain = DOMAINS.find((each) => name.startsWith(`${this.domains[each]}/`));
      if (domain === undefined || !name.endsWith('-decision')) continue;
      const stem = name.slice(0, -'-decision'.length);
      const key = stem.slice(this.domains[domain].length + 1);
      const level = Number(/^\d+(?=-)/.exec(key)?.[0] ?? Infinity);
      layout[domain].push({
        key,
        level,
        decisionAt,
        reasonAt: places.get(`${stem}-reason`) ?? -1,
        reason: '',
      });
    }
    for (const domain of DOMAINS) layout[domain].sort((a, b) => b.level - a.level || 0);
    return layout;
  }
}

function readStep(key: string, decision: Decision, text: string, steps: TraceStep[]): TraceStep {
  const step: TraceStep = { key, verdict: decision, decision, reason: text, audited: true, steps };
  const cut = text[0] === 'r' && text.startsWith(WITH_ERROR.start) ? text.indexOf(WITH_ERROR.middle) : -1;
  if (cut >= 0) {
    step.reason = text.slice(WITH_ERROR.start.length, cut);
    step.error = text.slice(cut + WITH_ERROR.middle.length);
  }
  step.verdict = steps.length > 0 ? 'Delegated' : ownVerdict(step);
  return step;
}

/** The verdict of a step that asked no other that we know of. */
function ownVerdict({ decision, reason }: TraceStep): TraceStep['verdict'] {
  return reason.slice(0, DELEGATING.length) === DELEGATING ? 'Delegated' : decision;
}

/** The chain of steps that wrote annotations in each domain, or `undefined` if one has too many. */
export function readChains(
  annotations: Fields,
  keys: StepKeys,
  maxSteps: number,
): Record<keyof AuditDomains, TraceStep[]> | undefined {
  const layout = keys.layoutOf(annotations.keys());
  if (layout.request.length + layout.review.length === 0) return { request: [], review: [] };
  const values = annotations.values();
  const textAt = (index: number): string => {
    const value = index < 0 ? '' : values[index];
    return typeof value === 'string' ? value : annotations.text(layout.names[index] ?? '');
  };
  const request = nestSteps(layout.request, textAt, maxSteps);
  const review = request && nestSteps(layout.review, textAt, maxSteps);
  return review && { request, review };
}

/** Among steps of one number, the one that did not abstain ended the union, and so ran last. */
function compareSiblings(a: TraceStep, b: TraceStep): number {
  return (
    Number(a.decision !== 'NoOpinion') - Number(b.decision !== 'NoOpinion') ||
    RUN_ORDER.indexOf(a.key) - RUN_ORDER.indexOf(b.key) ||
    compareUtf8(a.key, b.key)
  );
}

/**
 * Rebuilds the chain from its end: each number was asked by the last step of the one before it. Steps without a
 * number stand beside it. Records are kept, so each list is made once, at its final size.
 */
function nestSteps(
  places: readonly StepPlace[],
  textAt: (index: number) => string,
  maxSteps: number,
): TraceStep[] | undefined {
  let beside: TraceStep[] | undefined;
  let chain: TraceStep[] | undefined;
  let level = Infinity;
  let count = 0;
  for (const place of places) {
    const decision = textAt(place.decisionAt);
    if (!isDecision(decision)) continue;
    if (++count > maxSteps) return undefined;
    const isLast = place.level < level;
    const reason = textAt(place.reasonAt);
    if (reason !== place.reason) place.reason = reason;
    const step = readStep(place.key, decision, place.reason, (isLast && chain) || []);
    if (place.level === Infinity) beside = withSibling(beside ?? [], step);
    else chain = isLast || !chain ? [step] : withSibling(chain, step);
    level = place.level;
  }
  return beside ? beside.concat(chain ?? []).sort(compareSiblings) : (chain ?? []);
}

/** The steps of one number with another of it, in the order in which they ran. */
function withSibling(siblings: readonly TraceStep[], step: TraceStep): TraceStep[] {
  const before = siblings.findIndex((other) => compareSiblings(step, other) < 0);
  if (before >= 0) return siblings.toSpliced(before, 0, step);
  const last = siblings.at(-1);
  if (last && last.steps.length > 0) {
    [step.steps, last.steps] = [last.steps, step.steps];
    [step.verdict, last.verdict] = ['Delegated', ownVerdict(last)];
  }
  return siblings.toSpliced(siblings.length, 0, step);
}

import { compareUtf8, type Fields } from '@pureplane/core/internal';
import type { AuditDomains } from '../chain/annotations.js';
import { DELEGATING } from '../chain/steps.js';
import type { TraceStep } from '../model/trace.js';
import { type Decision, isDecision } from '../model/verdict.js';

const WITH_ERROR = { start: 'reason: ', middle: ', error: ' };

/** kcp's three last steps sort in another order than they run. */
const RUN_ORDER = ['05-bootstrap', '05-local', '05-global'];

/** An annotation that holds a step's decision. */
interface StepKey {
  readonly domain: keyof AuditDomains;
  readonly key: string;
  /** The number that its key starts with, or `Infinity`. */
  readonly level: number;
  readonly reasonName: string;
}

/** More than any server writes. The bound is for a log that makes up its keys. */
const MAX_REMEMBERED = 1024;

/** A joined string is looked up in the engine's table each time that it is a key. One that was a key is not. */
function internalize(text: string): string {
  return Object.keys({ [text]: 0 })[0] ?? text;
}

/** What the names of annotations mean. A log repeats the same few, and taking each apart costs more than parsing it. */
export class StepKeys {
  private readonly domains: AuditDomains;
  private readonly known = new Map<string, StepKey | null>();

  constructor(domains: AuditDomains) {
    this.domains = domains;
  }

  get(name: string): StepKey | null {
    let found = this.known.get(name);
    if (found !== undefined) return found;
    if (this.known.size > MAX_REMEMBERED) this.known.clear();
    const domain = (['request', 'review'] as const).find((each) => name.startsWith(`${this.domains[each]}/`));
    found = null;
    if (domain && name.endsWith('-decision')) {
      const stem = name.slice(0, -'-decision'.length);
      const key = stem.slice(this.domains[domain].length + 1);
      found = {
        domain,
        key,
        level: Number(/^\d+(?=-)/.exec(key)?.[0] ?? Infinity),
        reasonName: internalize(`${stem}-reason`),
      };
    }
    if (name.length < MAX_REMEMBERED) this.known.set(name, found);
    return found;
  }
}

interface Numbered {
  readonly level: number;
  readonly step: TraceStep;
}

function readStep(key: string, decision: Decision, text: string): TraceStep {
  const step: TraceStep = { key, verdict: decision, decision, reason: text, audited: true, steps: [] };
  const cut = text[0] === 'r' && text.startsWith(WITH_ERROR.start) ? text.indexOf(WITH_ERROR.middle) : -1;
  if (cut >= 0) {
    step.reason = text.slice(WITH_ERROR.start.length, cut);
    step.error = text.slice(cut + WITH_ERROR.middle.length);
  }
  if (step.reason.slice(0, DELEGATING.length) === DELEGATING) step.verdict = 'Delegated';
  return step;
}

/** The chain of steps that wrote annotations in each domain, or `undefined` if one has too many. */
export function readChains(
  annotations: Fields,
  keys: StepKeys,
  maxSteps: number,
): Record<keyof AuditDomains, TraceStep[]> | undefined {
  const [request, review]: [Numbered[], Numbered[]] = [[], []];
  for (const name of annotations.keys()) {
    const found = keys.get(name);
    const decision = found && annotations.text(name);
    if (found === null || !isDecision(decision)) continue;
    const step = readStep(found.key, decision, annotations.text(found.reasonName));
    if ((found.domain === 'request' ? request : review).push({ level: found.level, step }) > maxSteps)
      return undefined;
  }
  return { request: nestSteps(request), review: nestSteps(review) };
}

/** Among steps of one number, the one that did not abstain ended the union, and so ran last. */
function compareSiblings(a: TraceStep, b: TraceStep): number {
  return (
    Number(a.decision !== 'NoOpinion') - Number(b.decision !== 'NoOpinion') ||
    RUN_ORDER.indexOf(a.key) - RUN_ORDER.indexOf(b.key) ||
    compareUtf8(a.key, b.key)
  );
}

/** Rebuilds the chain: each number was asked by the one before it. Steps without a number stand beside it. */
function nestSteps(found: Numbered[]): TraceStep[] {
  const top: TraceStep[] = [];
  if (found.length === 0) return top;
  const compare = (a: Numbered, b: Numbered): number => a.level - b.level || compareSiblings(a.step, b.step);
  // Go writes the keys sorted, which is nearly always the order of the chain.
  if (found.some((each, index) => index > 0 && compare(found[index - 1] ?? each, each) > 0))
    found.sort(compare);
  let siblings = top;
  let previous: Numbered | undefined;
  for (const each of found) {
    if (each.level === Infinity) siblings = top;
    else if (previous && previous.level < each.level) {
      previous.step.verdict = 'Delegated';
      // A list that is made with its first item is a fifth of the size of one that has grown.
      previous.step.steps = [each.step];
      siblings = previous.step.steps;
      previous = each;
      continue;
    }
    siblings.push(each.step);
    previous = each;
  }
  return top.toSorted(compareSiblings);
}

import type { Case } from '../explore/explore.js';
import type { Outcome } from '../old/pipeline/outcome.js';

/** Whether a request gets to a workload. */
export function reaches({ decidedBy }: Outcome): boolean {
  return decidedBy === 'workload';
}

/** What a caller can tell of an outcome: the Service that answers, or the status of the proxy that does. */
export function resultOf(outcome: Outcome): string {
  return reaches(outcome) ? `→ ${outcome.service}` : String(outcome.status);
}

/**
 * Picks the cases worth showing. Once a plain request shows an effect in an area, its odd variants add
 * nothing; each single oddity is shown once; and a mix of oddities only if it has an effect of its own.
 */
export class Novelty {
  private readonly shown = new Map<string, Set<string>>();

  /** Whether a case with this effect says something new, in which case it counts as shown. */
  admits({ area, traits: all }: Case, effect: string): boolean {
    const key = `${area} ${effect}`;
    const shown = this.shown.get(key) ?? new Set();
    const traits = all.filter((trait) => trait !== 'token-missing' && trait !== 'caller-in-cluster');
    const oddity = traits.join();
    if (shown.has('') || shown.has(oddity) || (traits.length > 1 && shown.size > 0)) return false;
    this.shown.set(key, shown.add(oddity));
    return true;
  }
}

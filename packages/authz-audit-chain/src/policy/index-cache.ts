import { RuleIndex, type RulesOf } from './rule-index.js';
import { grantsOf, type Holdings } from './store.js';

/** About 50 MB. Each subject of a large role would otherwise get its own index of it. */
const MAX_POSTINGS = 500_000;

/** Once as many bindings were scanned for want of room, the room is likely held by the wrong subjects. */
const MAX_TURNED_AWAY = 1_000_000;

/** The indexes of a policy's subjects, for one revision of its roles and in bounded memory. */
export class IndexCache {
  readonly revision: number;
  private readonly rulesOf: RulesOf;
  private readonly indexes = new WeakMap<Holdings, RuleIndex>();
  private postings = 0;
  private turnedAway = 0;

  constructor(revision: number, rulesOf: RulesOf) {
    this.revision = revision;
    this.rulesOf = rulesOf;
  }

  /** Whether it is time to start again with an empty cache. */
  get isOutgrown(): boolean {
    return this.turnedAway > MAX_TURNED_AWAY;
  }

  /** The index of a subject, or `undefined` if there is no room, so that its bindings have to be scanned. */
  get(holdings: Holdings): RuleIndex | undefined {
    let index = this.indexes.get(holdings);
    if (index) return index;
    if (this.postings > MAX_POSTINGS) {
      this.turnedAway += holdings.grants.length;
      return undefined;
    }
    index = new RuleIndex(grantsOf(holdings), this.rulesOf);
    this.indexes.set(holdings, index);
    this.postings += index.size;
    return index;
  }
}

import { pathCovers, pathsOverlap } from './policy-path.js';

const CHARACTERS_PER_COMPARISON = 32;

/** Compares policy paths within a budget, since first-match order can take a cubic number of comparisons. */
export class PathComparer {
  constructor(private budget: number) {}

  /** Once this is true the answers mean nothing, and the translation must be refused. */
  get isExhausted(): boolean {
    return this.budget < 0;
  }

  /** Whether some request path matches both. */
  overlap(first: string, second: string): boolean {
    return this.spend(first, second) && pathsOverlap(first, second);
  }

  /** Whether every request path that matches `inner` matches one of `outers`. */
  cover(outers: ReadonlySet<string>, inner: string): boolean {
    if (outers.has(inner)) return true;
    for (const outer of outers) {
      if (!this.spend(outer, inner)) return false;
      if (pathCovers(outer, inner)) return true;
    }
    return false;
  }

  private spend(first: string, second: string): boolean {
    this.budget -= 1 + (first.length + second.length) / CHARACTERS_PER_COMPARISON;
    return !this.isExhausted;
  }
}

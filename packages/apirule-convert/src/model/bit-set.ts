/** A set of rules, by index. The bit set libraries are CommonJS, which no bundler shakes out. */
export class BitSet {
  readonly #words: Int32Array;

  /** An empty set, for the numbers below `size`. */
  constructor(size: number) {
    this.#words = new Int32Array((size + 31) >> 5);
  }

  has(index: number): boolean {
    return ((this.#words[index >> 5] ?? 0) & (1 << index)) !== 0;
  }

  /** Adds a number, or takes it out. */
  set(index: number, isMember = true): void {
    const word = this.#words[index >> 5] ?? 0;
    this.#words[index >> 5] = isMember ? word | (1 << index) : word & ~(1 << index);
  }

  addAll(other: BitSet): void {
    const own = this.#words;
    const added = other.#words;
    for (let at = 0; at < own.length; at++) own[at] = (own[at] ?? 0) | (added[at] ?? 0);
  }

  intersects(other: BitSet): boolean {
    const first = this.#words;
    const second = other.#words;
    for (let at = 0; at < first.length; at++) if ((first[at] ?? 0) & (second[at] ?? 0)) return true;
    return false;
  }
}

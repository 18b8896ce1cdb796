/** Seeded choices. A mesh is known by its seed, so a long run needs to keep nothing. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** A number in [0, 1), by the mulberry32 generator. */
  next(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** One of the choices. The earlier ones come up more often, so list the ordinary ones first. */
  pick<T>(choices: readonly T[]): T {
    const choice = choices[Math.floor(this.next() ** 1.6 * choices.length)];
    if (choice === undefined) throw new Error('There is nothing to choose from.');
    return choice;
  }

  /** From `least` to `most` things, more often few. */
  some<T>(least: number, most: number, make: (index: number) => T): T[] {
    const length = least + Math.floor(this.next() ** 1.6 * (most - least + 1));
    return Array.from({ length }, (_, index) => make(index));
  }

  /** One thing or none. */
  maybe<T>(probability: number, make: () => T): T[] {
    return this.chance(probability) ? [make()] : [];
  }
}

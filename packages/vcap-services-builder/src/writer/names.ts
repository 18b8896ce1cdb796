/** Hands out names, each once. */
export class Names {
  private readonly taken: Set<string>;
  /** By stem, the last number tried, so that thousands of namesakes do not each count from 2. */
  private readonly counts = new Map<string, number>();

  constructor(reserved: Iterable<string> = []) {
    this.taken = new Set(reserved);
  }

  /** Takes a name if it is free. */
  claim(name: string): boolean {
    return !this.taken.has(name) && Boolean(this.taken.add(name));
  }

  /** Takes the stem, or else the first free one of `stem-2`, `stem-3` and so on. */
  derive(stem: string): string {
    let [name, count] = [stem, this.counts.get(stem) ?? 1];
    while (!this.claim(name)) name = `${stem}-${++count}`;
    this.counts.set(stem, count);
    return name;
  }
}

/** The nearest text that is valid as a Secret's, a directory's and a volume's name, with room for a number. */
export function toDnsLabel(name: string): string {
  const words = name
    .slice(0, 256)
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
  return words.join('-').slice(0, 56).replace(/-$/, '') || 'service';
}

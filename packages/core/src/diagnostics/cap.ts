interface Finding {
  readonly code: string;
  readonly severity?: string;
  readonly message: string;
}

/**
 * Keeps the first findings of each code and severity, so that a flood of one kind neither fills the heap nor
 * hides another kind. It keeps at least one of each, and the last of a kind says if more were left out.
 */
export class CappedList<Item extends Finding> {
  readonly items: Item[] = [];
  readonly #limit: number;
  readonly #most: number;
  /** Counted only once the list is long enough for a kind to be full. Most stay empty. */
  #kinds: Map<string, { seen: number; last: number }> | undefined;

  /** `share` is the part of `maxDiagnostics` that this list may use, where many lists are joined. */
  constructor({ maxDiagnostics }: { readonly maxDiagnostics: number }, share = maxDiagnostics) {
    this.#limit = maxDiagnostics;
    this.#most = Math.max(1, Math.floor(share));
  }

  /** Whether any more of a kind would be dropped, so that it is not worth building. */
  isFull({ code, severity }: Omit<Finding, 'message'>): boolean {
    return (this.#kinds?.get(`${severity} ${code}`)?.seen ?? 0) > this.#most;
  }

  push(item: Item): void {
    if (this.#kinds === undefined) {
      if (this.items.length < this.#most) return void this.items.push(item);
      this.#kinds = new Map();
      for (const earlier of this.items.splice(0)) this.push(earlier);
    }
    const key = `${item.severity} ${item.code}`;
    const kind = this.#kinds.get(key) ?? { seen: 0, last: 0 };
    this.#kinds.set(key, kind);
    const last = this.items[kind.last];
    if (++kind.seen <= this.#most) {
      kind.last = this.items.push(item) - 1;
    } else if (last && kind.seen === this.#most + 1) {
      const note = `More of this kind are left out, past the limit maxDiagnostics (${this.#limit}).`;
      this.items[kind.last] = { ...last, message: `${last.message} ${note}` };
    }
  }
}

/** Findings that have been collected already, as a {@link CappedList} keeps them. */
export function capDiagnostics<Item extends Finding>(
  findings: Item[],
  limits: { readonly maxDiagnostics: number },
  share = limits.maxDiagnostics,
): Item[] {
  if (findings.length <= share) return findings;
  const capped = new CappedList<Item>(limits, share);
  for (const finding of findings) capped.push(finding);
  return capped.items;
}

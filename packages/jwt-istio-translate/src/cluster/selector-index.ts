import { append, compareUtf8, getOwn } from '@pureplane/core/internal';

/** Labels, or a selector of them. */
export type Labels = Readonly<Record<string, string>>;

/** Whether labels have all that a selector asks for. */
export function selects(selector: Labels, labels: Labels): boolean {
  return Object.entries(selector).every(([key, value]) => getOwn(labels, key) === value);
}

/** A key that is equal for equal labels in one namespace. */
export function labelsKey(namespace: string, labels: Labels): string {
  return JSON.stringify([namespace, Object.entries(labels).sort(([a], [b]) => compareUtf8(a, b))]);
}

interface Labelled {
  readonly namespace: string;
  readonly labels: Labels;
}

function pairsOf({ namespace, labels }: Labelled): string[] {
  return Object.entries(labels).map(([key, value]) => `${namespace}/${key}=${value}`);
}

/** Finds items by their labels without a scan, even where all of a namespace share one label. */
export class SelectorIndex<Item extends Labelled> {
  private readonly byEachPair = new Map<string, Item[]>();
  private readonly byRarestPair = new Map<string | undefined, Item[]>();

  constructor(items: readonly Item[]) {
    for (const item of items) for (const pair of pairsOf(item)) append(this.byEachPair, pair, item);
    for (const item of items) append(this.byRarestPair, this.rarestPair(item), item);
  }

  /** The items that have all of these labels, which must not be none. */
  selectedBy(selector: Labelled): Item[] {
    const candidates = this.byEachPair.get(this.rarestPair(selector) ?? '') ?? [];
    return candidates.filter(({ labels }) => selects(selector.labels, labels));
  }

  /** The items whose labels, of which they have some, are all among these. */
  selecting(target: Labelled): Item[] {
    const candidates = pairsOf(target).flatMap((pair) => this.byRarestPair.get(pair) ?? []);
    return candidates.filter(({ labels }) => selects(labels, target.labels));
  }

  private rarestPair(item: Labelled): string | undefined {
    const count = (pair: string): number => this.byEachPair.get(pair)?.length ?? 0;
    return pairsOf(item).sort((a, b) => count(a) - count(b))[0];
  }
}

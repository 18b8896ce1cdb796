import type { Cube } from './regions.js';
import type { RequestSpace } from './requests.js';

/** Some requests with one path, and what their plainest one demands of a caller. */
export interface Cell {
  readonly cube: Cube;
  readonly demands: bigint;
  readonly weight: number;
  /** As bits. They can be fewer than the cube's. */
  readonly methods: bigint;
}

/** The cell of a cube. */
export function cellOf(cube: Cube, space: RequestSpace): Cell {
  let [demands, weight] = [0n, 0];
  for (const region of cube) {
    if (region === undefined || region.weight === 0) continue;
    demands |= region.demands;
    weight += region.weight;
  }
  return { cube, demands, weight, methods: space.methodsOf(cube) };
}

/**
 * Leaves each cell only the methods for which no cell that demands less says the same. If anyone gets in, it is
 * no news that a caller with a token does. `speaksFor` is whether one item's effect includes another's.
 */
export function weakest<Item extends { readonly cell: Cell }>(
  items: Item[],
  speaksFor: (kept: Item, item: Item) => boolean,
): Item[] {
  const kept: Item[] = [];
  for (const item of items.sort((a, b) => a.cell.weight - b.cell.weight)) {
    const { demands } = item.cell;
    let { methods } = item.cell;
    for (const other of kept) {
      if ((other.cell.demands & demands) === other.cell.demands && speaksFor(other, item))
        methods &= ~other.cell.methods;
      if (methods === 0n) break;
    }
    if (methods !== 0n)
      kept.push(methods === item.cell.methods ? item : { ...item, cell: { ...item.cell, methods } });
  }
  return kept;
}

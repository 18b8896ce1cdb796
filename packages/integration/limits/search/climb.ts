import fc from 'fast-check';
import type { Cost, Meter } from './meter.js';
import { anyPump, cook, describeRecipe, type Recipe } from './recipe.js';

/** An entry point that a tenant reaches. */
export interface Target {
  /** Valid inputs, marked where they can grow. */
  readonly samples: readonly unknown[];
  /** The most steps, and characters of output, that the short search may find for each byte that it may use. */
  readonly ceiling: readonly [steps: number, output: number];
  call(input: never): unknown;
}

/** A recipe, and what its input of some size cost. */
export interface Find {
  readonly recipe: Recipe;
  readonly cost: Cost;
  readonly bytes: number;
}

/** How far a search goes. */
export interface Search {
  readonly seed: number;
  readonly tries: number;
  readonly bytes: number;
  readonly measures: readonly (keyof Cost)[];
}

const MAX_PUMPS = 4;

/** Calls a target with a recipe's input. */
export async function attempt(target: Target, recipe: Recipe, bytes: number, meter: Meter): Promise<Find> {
  const text = cook(target.samples, recipe, bytes);
  const input: unknown = JSON.parse(text);
  const cost = await meter(() => Reflect.apply(target.call, target, [input])).catch((cause: unknown) => {
    throw new Error(`No answer for ${text.length} bytes of ${describeRecipe(target.samples, recipe)}`, {
      cause,
    });
  });
  return { recipe, bytes: text.length, cost };
}

/** Climbs toward the costliest input of one size, for each sample and each measure. A try adds a pump, or replaces one. */
export async function climb(
  target: Target,
  { seed, tries, bytes, measures }: Search,
  meter: Meter,
): Promise<Find[]> {
  const best: Find[][] = [];
  for (const sample of target.samples.keys()) {
    // The first call pays for what is set up once.
    await attempt(target, { sample, pumps: [] }, bytes, meter);
    const plain = await attempt(target, { sample, pumps: [] }, bytes, meter);
    best.push(measures.map(() => plain));
  }
  const moves = fc.sample(fc.tuple(anyPump, fc.noBias(fc.nat(999))), { seed, numRuns: tries });
  for (const [index, [pump, choice]] of moves.entries()) {
    const sample = index % best.length;
    const leaders = best[sample] ?? [];
    const from = leaders[choice % leaders.length]?.recipe.pumps ?? [];
    // One try in five starts afresh, since a leader can crowd out a pump that grows faster.
    const dropped = (choice >> 2) % Math.min(from.length + 2, MAX_PUMPS);
    const pumps = [...(choice % 5 === 0 ? [] : from.filter((_, at) => at !== dropped)), pump];
    const found = await attempt(target, { sample, pumps }, bytes, meter);
    for (const [at, measure] of measures.entries())
      if (found.cost[measure] > (leaders[at]?.cost[measure] ?? 0)) leaders[at] = found;
  }
  return [...new Set(best.flat())];
}

import { describe, expect, it } from 'vitest';
import { MiB } from '../../support/hostile.js';
import { attempt, climb, type Find, type Target } from './climb.js';
import { startMeter } from './meter.js';
import { describeRecipe } from './recipe.js';

const meter = await startMeter();
const { TARGETS } = await import('./targets.js');

const BYTES = 16 * 1024;
const SHORT = { seed: 1, tries: 60, bytes: BYTES, measures: ['steps', 'output'] } as const;
/** The largest object that etcd stores. */
const STORED_BYTES = 1.5 * MiB;
const tries = Number(process.env.SEARCH_TRIES ?? 0);

const most = (finds: Find[], measure): Find =>
  finds.reduce((a, b) => (b.cost[measure] > a.cost[measure] ? b : a));

describe.skipIf(tries > 0)('a short search', () => {
  it('finds work that grows with the square of its input', async () => {
    const { jsonEqual } = await import('@pureplane/core/internal');
    const target: Target = {
      samples: [{ text: 'a§', list: ['a§'] }],
      ceiling: [0, 0],
      call: ({ list }: { list: string[] }) => list.filter((a) => list.some((b) => jsonEqual([a], b))),
    };
    const { cost } = most(await climb(target, { ...SHORT, tries: 20, bytes: 2000 }, meter), 'steps');
    expect(cost.steps).toBeGreaterThan(200 ** 2);
  });

  it.each(Object.entries(TARGETS))('finds nothing too costly for %s', async (_, target) => {
    const finds = await climb(target, SHORT, meter);
    for (const [index, measure] of SHORT.measures.entries()) {
      const { cost, recipe } = most(finds, measure);
      expect(cost[measure] / BYTES, `${measure} of ${describeRecipe(target.samples, recipe)}`).toBeLessThan(
        target.ceiling[index],
      );
    }
  });
});

// This one also climbs by time, which sees the built-in functions, and then grows each find to the size of a stored object.
describe.runIf(tries > 0)('a long search', () => {
  const seed = Number(process.env.FUZZ_SEED ?? 1);
  const search = { seed, tries, bytes: 2 * BYTES, measures: ['steps', 'output', 'milliseconds'] } as const;

  it.each(Object.entries(TARGETS))(
    'stays within the heap and the limits for %s',
    { timeout: 3_600_000 },
    async (name, target) => {
      const grown: Find[] = [];
      for (const { recipe } of await climb(target, search, meter)) {
        // If the heap runs out, this is the last word.
        process.stdout.write(`${name}, seed ${seed}: growing ${describeRecipe(target.samples, recipe)}\n`);
        for (let bytes = STORED_BYTES / 32; bytes <= STORED_BYTES; bytes *= 2) {
          grown.push(await attempt(target, recipe, bytes, meter));
          if (most(grown.slice(-1), 'milliseconds').cost.milliseconds > 10_000) break;
        }
      }
      for (const measure of ['milliseconds', 'output'] as const) {
        const { cost, bytes, recipe } = most(grown, measure);
        process.stdout.write(
          `${name}: ${Math.round(cost[measure])} ${measure} for ${bytes} bytes, from ${describeRecipe(target.samples, recipe)}\n`,
        );
      }
      expect(most(grown, 'output').cost.output).toBeLessThan(64 * MiB);
      expect(most(grown, 'milliseconds').cost.milliseconds).toBeLessThan(10_000);
    },
  );
});

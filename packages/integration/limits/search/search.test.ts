import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, it } from 'vitest';
import { MiB } from '../../support/hostile.js';
import { climb, type Find, type Target } from './climb.js';
import { startMeter } from './meter.js';
import { describeRecipe } from './recipe.js';

const meter = await startMeter();
const { TARGETS } = await import('./targets.js');

const BYTES = 16 * 1024;
const SHORT = { seed: 1, tries: 60, bytes: BYTES, measures: ['steps', 'output'] } as const;
const STALL_MILLISECONDS = 600_000;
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

  let script: string;
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'pureplane-search-'));
    script = join(folder, 'grow.mjs');
    const entryPoints = [join(import.meta.dirname, 'grow.ts')];
    await build({
      entryPoints,
      outfile: script,
      bundle: true,
      format: 'esm',
      mainFields: ['module', 'main'],
    });
    return () => rmSync(folder, { recursive: true });
  });

  it.each(Object.entries(TARGETS))(
    'stays within the heap and the limits for %s',
    { timeout: 3_600_000 },
    async (name, target) => {
      const recipes = (await climb(target, search, meter)).map(({ recipe }) => recipe);
      const args = ['--max-old-space-size=256', script, name, JSON.stringify(recipes)];
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        encoding: 'utf8',
        timeout: STALL_MILLISECONDS,
      });
      expect(status, `seed ${seed}, ${stderr.slice(stderr.lastIndexOf('growing'))}`).toBe(0);
      const worst = JSON.parse(stdout);
      for (const measure of ['milliseconds', 'output']) {
        const { bytes, recipe, [measure]: cost } = worst[measure];
        process.stdout.write(
          `${name}, seed ${seed}: ${cost} ${measure} for ${bytes} bytes, from ${describeRecipe(target.samples, recipe)}\n`,
        );
      }
      expect(worst.output.output).toBeLessThan(64 * MiB);
    },
  );
});

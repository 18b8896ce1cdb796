import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT } from '../support/workspace.js';
import { inBatches, seedsOfRun } from './batches.js';
import { compareMeshes } from './compare.js';
import { generateMesh } from './generator/meshes.js';
import { shrink } from './shrink.js';

const REQUESTS_PER_MESH = 50;
const MOST_SHRUNK = 10;
const REPORTS = join(CHECKOUT, 'reports');

it('the simulator answers as real proxies do on random meshes, or says that it cannot tell', async () => {
  const seeds = seedsOfRun(40);
  const counts = { agreed: 0, listed: 0, undetermined: 0, wrong: 0 };
  const statuses = {};
  const wrongMeshes = [];
  await inBatches(seeds, async (pilot, batch) => {
    const meshes = [];
    for (const seed of batch) meshes.push(await generateMesh(pilot, seed, REQUESTS_PER_MESH));
    for (const [index, comparisons] of (await compareMeshes(pilot, meshes)).entries()) {
      for (const { verdict, real } of comparisons) {
        counts[verdict]++;
        statuses[real.status] = (statuses[real.status] ?? 0) + 1;
      }
      const [mesh, at] = [meshes[index], comparisons.findIndex(({ verdict }) => verdict === 'wrong')];
      if (at < 0) continue;
      const { part, simulated, real } = comparisons[at];
      wrongMeshes.push(
        `${mesh.name}, request ${at}: ${part} differs. Envoy: ${real.status}. Ours: ${simulated.status}. ${simulated.reason}`,
      );
      if (wrongMeshes.length > MOST_SHRUNK) continue;
      mkdirSync(REPORTS, { recursive: true });
      const smallest = await shrink(pilot, mesh, mesh.requests[at], comparisons[at]);
      writeFileSync(join(REPORTS, `${mesh.name}.json`), JSON.stringify(smallest));
    }
  });
  const total = seeds.length * REQUESTS_PER_MESH;
  console.info(`${seeds.length} meshes from seed ${seeds[0]}:`, counts, statuses);
  expect(wrongMeshes, `Minimal cases are in ${REPORTS}.`).toEqual([]);
  expect(counts.agreed + counts.listed + counts.undetermined).toBe(total);
  expect(counts.undetermined / total).toBeLessThanOrEqual(0.03);
  // A run in which few requests get far would prove little.
  expect(statuses[200] / total).toBeGreaterThan(0.25);
});

import { availableParallelism } from 'node:os';
import { type Pilot, startPilot } from './harness/pilot.js';

const BATCH_SIZE = 10;
/** Istio's fake server leaks a little with each mesh. */
const BATCHES_PER_PILOT = 20;

/** The seeds of a run. `FUZZ_SEED` chooses them, and `FUZZ_MESHES` says how many there are. */
export function seedsOfRun(usualCount: number): number[] {
  const count = Number(process.env.FUZZ_MESHES ?? usualCount);
  const first = Number(process.env.FUZZ_SEED ?? 1) * 10_000;
  return Array.from({ length: count }, (_, index) => first + index);
}

/** Works through the seeds in batches, with a few pilots side by side. */
export async function inBatches(
  seeds: number[],
  work: (pilot: Pilot, batch: number[]) => Promise<void>,
): Promise<void> {
  const left = [...seeds];
  async function lane(): Promise<void> {
    while (left.length > 0) {
      const pilot = startPilot();
      try {
        for (let done = 0; done < BATCHES_PER_PILOT && left.length > 0; done++)
          await work(pilot, left.splice(0, BATCH_SIZE));
      } finally {
        pilot.stop();
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, lane));
}

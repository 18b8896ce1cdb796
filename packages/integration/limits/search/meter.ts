import { Session } from 'node:inspector/promises';
import { runInNewContext } from 'node:vm';

/** What one call took. */
export interface Cost {
  /** Blocks of JavaScript that ran, in the library and its dependencies. A built-in function counts as none. */
  readonly steps: number;
  /** Characters of the result as JSON. */
  readonly output: number;
  /** Of processor time, with the result serialized. Only this differs from run to run. */
  readonly milliseconds: number;
}

/** A call that takes this long is stopped, so that the search can name its input. */
const STALL_MILLISECONDS = 30_000;

/** Measures one call. */
export type Meter = (call: () => unknown) => Promise<Cost>;

/** Starts V8's counters. They see the blocks only of code that is loaded afterwards. */
export async function startMeter(): Promise<Meter> {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  return async (call) => {
    const start = process.cpuUsage();
    const output =
      JSON.stringify(await runInNewContext('call()', { call }, { timeout: STALL_MILLISECONDS }))?.length ?? 0;
    const { user, system } = process.cpuUsage(start);
    // Taking the counts resets them, so they are those since the last call.
    const { result } = await session.post('Profiler.takePreciseCoverage');
    const steps = result
      .filter(
        ({ url }) =>
          /[\\/](?:packages|node_modules)[\\/]/.test(url) &&
          !/[\\/]limits[\\/]search[\\/]|vite|fast-check|pure-rand/.test(url),
      )
      .flatMap(({ functions }) => functions.flatMap(({ ranges }) => ranges))
      .reduce((sum, { count }) => sum + count, 0);
    return { steps, output, milliseconds: (user + system) / 1000 };
  };
}

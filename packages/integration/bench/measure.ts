/** One line of the report: a measured figure beside its target. */
export interface Row {
  work: string;
  /** What the figure is relative to, or its unit. */
  unit: string;
  figure: number;
  /** Absent for a figure that is only reported. */
  target?: { atMost: number } | { atLeast: number };
  /** The absolute numbers behind a ratio. */
  detail: string;
}

/** The benchmarks of one package. */
export type Suite = () => Promise<Row[]>;

/** The heap's size wavers by about this much, so a smaller result counts as this large. */
const NOISE_BYTES = 32 * 1024;
const ROUNDS = 9;
const ROUND_MICROSECONDS = 40_000;
/** A webhook runs for days, so a warm-up goes on while each stretch of this length is faster than the one before. */
const WARM_UP_MICROSECONDS = 1_500_000;
const SETTLED = 0.97;

/** Microseconds of processor time, which other programs on the machine disturb less than the clock. */
function processorTime(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** The microseconds that some calls take. By itself it suits only work that takes seconds. */
export async function timeCalls(work: () => unknown, calls: number): Promise<number> {
  const start = processorTime();
  for (let call = 0; call < calls; call++) {
    const result = work();
    if (result instanceof Promise) await result;
  }
  return processorTime() - start;
}

/** Lets the optimizing compiler settle, and gives the number of calls that fill a round. */
async function warmUp(work: () => unknown): Promise<number> {
  let calls = 1;
  for (let before = Number.POSITIVE_INFINITY; ; ) {
    let [spent, made] = [0, 0];
    while (spent < WARM_UP_MICROSECONDS) {
      const duration = await timeCalls(work, calls);
      [spent, made] = [spent + duration, made + calls];
      if (duration < ROUND_MICROSECONDS) calls *= 2;
    }
    if (spent / made > SETTLED * before) return calls;
    before = spent / made;
  }
}

/** The median microseconds that a call of each function takes. They run in turns, after a warm-up. */
export async function time(...works: (() => unknown)[]): Promise<number[]> {
  const runs = [];
  for (const work of works) {
    runs.push({ work, calls: await warmUp(work), times: [] as number[] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { work, calls, times } of runs) times.push((await timeCalls(work, calls)) / calls);
  }
  return runs.map(({ times }) => times.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? Number.NaN);
}

/** A duration in the unit that suits it. */
export function formatDuration(microseconds: number): string {
  return microseconds < 1000
    ? `${microseconds.toPrecision(3)} µs`
    : `${Number((microseconds / 1000).toPrecision(3))} ms`;
}

/** How many times longer `run` takes than `baseline`. */
export async function ratio(
  work: string,
  unit: string,
  atMost: number,
  run: () => unknown,
  baseline: () => unknown,
): Promise<Row> {
  const [ours = 0, theirs = 0] = await time(run, baseline);
  const detail = `${formatDuration(ours)} against ${formatDuration(theirs)}`;
  return { work, unit, figure: ours / theirs, target: { atMost }, detail };
}

/** `run` against what any webhook pays anyway: parsing its input and serializing its output. */
export function againstJsonCost<T>(
  work: string,
  atMost: number,
  input: T,
  run: (input: T) => unknown,
): Promise<Row> {
  const text = JSON.stringify(input);
  const parsed: T = JSON.parse(text);
  const output = run(parsed);
  const jsonCost = (): unknown => [JSON.parse(text), JSON.stringify(output)];
  return ratio(work, '× JSON cost', atMost, () => run(parsed), jsonCost);
}

/** The heap that the result of `work` keeps alive. */
async function retainedBytes(work: () => unknown, copies: number): Promise<number> {
  if (!globalThis.gc) throw new Error('Run with --expose-gc.');
  const kept = [];
  for (let copy = 0; copy < copies; copy++) kept.push(await work());
  globalThis.gc();
  const held = process.memoryUsage().heapUsed;
  // The last stays, since the engine may still hold it, and so does whatever all calls share.
  kept.splice(0, copies - 1);
  globalThis.gc();
  return Math.max((held - process.memoryUsage().heapUsed) / (copies - kept.length), NOISE_BYTES);
}

/** Growth in time and memory from 1,000 to 10,000 objects. `prepare` builds the input and returns the work. */
export async function growth(work: string, prepare: (objects: number) => () => unknown): Promise<Row[]> {
  const [small, large] = [prepare(1000), prepare(10_000)];
  const duration = await ratio(work, '× time, 10,000 against 1,000', 12, large, small);
  const [few, many] = [await retainedBytes(small, 50), await retainedBytes(large, 5)];
  const detail = `${Math.round(many / 1024)} KiB against ${Math.round(few / 1024)} KiB`;
  return [
    duration,
    { work, unit: '× memory, 10,000 against 1,000', figure: many / few, target: { atMost: 12 }, detail },
  ];
}

import { cook, type Recipe } from './recipe.js';
import { TARGETS } from './targets.js';

// The long search runs this in a process of its own, bundled and without V8's counters, so that its times are a
// user's. It grows recipes to the size of a stored object, and prints the costliest as JSON.

/** What one input cost, with the result serialized. */
export interface Grown {
  readonly recipe: Recipe;
  readonly bytes: number;
  readonly output: number;
  readonly milliseconds: number;
}

/** The largest object that etcd stores. */
const STORED_BYTES = 1.5 * 1024 * 1024;
const [name = '', recipes = '[]'] = process.argv.slice(2);
const { samples = [], call = () => undefined } = TARGETS[name] ?? {};

async function measure(recipe: Recipe, bytes: number): Promise<Grown> {
  const text = cook(samples, recipe, bytes);
  const input: unknown = JSON.parse(text);
  // If the heap runs out, this is the last word.
  console.error(`growing ${JSON.stringify(recipe)} to ${text.length} bytes`);
  const start = process.cpuUsage();
  const output = JSON.stringify(await Reflect.apply(call, undefined, [input]))?.length ?? 0;
  const { user, system } = process.cpuUsage(start);
  return { recipe, bytes: text.length, output, milliseconds: Math.round((user + system) / 1000) };
}

const grown: Grown[] = [];
for (const recipe of JSON.parse(recipes))
  for (let bytes = STORED_BYTES; bytes > STORED_BYTES / 40; bytes /= 1.45)
    grown.push(await measure(recipe, bytes));
// One call may have paid for compiling or for another's garbage, so the slowest are timed again.
const slowest: Grown[] = [];
for (const { recipe, bytes } of grown.toSorted((a, b) => b.milliseconds - a.milliseconds).slice(0, 3)) {
  const again = [await measure(recipe, bytes), await measure(recipe, bytes), await measure(recipe, bytes)];
  slowest.push(...again.sort((a, b) => a.milliseconds - b.milliseconds).slice(1, 2));
}
const most = (among: Grown[], field: 'milliseconds' | 'output'): Grown | undefined =>
  among.toSorted((a, b) => b[field] - a[field])[0];
console.log(JSON.stringify({ milliseconds: most(slowest, 'milliseconds'), output: most(grown, 'output') }));

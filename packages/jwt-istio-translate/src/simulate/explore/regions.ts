import { remember } from '@pureplane/core/internal';
import type { Pattern } from '../model/pattern.js';
import type { ClaimReading } from '../pipeline/world.js';

// A request is a point with many dimensions: its method, each header, each claim, and so on. A region is the
// values of one dimension that answer some questions in some way, and a cube is one region of each.

/** What one part of a request can be. */
export type Value = string | readonly string[] | boolean | undefined;

/** Something that the pipeline asks about one dimension. */
export interface Question {
  readonly key: string;
  test(value: Value): boolean;
  /** What a text that passes looks like. */
  readonly pattern?: Pattern;
  readonly reading?: ClaimReading;
}

/** A question with its answer. */
export interface Answer {
  readonly question: Question;
  readonly isYes: boolean;
}

/** The values of a dimension. */
export interface Domain {
  /** The value that asks least of a caller and gives these answers, or `undefined` if none gives them. */
  solve(answers: readonly Answer[]): { readonly value: Value } | undefined;
  /** What a caller must have or do to be at such a value, each as a key. The plainest value demands nothing. */
  demandsOf(value: Value, answers: readonly Answer[]): readonly string[];
}

/** One part of a request. */
export interface Dimension extends Domain {
  readonly id: number;
  readonly name: string;
  /** The bit that stands for a demand. */
  bitOf(demand: string): bigint;
}

/** One region for each dimension, by its id. A dimension that nothing has asked about has none. */
export type Cube = readonly (Region | undefined)[];

/** A set of values of one dimension, which is never empty. */
export class Region {
  /** What the sample demands, as bits, and how many they are. */
  readonly demands: bigint;
  readonly weight: number;
  private readonly splits = new Map<string, readonly [Region, Region | undefined]>();
  private readonly meets = new Map<Region, Region | null>();

  constructor(
    readonly dimension: Dimension,
    readonly answers: readonly Answer[],
    readonly sample: Value,
  ) {
    const demands = dimension.demandsOf(sample, answers);
    this.demands = demands.reduce((bits, demand) => bits | dimension.bitOf(demand), 0n);
    this.weight = demands.length;
  }

  /** The part that answers a question as the sample does, and the rest, if there is any. */
  split(key: string, ask: () => Question): readonly [Region, Region | undefined] {
    return remember(this.splits, key, () => {
      if (this.answers.some(({ question }) => question.key === key)) return [this, undefined];
      const question = ask();
      const isYes = question.test(this.sample);
      const opposite = [...this.answers, { question, isYes: !isYes }];
      const other = this.dimension.solve(opposite);
      if (other === undefined) return [this, undefined];
      const same = new Region(this.dimension, [...this.answers, { question, isYes }], this.sample);
      return [same, new Region(this.dimension, opposite, other.value)];
    });
  }

  /** The part that gives an answer, if any does. */
  where({ question, isYes }: Answer): Region | undefined {
    return this.split(question.key, () => question)[question.test(this.sample) === isYes ? 0 : 1];
  }

  /** What it has in common with another region of its dimension, if anything. */
  meet(other: Region): Region | undefined {
    if (other === this) return this;
    let common = this.meets.get(other);
    if (common === undefined) {
      common =
        other.answers.reduce<Region | undefined>((region, answer) => region?.where(answer), this) ?? null;
      this.meets.set(other, common);
    }
    return common ?? undefined;
  }

  has(value: Value): boolean {
    return fits(value, this.answers);
  }
}

/** Whether a value gives some answers. */
export function fits(value: Value, answers: readonly Answer[]): boolean {
  return answers.every(({ question, isYes }) => question.test(value) === isYes);
}

/** The requests that are in both cubes, if there are any. */
export function meetCubes(a: Cube, b: Cube): Cube | undefined {
  const common: (Region | undefined)[] = [];
  for (let id = 0; id < a.length || id < b.length; id++) {
    const [one, other] = [a[id], b[id]];
    const region = one && other ? one.meet(other) : (one ?? other);
    if (one && !region) return undefined;
    common.push(region);
  }
  return common;
}

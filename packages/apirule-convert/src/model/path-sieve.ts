import { ANY_SEGMENTS, ONE_SEGMENT } from './path-template.js';

/** How many of a template's segments are looked at to rule others out. */
const TELLING_SEGMENTS = 4;

/**
 * Rules out, without reading them, the templates that share no path with a given one. Two templates are apart
 * if both have a literal at the same distance from the start, or from the end, and the literals differ.
 */
export class PathSieve {
  readonly #templates: readonly (readonly string[])[];
  /** For each template, where its `{**}` is. */
  readonly #stretches: readonly number[];
  /** For each place, how many templates have each literal there, and under `undefined` any literal. */
  readonly #counts = new Map<number, Map<string | undefined, number>>();

  constructor(templates: readonly (readonly string[])[]) {
    this.#templates = templates;
    this.#stretches = templates.map((segments) => segments.indexOf(ANY_SEGMENTS));
    for (const index of templates.keys()) {
      for (const place of this.#placesOf(index)) {
        const counts = this.#counts.get(place) ?? new Map<string | undefined, number>();
        this.#counts.set(place, counts);
        for (const key of [this.#literalAt(index, place), undefined])
          counts.set(key, (counts.get(key) ?? 0) + 1);
      }
    }
  }

  /** The earlier templates that may share a path with the one at `index`, in order. */
  before(index: number): number[] {
    const ruledOut = (place: number): number => {
      const counts = this.#counts.get(place);
      return (counts?.get(undefined) ?? 0) - (counts?.get(this.#literalAt(index, place)) ?? 0);
    };
    const telling = this.#placesOf(index)
      .filter((place) => ruledOut(place) > 0)
      .map((place) => ({ place, count: ruledOut(place), literal: this.#literalAt(index, place) }))
      .sort((a, b) => b.count - a.count)
      .slice(0, TELLING_SEGMENTS);
    const kept: number[] = [];
    for (let other = 0; other < index; other++)
      if (telling.every(({ place, literal }) => (this.#literalAt(other, place) ?? literal) === literal))
        kept.push(other);
    return kept;
  }

  /** The places at which a template has a literal. A negative one counts from the end. */
  #placesOf(index: number): number[] {
    const length = this.#templates[index]?.length ?? 0;
    const places: number[] = [];
    for (let place = -length; place < length; place++)
      if (this.#literalAt(index, place) !== undefined) places.push(place);
    return places;
  }

  #literalAt(index: number, place: number): string | undefined {
    const [segments = [], stretch = -1] = [this.#templates[index], this.#stretches[index]];
    const position = place < 0 ? segments.length + place : place;
    const isFixed = stretch < 0 || (place < 0 ? position > stretch : position < stretch);
    const segment = isFixed && position >= 0 ? segments[position] : undefined;
    return segment === ONE_SEGMENT || segment === ANY_SEGMENTS ? undefined : segment;
  }
}

import {
  ANY_SEGMENTS,
  expandPathTemplate,
  leastLength,
  ONE_SEGMENT,
  type Shape,
  shapeOf,
  templateCovers,
  templatesOverlap,
} from './path-template.js';
import { type Ends, findClashes } from './segment-clashes.js';

// Each relation is stated twice: for one pair, and for a whole list at once. A test holds them equal.

type Template = readonly string[];

/** A question about two items of a list, by their indexes. */
export type Relation = (first: number, second: number) => boolean;

/** How the templates of one list relate. Each answer takes constant time. */
export interface TemplateRelations {
  /** As `templatesOverlap`. */
  readonly overlap: Relation;
  /** As `templateCovers`, if the first has only one `{**}`. */
  readonly covers: Relation;
  /** As {@link shadows}, likewise. */
  readonly shadows: Relation;
}

/** Up to this many items, it is quicker to compare them pair by pair. */
export const FEW = 8;

/** Whether an earlier template leaves nothing to a later one. Between two segments, `{**}` may stand for none. */
export function shadows(earlier: Template, later: Template): boolean {
  if (templateCovers(earlier, later)) return true;
  const any = earlier.indexOf(ANY_SEGMENTS);
  return any >= 0 && any < earlier.length - 1 && templateCovers(earlier.toSpliced(any, 1), later);
}

function pairwise(templates: readonly Template[], holds: (a: Template, b: Template) => boolean): Relation {
  return (first, second) => holds(templates[first] ?? [], templates[second] ?? []);
}

/** The ends of shapes. Those without `{**}` are compared from the end only as far as another's tail reaches. */
function endsOf(shapes: readonly Shape[], depth: number): Ends[] {
  return shapes.map(({ head, tail = head.slice(Math.max(0, head.length - depth)) }) => ({
    first: head,
    last: tail.toReversed(),
  }));
}

function longestTail(shapes: readonly Shape[]): number {
  return shapes.reduce((longest, { tail = [] }) => Math.max(longest, tail.length), 0);
}

/** Whether a template takes paths of some number of segments. */
function takesLength(shape: Shape, length: number): boolean {
  return shape.tail === undefined ? length === shape.head.length : length >= leastLength(shape);
}

function lengthsMeet(a: Shape | undefined, b: Shape | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  return b.tail === undefined ? takesLength(a, b.head.length) : !!a.tail || takesLength(b, a.head.length);
}

/** Whether `outer` takes every length that `inner` does, and demands nothing where that stretches. */
function takesLengths(outer: Shape | undefined, inner: Shape | undefined, mayVanish: boolean): boolean {
  if (outer === undefined || inner === undefined) return false;
  if (inner.tail === undefined)
    return takesLength(outer, inner.head.length + (mayVanish && outer.tail?.length ? 1 : 0));
  return !!outer.tail && outer.head.length <= inner.head.length && outer.tail.length <= inner.tail.length;
}

/** Compares each template of a list with each other. */
export function relateTemplates(templates: readonly Template[]): TemplateRelations {
  if (templates.length <= FEW) {
    return {
      overlap: pairwise(templates, templatesOverlap),
      covers: pairwise(templates, templateCovers),
      shadows: pairwise(templates, shadows),
    };
  }
  const shapes = templates.map(shapeOf);
  const ends = endsOf(shapes, longestTail(shapes));
  const clashes = findClashes(ends, ends);
  const agree = (outer: number, inner: number): boolean => clashes[inner]?.apart.has(outer) === false;
  const admits = (outer: number, inner: number): boolean =>
    agree(outer, inner) && clashes[inner]?.stricter.has(outer) === false;
  return {
    overlap: (first, second) => agree(first, second) && lengthsMeet(shapes[first], shapes[second]),
    covers: (outer, inner) => admits(outer, inner) && takesLengths(shapes[outer], shapes[inner], false),
    shadows: (earlier, later) => admits(earlier, later) && takesLengths(shapes[earlier], shapes[later], true),
  };
}

/** The segments of a v2 path as upstream's controller splits it. */
export function upstreamSegments(path: string): string[] {
  return expandPathTemplate(path).replace(/^\/+/, '').split('/');
}

function fitsUpstream(earlier: Template, any: number, later: Template): boolean {
  return any < 0 ? earlier.length === later.length : later.length > any && later.length >= earlier.length - 1;
}

/**
 * Whether upstream's controller refuses `later` after `earlier`, other rules aside. It takes the later path's
 * operators for text, so its `{*}` covers `{**}` and the empty segment too.
 */
export function upstreamHides(earlier: Template, later: Template): boolean {
  const any = earlier.indexOf(ANY_SEGMENTS);
  return (
    fitsUpstream(earlier, any, later) &&
    earlier.every((segment, index) =>
      any < 0 || index < any
        ? segment === ONE_SEGMENT || segment === later[index]
        : index === any || segment === later.at(index - earlier.length),
    )
  );
}

/** {@link upstreamHides} for each two of a list. */
export function relateAsUpstream(templates: readonly Template[]): Relation {
  if (templates.length <= FEW) return pairwise(templates, upstreamHides);
  // No segment has a slash, so this makes an operator a literal unlike any other.
  const asText = (segment: string): string =>
    segment === ONE_SEGMENT ? '/*' : segment === ANY_SEGMENTS ? '/**' : segment;
  const shapes = templates.map(shapeOf);
  const clashes = findClashes(
    shapes.map(({ head, tail = [] }) => ({
      first: head.map((segment) => (segment === ONE_SEGMENT ? ANY_SEGMENTS : segment)),
      last: tail.map(asText).reverse(),
    })),
    endsOf(
      templates.map((segments) => ({ head: segments.map(asText), tail: undefined })),
      longestTail(shapes),
    ),
  );
  const stretches = shapes.map(({ head, tail }) => (tail ? head.length : -1));
  return (earlier, later) =>
    clashes[later]?.apart.has(earlier) === false &&
    fitsUpstream(templates[earlier] ?? [], stretches[earlier] ?? -1, templates[later] ?? []);
}

/** The operator for exactly one non-empty segment. */
export const ONE_SEGMENT = '{*}';

/** The operator for any text, slashes included. */
export const ANY_SEGMENTS = '{**}';

/** A v2 path with the shorthand `/*` spelled out. */
export function expandPathTemplate(path: string): string {
  return path === '/*' ? '/{**}' : path;
}

/**
 * The segments of a v2 path, each a literal or an operator. `/` is one empty segment, and a final slash
 * leaves one too.
 */
export function parsePathTemplate(path: string): string[] {
  return expandPathTemplate(path).slice(1).split('/');
}

/** The operator that follows a `{**}`, which none may. A second `{**}` is named before a `{*}`. */
export function findMisplacedOperator(segments: readonly string[]): string | undefined {
  const any = segments.indexOf(ANY_SEGMENTS);
  return any < 0
    ? undefined
    : [ANY_SEGMENTS, ONE_SEGMENT].find((operator) => segments.includes(operator, any + 1));
}

/** A template, split at its `{**}`. */
export interface Shape {
  head: readonly string[];
  /** What follows `{**}`, or `undefined` if the template has none. */
  tail: readonly string[] | undefined;
}

/** Splits a template at its first `{**}`. */
export function shapeOf(segments: readonly string[]): Shape {
  const any = segments.indexOf(ANY_SEGMENTS);
  return any < 0
    ? { head: segments, tail: undefined }
    : { head: segments.slice(0, any), tail: segments.slice(any + 1) };
}

/** The fewest segments that a template matches; `{**}` is at least one, which may be empty. */
export function leastLength({ head, tail }: Shape): number {
  return head.length + (tail === undefined ? 0 : tail.length + 1);
}

/** What a template demands of segment `index` in a path of `length` segments. */
function segmentAt({ head, tail = [] }: Shape, index: number, length: number): string {
  return head[index] ?? tail[index - (length - tail.length)] ?? ANY_SEGMENTS;
}

function holdsAt(length: number, a: Shape, b: Shape, test: (a: string, b: string) => boolean): boolean {
  for (let index = 0; index < length; index++) {
    if (!test(segmentAt(a, index, length), segmentAt(b, index, length))) return false;
  }
  return true;
}

function segmentCovers(outer: string, inner: string): boolean {
  return (
    outer === inner ||
    outer === ANY_SEGMENTS ||
    (outer === ONE_SEGMENT && inner !== '' && inner !== ANY_SEGMENTS)
  );
}

/** Whether every path that `inner` matches is matched by `outer` too. */
export function templateCovers(outer: readonly string[], inner: readonly string[]): boolean {
  const [a, b] = [shapeOf(outer), shapeOf(inner)];
  const length = leastLength(b);
  const fits =
    a.tail === undefined ? b.tail === undefined && length === outer.length : length >= leastLength(a);
  // If the shortest path fits, `outer` demands nothing where `inner` stretches, so longer ones fit too.
  return fits && holdsAt(length, a, b, segmentCovers);
}

/** Whether some path matches both templates. */
export function templatesOverlap(first: readonly string[], second: readonly string[]): boolean {
  const [a, b] = [shapeOf(first), shapeOf(second)];
  const length = commonLength(first, second);
  return (
    length >= Math.max(leastLength(a), leastLength(b)) &&
    (b.tail !== undefined || length === second.length) &&
    holdsAt(length, a, b, (x, y) => segmentCovers(x, y) || segmentCovers(y, x))
  );
}

/** The segments of a path that two overlapping templates both match, and that no literal stands for needlessly. */
export function samplePath(first: readonly string[], second: readonly string[]): string[] {
  const [a, b] = [shapeOf(first), shapeOf(second)];
  const isLiteral = (segment: string): boolean => segment !== ONE_SEGMENT && segment !== ANY_SEGMENTS;
  const length = commonLength(first, second);
  // No template can hold this segment, so only operators match it.
  return Array.from(
    { length },
    (_, index) => [a, b].map((shape) => segmentAt(shape, index, length)).find(isLiteral) ?? '?',
  );
}

/** Two templates that both stretch have their best chance where neither's head meets the other's tail. */
function commonLength(first: readonly string[], second: readonly string[]): number {
  if (!first.includes(ANY_SEGMENTS)) return first.length;
  return second.includes(ANY_SEGMENTS) ? first.length + second.length : second.length;
}

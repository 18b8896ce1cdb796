import type { WorkBudget } from '@pureplane/core/internal';
import { relateAsUpstream, relateTemplates, upstreamSegments } from '../model/template-relations.js';
import { comparingWork } from '../validation/path-cost.js';
import { mayStartWith } from './paths.js';
import type { Source } from './sources.js';

/** The work of all the checks on two templates that may overlap, for each of their segments and apart from those. */
const [WORK_PER_SEGMENT, WORK_PER_PAIR] = [20, 300];

/** Whether a rule's templates may match paths that another's expression matched and its templates do not. */
export function mayTakeLostPaths(taker: Source, { lost, templates }: Source): boolean {
  return lost.some((start) =>
    taker.templates.some((template) => mayStartWith(template, start) && !templates.includes(template)),
  );
}

/** The rules that may share a path with one, in order. */
export function nearRules({ near }: Source, sources: readonly Source[]): Source[] {
  return sources.filter(({ index }) => near.has(index));
}

/**
 * Fills in each rule's `near`, so that no later check compares rules which have nothing to do with one another.
 * It charges the work of those checks, and says whether the budget allows them.
 */
export function linkNearRules(sources: readonly Source[], budget: WorkBudget): boolean {
  // The checks compare what two rules demand and set, however much that is.
  const sizes = sources.map(({ access, request }) => JSON.stringify([access, request]).length);
  const link = (a: Source, b: Source, segments: number): boolean => {
    a.near.set(b.index);
    b.near.set(a.index);
    return budget.charge(
      WORK_PER_PAIR + WORK_PER_SEGMENT * segments + (sizes[a.index] ?? 0) + (sizes[b.index] ?? 0),
    );
  };
  const templates = sources.flatMap((source) => source.shapes.map((shape) => ({ source, shape })));
  const paths = sources.flatMap((source) => source.templates.map((path) => ({ path })));
  if (!budget.charge(comparingWork(paths, true))) return false;
  const { overlap } = relateTemplates(templates.map(({ shape }) => shape));
  const hides = relateAsUpstream(paths.map(({ path }) => upstreamSegments(path)));
  for (const [index, { source, shape }] of templates.entries()) {
    source.near.set(source.index);
    for (let earlier = 0; earlier < index; earlier++) {
      const isNear = overlap(index, earlier) || hides(earlier, index) || hides(index, earlier);
      const other = isNear && templates[earlier];
      if (other && !link(source, other.source, shape.length + other.shape.length)) return false;
    }
  }
  for (const loser of sources.filter(({ lost }) => lost.length > 0)) {
    const segments = loser.shapes.reduce((sum, { length }) => sum + length, 0);
    if (!budget.charge(templates.length * (2 * loser.lost.length + loser.templates.join('').length / 32)))
      return false;
    for (const taker of sources)
      if (mayTakeLostPaths(taker, loser) && !link(taker, loser, segments)) return false;
  }
  return true;
}

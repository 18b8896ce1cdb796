import { samplePath, templateCovers, templatesOverlap } from '../model/path-template.js';
import type { HttpMethod } from '../schema/types.js';
import { nearRules } from './nearness.js';
import type { Migration } from './options.js';
import { type Entry, isNear } from './order.js';
import type { Source } from './sources.js';

/** The overlapping templates of a rule that are tried. More would make the work cubic. */
const MOST_RIVALS = 8;

/**
 * Whether v1beta1 had a way for a request at all. The gateway took the first route that matched, and had one route for
 * each path. Behind it, Oathkeeper demanded that exactly one of its Rules match.
 */
function wasServed(method: HttpMethod, matching: readonly Source[], { jwtHandler }: Migration): boolean {
  const route = matching.find((source) => {
    const [handler] = source.rule.accessStrategies.map((strategy) => strategy.handler);
    const takesAnyMethod = jwtHandler === 'ory' ? handler !== 'no_auth' : handler === 'allow';
    const hasRoute = matching.find(({ rule }) => rule.path === source.rule.path) === source;
    return hasRoute && (takesAnyMethod || source.methods.includes(method));
  });
  if (route?.enforcer !== 'oathkeeper') return route !== undefined;
  return (
    matching.filter(({ enforcer, methods }) => enforcer === 'oathkeeper' && methods.includes(method))
      .length === 1
  );
}

/** Warns of each rule that serves requests in v2 which other rules kept from it in v1beta1. */
export function checkWidening(
  entries: readonly Entry[],
  sources: readonly Source[],
  migration: Migration,
): void {
  const widened = new Set<Source>();
  for (const entry of entries) {
    const rivals = nearRules(entry.source, sources).filter(({ shapes }) =>
      shapes.some((shape) => templatesOverlap(shape, entry.shape)),
    );
    if (rivals.length < 2 || widened.has(entry.source)) continue;
    const near = entries.filter((other) => isNear(entry, other));
    const others = rivals
      .flatMap(({ shapes }) => shapes)
      .filter((shape) => templatesOverlap(shape, entry.shape));
    const isWider = [entry.shape, ...others.slice(0, MOST_RIVALS)].some((other) => {
      const path = samplePath(entry.shape, other);
      const matching = rivals.filter(({ shapes }) => shapes.some((shape) => templateCovers(shape, path)));
      const taking = near.filter(({ shape }) => templateCovers(shape, path));
      return entry.methods.some(
        (method) =>
          taking.find(({ methods }) => methods.includes(method)) === entry &&
          !wasServed(method, matching, migration),
      );
    });
    if (isWider) widened.add(entry.source);
  }
  for (const { at } of widened) {
    const message =
      'Other rules kept some requests from this one in v1beta1, which refused them with 404 or 500. In v2 it gets them.';
    migration.report.warning('access-widened', at, message, 'Check that the rule says what you want.');
  }
}

import { PathSieve } from '../model/path-sieve.js';
import {
  ANY_SEGMENTS,
  expandPathTemplate,
  findMisplacedOperator,
  ONE_SEGMENT,
  parsePathTemplate,
  templateCovers,
} from '../model/path-template.js';
import type { HttpMethod, RuleV2 } from '../schema/types.js';

type Route = Pick<RuleV2, 'path' | 'methods'>;

/** A method of a rule that an earlier rule takes. Both indexes are equal for a method that is listed twice. */
export interface PathConflict {
  rule: number;
  method: HttpMethod;
  earlier: number;
}

/** Whether an earlier template leaves nothing to a later one. Between two segments, `{**}` may stand for none. */
function shadows(earlier: readonly string[], later: readonly string[]): boolean {
  if (templateCovers(earlier, later)) return true;
  const any = earlier.indexOf(ANY_SEGMENTS);
  return any >= 0 && any < earlier.length - 1 && templateCovers(earlier.toSpliced(any, 1), later);
}

/** The conflicts in rule order, then in method order. `applies` can exempt an earlier rule for one method. */
function findConflicts(
  rules: readonly Route[],
  paths: readonly (readonly string[])[],
  hides: (earlier: readonly string[], later: readonly string[]) => boolean,
  applies: (earlier: number, method: HttpMethod) => boolean,
): PathConflict[] {
  const sieve = new PathSieve(paths);
  return rules.flatMap(({ methods }, rule) => {
    const hiding = sieve.before(rule).filter((earlier) => hides(paths[earlier] ?? [], paths[rule] ?? []));
    if (hiding.length === 0) return [];
    return [...new Set(methods)].flatMap((method) => {
      const earlier = hiding.find((index) => applies(index, method));
      return earlier === undefined ? [] : [{ rule, method, earlier }];
    });
  });
}

/** The methods of rules that no request can reach. */
export function findShadowedRules(rules: readonly Route[]): PathConflict[] {
  const paths = rules.map(({ path }) => parsePathTemplate(path));
  const methods = rules.map((rule) => new Set(rule.methods));
  return findConflicts(
    rules,
    paths,
    shadows,
    (earlier, method) =>
      methods[earlier]?.has(method) === true && !findMisplacedOperator(paths[earlier] ?? []),
  );
}

function upstreamSegments(path: string): string[] {
  return expandPathTemplate(path).replace(/^\/+/, '').split('/');
}

/** Upstream takes the later path's operators for text, so its `{*}` covers `{**}` and the empty segment too. */
function upstreamHides(earlier: readonly string[], later: readonly string[]): boolean {
  const any = earlier.indexOf(ANY_SEGMENTS);
  const fits =
    any < 0 ? earlier.length === later.length : later.length > any && later.length >= earlier.length - 1;
  return (
    fits &&
    earlier.every((segment, index) =>
      any < 0 || index < any
        ? segment === ONE_SEGMENT || segment === later[index]
        : index === any || segment === later.at(index - earlier.length),
    )
  );
}

/** Whether upstream's controller refuses `later` after `earlier`, other rules aside. */
export function upstreamRefusesOrder(earlier: string, later: string): boolean {
  return upstreamHides(upstreamSegments(earlier), upstreamSegments(later));
}

/** The conflicts that upstream's controller sees, false and missed ones included. */
export function findUpstreamConflicts(rules: readonly Route[]): PathConflict[] {
  const paths = rules.map(({ path }) => upstreamSegments(path));
  const listed = rules.map(({ methods }) => new Set(methods));
  const texts = paths.map((path) => path.join('/'));
  // Upstream forgets a path without `{**}` whose segments begin one that it has seen for the same method.
  const remembered = paths.map((path, rule) => {
    const methods = new Set(listed[rule]);
    if (path.includes(ANY_SEGMENTS)) return methods;
    const start = `${texts[rule]}/`;
    for (let earlier = 0; earlier < rule; earlier++) {
      if (texts[earlier]?.slice(0, start.length) !== start) continue;
      for (const method of listed[earlier] ?? []) methods.delete(method);
    }
    return methods;
  });
  const applies = (rule: number, method: HttpMethod): boolean => remembered[rule]?.has(method) === true;
  const repeated = rules.flatMap(({ methods }, rule) =>
    [...(listed[rule] ?? [])]
      .filter((method) => methods.indexOf(method) !== methods.lastIndexOf(method) && applies(rule, method))
      .map((method) => ({ rule, method, earlier: rule })),
  );
  return [...findConflicts(rules, paths, upstreamHides, applies), ...repeated].sort(
    (a, b) => a.rule - b.rule,
  );
}

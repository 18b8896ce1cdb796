import { spanPrefixes } from '../model/literal-start.js';
import { methodBitOf, methodBitsOf } from '../model/methods.js';
import { ANY_SEGMENTS, findMisplacedOperator, parsePathTemplate } from '../model/path-template.js';
import {
  type Relation,
  relateAsUpstream,
  relateTemplates,
  upstreamSegments,
} from '../model/template-relations.js';
import type { HttpMethod, RuleV2 } from '../schema/types.js';

type Route = Pick<RuleV2, 'path' | 'methods'>;

/** A method of a rule that an earlier rule takes. Both indexes are equal for a method that is listed twice. */
export interface PathConflict {
  rule: number;
  method: HttpMethod;
  earlier: number;
}

/** The conflicts in rule order, then in method order. `taken` has the methods for which each rule hides later ones. */
function findConflicts(rules: readonly Route[], taken: readonly number[], hides: Relation): PathConflict[] {
  const conflicts: PathConflict[] = [];
  for (const [rule, { methods }] of rules.entries()) {
    const hiding: number[] = [];
    for (let earlier = 0, left = methodBitsOf(methods); earlier < rule && left !== 0; earlier++) {
      const bits = taken[earlier] ?? 0;
      if ((bits & left) === 0 || !hides(earlier, rule)) continue;
      hiding.push(earlier);
      left &= ~bits;
    }
    for (const method of hiding.length > 0 ? new Set(methods) : []) {
      const earlier = hiding.find((index) => (taken[index] ?? 0) & methodBitOf(method));
      if (earlier !== undefined) conflicts.push({ rule, method, earlier });
    }
  }
  return conflicts;
}

/** The methods of rules that no request can reach. */
export function findShadowedRules(rules: readonly Route[]): PathConflict[] {
  if (rules.length < 2) return [];
  const paths = rules.map(({ path }) => parsePathTemplate(path));
  const taken = rules.map(({ methods }, rule) =>
    findMisplacedOperator(paths[rule] ?? []) ? 0 : methodBitsOf(methods),
  );
  return findConflicts(rules, taken, relateTemplates(paths).shadows);
}

/** Upstream forgets a path without `{**}` whose segments begin one that it has seen for the same method. */
function rememberedMethods(rules: readonly Route[], paths: readonly (readonly string[])[]): number[] {
  const listed = rules.map(({ methods }) => methodBitsOf(methods));
  if (paths.every(({ length }) => length === paths[0]?.length)) return listed;
  const spans = spanPrefixes(paths.map((path) => `${path.join('/')}/`));
  return spans.map(({ from, to }, rule) => {
    let bits = listed[rule] ?? 0;
    if (paths[rule]?.includes(ANY_SEGMENTS)) return bits;
    for (let earlier = 0; earlier < rule; earlier++) {
      const place = spans[earlier]?.from ?? 0;
      if (place > from && place <= to) bits &= ~(listed[earlier] ?? 0);
    }
    return bits;
  });
}

/** The conflicts that upstream's controller sees, false and missed ones included. */
export function findUpstreamConflicts(rules: readonly Route[]): PathConflict[] {
  const paths = rules.map(({ path }) => upstreamSegments(path));
  const remembered = rememberedMethods(rules, paths);
  const conflicts = findConflicts(rules, remembered, relateAsUpstream(paths));
  for (const [rule, { methods }] of rules.entries()) {
    for (const method of methods.some((method, at) => methods.indexOf(method) < at) ? new Set(methods) : []) {
      const isRepeated = methods.indexOf(method) !== methods.lastIndexOf(method);
      if (isRepeated && (remembered[rule] ?? 0) & methodBitOf(method))
        conflicts.push({ rule, method, earlier: rule });
    }
  }
  return conflicts.sort((a, b) => a.rule - b.rule);
}

import { isGlob } from '@pureplane/apirule-convert/internal';
import { jsonEqual } from '@pureplane/core/internal';
import type { StringMatch } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, rulePath } from '../exposure/exposure.js';
import { startsMayOverlap, toPolicyPaths } from '../paths/regex-path.js';
import { policyPathsToRegex, templateToRegex } from '../paths/route-path.js';
import { HIDDEN_ROUTE, MISMATCHED_ROUTE, type RoutedRule, UNESCAPED_LITERAL } from '../upstream/routes.js';

/** The rules that get a route, each limited to methods as far as is needed for the first matching rule to decide. */
export function routedRules(exposure: Exposure, context: Context): RoutedRule[] {
  const { translator, rules } = exposure;
  if (translator === 'v2') return rules.map(({ index, methods }) => ({ index, methods }));
  const routed: RoutedRule[] = [];
  for (const rule of rules) {
    const takesAll = ({ index, methods }: RoutedRule): boolean =>
      rules[index]?.path === rule.path &&
      (methods === undefined || rule.methods.every((method) => methods.includes(method)));
    if (!routed.some(takesAll))
      routed.push({ index: rule.index, methods: routeMethods(rule, rules, routed) });
  }
  warnOfShadowed(rules, context);
  return context.settle(HIDDEN_ROUTE, ['spec', 'rules'], routed, exposure);
}

/** Whether it matters which of two routes takes a request. Oathkeeper picks the Service by itself. */
function routesDiffer(a: ExposedRule, b: ExposedRule): boolean {
  if (a.access.via !== b.access.via || (a.path === b.path && a.timeout !== b.timeout)) return true;
  return a.access.via === 'direct' && !(jsonEqual(a.service, b.service) && jsonEqual(a.headers, b.headers));
}

/** A route that takes any method keeps doing so, unless it would take the requests of another rule. */
function routeMethods(
  rule: ExposedRule,
  rules: readonly ExposedRule[],
  routed: readonly RoutedRule[],
): readonly string[] | undefined {
  if (!rule.routesAnyMethod) return rule.methods;
  const isRival = (other: ExposedRule): boolean =>
    routesDiffer(rule, other) && startsMayOverlap(rule.start, other.start);
  const claimed = rules
    .slice(rule.index + 1)
    .filter(isRival)
    .flatMap(({ methods }) => methods.filter((method) => !rule.methods.includes(method)));
  if (rule.access.via === 'oathkeeper') {
    // The gateway answers a preflight only on a route that takes OPTIONS.
    const keepsPreflights = !claimed.includes('OPTIONS') && !rule.methods.includes('OPTIONS');
    return claimed.length === 0 ? undefined : [...rule.methods, ...(keepsPreflights ? ['OPTIONS'] : [])];
  }
  // What an earlier route was made to give up must not fall to this one unchecked.
  const followsLimited = routed.some(({ index, methods }) => {
    const earlier = rules[index];
    return methods !== undefined && earlier?.routesAnyMethod && isRival(earlier);
  });
  return claimed.length > 0 || followsLimited ? rule.methods : undefined;
}

function warnOfShadowed(rules: readonly ExposedRule[], { report, comparer }: Context): void {
  const paths = rules.map(({ path }) => new Set(toPolicyPaths(path)));
  for (const rule of rules) {
    const own = paths[rule.index]?.size ? [...(paths[rule.index] ?? [])] : ['/*'];
    for (const earlier of rules.slice(0, rule.index)) {
      const method = earlier.methods.find((name) => rule.methods.includes(name));
      if (method === undefined || earlier.path === rule.path || !startsMayOverlap(earlier.start, rule.start))
        continue;
      if (!own.every((inner) => comparer.cover(paths[earlier.index] ?? new Set(), inner))) continue;
      const message = `rules[${earlier.index}] takes all ${method} requests of this rule first.`;
      report.warning('rule-shadowed', rulePath(rule), message, 'Put the more specific path first.');
      break;
    }
  }
}

/** What a rule's route matches. */
export function routeUri(
  rule: ExposedRule,
  { translator, rules }: Exposure,
  { settle }: Context,
): StringMatch {
  const { path } = rule;
  const at = rulePath(rule, 'path');
  if (translator === 'v2') {
    return settle(
      UNESCAPED_LITERAL,
      at,
      path === '/*' ? { prefix: '/' } : { regex: templateToRegex(path) },
      rule,
    );
  }
  const subject = { path, translator };
  if (translator === 'ory')
    return settle(MISMATCHED_ROUTE, at, { regex: path === '/*' ? '/.*' : path }, subject);
  if (isGlob(path)) return settle(MISMATCHED_ROUTE, at, { prefix: path.slice(0, -1) }, subject);
  // A policy takes a lone dot for a dot. What else the route takes is refused there, and so is lost to a later rule.
  const isContested =
    /(?<!\\)\.(?![*+])/.test(path) &&
    rules.slice(rule.index + 1).some((later) => startsMayOverlap(rule.start, later.start));
  const paths = isContested && toPolicyPaths(path);
  return settle(MISMATCHED_ROUTE, at, { regex: paths ? policyPathsToRegex(paths) : path }, subject);
}

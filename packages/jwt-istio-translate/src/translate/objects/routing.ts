import type { HttpMethod } from '@pureplane/apirule-convert';
import { isGlob, methodBitOf, methodBitsOf } from '@pureplane/apirule-convert/internal';
import { append } from '@pureplane/core/internal';
import { classifier } from '../../collections.js';
import type { StringMatch } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, mayShareRequests, rulePath } from '../exposure/exposure.js';
import { pathCovers, readPolicyPath } from '../paths/policy-path.js';
import { policyPathsToRegex, templateToRegex } from '../paths/route-path.js';
import { HIDDEN_ROUTE, MISMATCHED_ROUTE, type RoutedRule, UNESCAPED_LITERAL } from '../upstream/routes.js';

/** The rules that get a route, each limited to methods as far as is needed for the first matching rule to decide. */
export function routedRules(exposure: Exposure, context: Context): RoutedRule[] {
  const { translator, rules, startsMayOverlap } = exposure;
  if (translator === 'v2') return rules.map(({ index, methods }) => ({ index, methods }));
  const destinationOf = classifier(({ service, headers }: ExposedRule) => [service, headers]);
  // Whether it matters which of two routes takes a request. Oathkeeper picks the Service by itself.
  const areRivals = (a: ExposedRule, b: ExposedRule): boolean =>
    startsMayOverlap(a.index, b.index) &&
    (a.access.via !== b.access.via ||
      (a.timeout !== b.timeout && a.path === b.path) ||
      (a.access.via === 'direct' && destinationOf(a) !== destinationOf(b)));
  const routed: RoutedRule[] = [];
  const limited: ExposedRule[] = [];
  const takenByPath = new Map<string, number[]>();
  for (const rule of rules) {
    if (takenByPath.get(rule.path)?.some((taken) => (rule.methodBits & ~taken) === 0)) continue;
    const methods = rule.routesAnyMethod ? routeMethods(rule, rules, limited, areRivals) : rule.methods;
    routed.push({ index: rule.index, methods });
    append(takenByPath, rule.path, methods ? methodBitsOf(methods) : -1);
    if (methods && rule.routesAnyMethod) limited.push(rule);
  }
  warnOfShadowed(exposure, context);
  return context.settle(HIDDEN_ROUTE, ['spec', 'rules'], routed, exposure);
}

/** A route that takes any method keeps doing so, unless it would take the requests of another rule. */
function routeMethods(
  rule: ExposedRule,
  rules: readonly ExposedRule[],
  limited: readonly ExposedRule[],
  areRivals: (a: ExposedRule, b: ExposedRule) => boolean,
): readonly HttpMethod[] | undefined {
  let claimed = 0;
  for (const other of rules) {
    const more = other.methodBits & ~(rule.methodBits | claimed);
    if (more !== 0 && other.index > rule.index && areRivals(rule, other)) claimed |= more;
  }
  if (rule.access.via === 'oathkeeper') {
    if (claimed === 0) return undefined;
    // The gateway answers a preflight only on a route that takes OPTIONS.
    return (claimed | rule.methodBits) & methodBitOf('OPTIONS') ? rule.methods : [...rule.methods, 'OPTIONS'];
  }
  // What an earlier route was made to give up must not fall to this one unchecked.
  return claimed !== 0 || limited.some((earlier) => areRivals(rule, earlier)) ? rule.methods : undefined;
}

function warnOfShadowed(exposure: Exposure, { report }: Context): void {
  for (const rule of exposure.rules) {
    const own = rule.policyPaths ?? [readPolicyPath('/*')];
    for (const earlier of exposure.rules) {
      if (earlier === rule) break;
      if (!mayShareRequests(earlier, rule, exposure) || earlier.path === rule.path) continue;
      if (!own.every((inner) => earlier.policyPaths?.some((outer) => pathCovers(outer, inner)))) continue;
      const method = earlier.methods.find((name) => rule.methodBits & methodBitOf(name));
      const message = `rules[${earlier.index}] takes all ${method} requests of this rule first.`;
      report.warning('rule-shadowed', rulePath(rule), message, 'Put the more specific path first.');
      break;
    }
  }
}

/** What a rule's route matches. */
export function routeUri(
  rule: ExposedRule,
  { translator, rules, startsMayOverlap }: Exposure,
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
    rules.some(({ index }) => index > rule.index && startsMayOverlap(rule.index, index));
  const paths = isContested && rule.policyPaths?.map(({ written }) => written);
  return settle(MISMATCHED_ROUTE, at, { regex: paths ? policyPathsToRegex(paths) : path }, subject);
}

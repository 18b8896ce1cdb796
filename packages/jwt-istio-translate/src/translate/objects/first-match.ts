import { expandPathTemplate } from '@pureplane/apirule-convert/internal';
import { jsonEqual } from '@pureplane/core/internal';
import type { PolicyOperation } from '../../istio/resources.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, isOpen, rulePath } from '../exposure/exposure.js';
import { literalStartOf, toPolicyPaths } from '../paths/regex-path.js';
import { IGNORED_ORDER, OPENED_ROOT, OPENED_SAME_PATH, REFUSED_METHOD } from '../upstream/policies.js';
import { MISMATCHED_POLICY_PATH } from '../upstream/routes.js';

// The first matching rule decides a request, but a sidecar lets it through if any policy does. So each
// rule's policies leave out, method by method, the paths of the rules before it.

/** The paths that upstream never lists as excluded. */
const UNLISTED = ['/', '/*', '/{**}'];

/** The paths of each rule as a policy has them. It reports a regular expression that no policy can match. */
export function policyPathsOf({ translator, rules }: Exposure, { report, settle }: Context): string[][] {
  return rules.map((rule) => {
    if (translator === 'v2') return [expandPathTemplate(rule.path)];
    const at = rulePath(rule, 'path');
    // Oathkeeper has matched the path exactly by then, so its policy may be wider.
    const wider =
      rule.access.via === 'oathkeeper' ? [`${literalStartOf(rule.path).start || '/'}*`] : undefined;
    const paths = settle(MISMATCHED_POLICY_PATH, at, toPolicyPaths(rule.path) ?? wider, rule);
    if (paths === undefined) {
      const hint =
        'Use exact paths, alternatives of them and a final .*, or move to v2, whose templates have {*} for one segment.';
      report.error(
        'path-inexpressible',
        at,
        'A policy matches exact paths, prefixes and suffixes, which cannot express this regular expression.',
        hint,
      );
    }
    return paths ?? [];
  });
}

/** The requests that a rule decides: its methods, grouped by the paths that are left out for them. */
export function operationsOf(
  rule: ExposedRule,
  exposure: Exposure,
  paths: readonly string[][],
  context: Context,
): PolicyOperation[] {
  const { comparer } = context;
  if (comparer.isExhausted) return [];
  const own = paths[rule.index] ?? [];
  const listed = exposure.translator === 'v2' ? listedExclusions(rule, exposure.rules) : [];
  const overlapsOwn = (path: string): boolean => own.some((other) => comparer.overlap(path, other));
  const sharesMethod = ({ methods }: ExposedRule): boolean =>
    methods.some((method) => rule.methods.includes(method));
  const rivals = exposure.rules
    .slice(0, rule.index)
    .filter((other) => sharesMethod(other) && paths[other.index]?.some(overlapsOwn));
  const operation = (methods: string[], notPaths: string[]): PolicyOperation =>
    notPaths.length > 0 ? { methods, paths: own, notPaths } : { methods, paths: own };
  if (rivals.length === 0 && !listed.some(overlapsOwn)) return [operation([...rule.methods], listed)];

  const at = rulePath(rule);
  const operations: PolicyOperation[] = [];
  const pathsOf = (rules: readonly ExposedRule[]): string[] =>
    rules.flatMap(({ index }) => paths[index] ?? []);
  const overlapping = new Set([...listed, ...pathsOf(rivals)].filter(overlapsOwn));
  for (const method of rule.methods) {
    const deciding = rivals.filter(({ methods }) => methods.includes(method));
    const taken = new Set(pathsOf(deciding));
    const kept = listed.filter((path) => !overlapping.has(path) || comparer.cover(taken, path));
    const notPaths = [...context.settle(REFUSED_METHOD, at, kept, listed)];
    const excluded = new Set(notPaths);
    for (const path of pathsOf(deciding.filter((other) => mustYield(rule, other)))) {
      if (!overlapping.has(path) || comparer.cover(excluded, path)) continue;
      const defect =
        exposure.translator !== 'v2'
          ? IGNORED_ORDER
          : UNLISTED.includes(path)
            ? OPENED_ROOT
            : OPENED_SAME_PATH;
      for (const added of context.settle(defect, at, [path], undefined)) {
        notPaths.push(added);
        excluded.add(added);
      }
    }
    if (context.options.isPlanned && rule.access.via === 'direct') {
      const checked = pathsOf(deciding.filter(isCheckedByOathkeeper));
      notPaths.push(...checked.filter((path) => overlapping.has(path) && !excluded.has(path)));
    }
    const group = operations.find((candidate) => jsonEqual(candidate.notPaths ?? [], notPaths));
    if (group) group.methods.push(method);
    else operations.push(operation([method], notPaths));
  }
  return operations;
}

/** Whether it would change anything if a rule's policies also covered an earlier rule's requests. */
function mustYield({ access }: ExposedRule, earlier: ExposedRule): boolean {
  // Only Oathkeeper's own policy admits Oathkeeper, and the gateway sends it only what it routes there.
  if (access.via === 'oathkeeper' || earlier.access.via === 'oathkeeper') return false;
  return !(isOpen(earlier) && access.authorizers.length === 0) && !jsonEqual(access, earlier.access);
}

/**
 * Whether Oathkeeper asks something of exactly a rule's policy paths. Policies are written before the route,
 * and until then the old route may take those requests straight to the sidecar.
 */
function isCheckedByOathkeeper({ access, path }: ExposedRule): boolean {
  return (
    access.via === 'oathkeeper' &&
    access.authenticators[0]?.handler !== 'noop' &&
    toPolicyPaths(path) !== undefined
  );
}

/**
 * The exclusions that upstream lists, related or not. They are part of a policy's hash, so they are the
 * starting point here too: wherever they are right, the policy is upstream's own.
 */
function listedExclusions(rule: ExposedRule, rules: readonly ExposedRule[]): string[] {
  const listed: string[] = [];
  for (const other of rules) {
    if (UNLISTED.includes(other.path)) continue;
    if (other.path === rule.path) break;
    if (other.methods.some((method) => rule.methods.includes(method))) listed.push(other.path);
  }
  return listed;
}

import { apiRuleKeyOf, isGlob } from '@pureplane/apirule-convert/internal';
import { quote } from '@pureplane/core/internal';
import { hasOther } from '../../cluster/tenancy.js';
import type { Context } from '../context.js';
import { type Exposure, rulePath } from '../exposure/exposure.js';
import { findWorkloads } from '../objects/workloads.js';
import { regexesMayOverlap, toPolicyPaths } from '../paths/regex-path.js';

/** Warns where requests that a v1beta1 APIRule admits will be refused all the same. */
export function adviseOnOathkeeper(exposure: Exposure, context: Context): void {
  warnOfOverlaps(exposure, context);
  if (exposure.translator !== 'ory') return;
  const self = apiRuleKeyOf(exposure.apiRule);
  for (const { service, rules, tenancies } of findWorkloads(exposure, context)) {
    if (!tenancies.some(({ guarding }) => hasOther(guarding, self))) continue;
    context.report.warning(
      'path-closed-by-other',
      rulePath(rules[0]),
      `Another APIRule puts ALLOW policies on the Service ${quote(service.name)}, and this one gets none, so its requests get a 403.`,
      "Move all of a workload's APIRules to v2 together.",
    );
  }
}

/** Oathkeeper knows no order among its Rules. Only expressions that amount to paths and prefixes are compared. */
function warnOfOverlaps({ rules }: Exposure, { report, comparer }: Context): void {
  const checked = rules
    .filter(({ access }) => access.via === 'oathkeeper')
    .map((rule) => ({
      ...rule,
      paths: (isGlob(rule.path) && rule.path !== '/*' ? [] : toPolicyPaths(rule.path)) ?? [],
    }));
  for (const [position, rule] of checked.entries()) {
    const rival = checked
      .slice(0, position)
      .find(
        ({ methods, path, paths }) =>
          regexesMayOverlap(path, rule.path) &&
          methods.some((method) => rule.methods.includes(method)) &&
          paths.some((first) => rule.paths.some((second) => comparer.overlap(first, second))),
      );
    if (rival === undefined) continue;
    report.warning(
      'oathkeeper-rules-overlap',
      rulePath(rule),
      `Some requests match both this rule and rules[${rival.index}], and Oathkeeper answers those with a 500.`,
      'Make the paths, or the methods, disjoint.',
    );
  }
}

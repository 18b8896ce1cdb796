import { apiRuleKeyOf, isGlob } from '@pureplane/apirule-convert/internal';
import { quote } from '@pureplane/core/internal';
import { hasOther } from '../../cluster/tenancy.js';
import { isTokenHandler, readTokenConfig } from '../../oathkeeper/config.js';
import { parseTemplates } from '../../oathkeeper/templates.js';
import { urlRegex } from '../../oathkeeper/url-regex.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, mayShareRequests, rulePath } from '../exposure/exposure.js';
import { findWorkloads } from '../objects/workloads.js';
import { pathsOverlap } from '../paths/policy-path.js';

const MUTATORS = ['noop', 'header', 'cookie', 'id_token', 'hydrator'];

/** Warns where requests that a v1beta1 APIRule admits will be refused all the same. */
export function adviseOnOathkeeper(exposure: Exposure, context: Context): void {
  if (exposure.translator === 'v2') return;
  warnOfOverlaps(exposure, context);
  for (const rule of exposure.rules) warnOfFailures(rule, context);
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

/** Warns of what Oathkeeper takes without a word, and fails on only when a request comes. */
function warnOfFailures(rule: ExposedRule, { report }: Context): void {
  if (rule.access.via !== 'oathkeeper') return;
  const { authenticators, mutators } = rule.access;
  if (/[\\(<>]/.test(rule.path) && urlRegex(`<${rule.path}>`) === undefined) {
    report.warning(
      'oathkeeper-path-invalid',
      rulePath(rule, 'path'),
      `Oathkeeper cannot compile this expression, and then answers 500 to ${rule.methods.join(', ')} on every host of the cluster that it serves.`,
      'Do without \\_, \\pL, \\Q and (?U): write _ by itself, \\p{L}, a backslash before each sign, and *? for a lazy repetition.',
    );
  }
  const warn = (fault: string, ...at: (string | number)[]): void =>
    report.warning(
      'oathkeeper-config-invalid',
      rulePath(rule, ...at, 'config'),
      `Oathkeeper answers 500 to the requests that get here, since ${fault}.`,
      'Correct the config.',
    );
  for (const [index, { handler, config = {} }] of authenticators.entries()) {
    const read = isTokenHandler(handler) ? readTokenConfig(handler, config) : {};
    if ('fault' in read) warn(`${read.fault}`, 'accessStrategies', index);
  }
  for (const [index, { handler, config }] of mutators.entries()) {
    const parsed = handler === 'header' || handler === 'cookie' ? parseTemplates(handler, config) : {};
    if ('fault' in parsed) warn(`${parsed.fault}`, 'mutators', index);
    if (!MUTATORS.includes(handler)) warn(`it has no mutator ${quote(handler)}`, 'mutators', index);
  }
  // After the first noop, mutators write to the request itself, which no later one undoes.
  const noop = mutators.findIndex(({ handler }) => handler === 'noop');
  if (noop > 0) {
    report.warning(
      'mutator-undone',
      rulePath(rule, 'mutators', noop),
      'noop undoes the mutators before it, so the workload gets whatever the client sent under their names.',
      'Remove the noop mutator.',
    );
  }
}

/** Oathkeeper knows no order among its Rules. Only expressions that amount to paths and prefixes are compared. */
function warnOfOverlaps(exposure: Exposure, { report }: Context): void {
  const checked = exposure.rules.filter(
    ({ access, path }) => access.via === 'oathkeeper' && (path === '/*' || !isGlob(path)),
  );
  for (const rule of checked) {
    const rival = checked.find(
      (other) =>
        other.index < rule.index &&
        mayShareRequests(other, rule, exposure) &&
        other.policyPaths?.some((first) => rule.policyPaths?.some((second) => pathsOverlap(first, second))),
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

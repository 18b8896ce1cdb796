import { apiRuleKeyOf, jwtToggleOf } from '@pureplane/apirule-convert/internal';
import { formatRef } from '@pureplane/core';
import { hint, OBJECTS, option, quote } from '@pureplane/core/internal';
import { type BroadGrant, hasOther } from '../../cluster/tenancy.js';
import { hasForm, readValueForm } from '../../istio/text-forms.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, isOpen, rulePath } from '../exposure/exposure.js';
import { isShared } from '../objects/host-scope.js';
import type { Workload } from '../objects/workloads.js';
import { literalStartOf, startsMayOverlap } from '../paths/regex-path.js';

/** Warns of what a workload's other APIRules and policies do to this one, and this one to them. */
export function adviseOnNeighbours(
  workload: Workload,
  exposure: Exposure,
  { options, report }: Context,
): void {
  const { tenancies, rules } = workload;
  const self = apiRuleKeyOf(exposure.apiRule);
  const own = rules.flatMap(({ access }) => (access.via === 'direct' ? access.authorizers : []));
  if (own.length > 0) {
    const others = tenancies.flatMap(({ authorizers }) =>
      [...authorizers].flatMap(([name, owners]) => (hasOther(owners, self) ? [name] : [])),
    );
    const names = [...new Set([...own, ...others])];
    if (names.length > 1) {
      const message = `The workload gets several external authorizers (${names.map(quote).join(', ')}), and stock Istio then denies what they cover.`;
      report.warning(
        'authorizers-conflicting',
        rulePath(rules[0]),
        message,
        'Use one authorizer for each workload, or let the mesh allow several.',
      );
    }
  }
  for (const rule of tenancies.length > 0 ? rules : []) {
    if (rule.access.via !== 'direct' || isOpen(rule)) continue;
    for (const { broadGrants } of tenancies) {
      const grant = broadGrants.find(
        (candidate) => candidate.owner !== self && mayOpen(candidate, rule, exposure),
      );
      if (grant === undefined) continue;
      const message = `${formatRef(grant.policy)} of the APIRule ${quote(grant.owner)} is not limited to its own host, so it may let requests for this rule through unchecked.`;
      report.warning(
        'path-opened-by-other',
        rulePath(rule),
        message,
        'Plan that APIRule again, with this one among the objects.',
      );
    }
  }
  if (exposure.translator === 'istio-classic' && !options.isolateHost && !isShared(workload, exposure)) {
    const remedy = hint`Pass the other APIRules in ${OBJECTS}, or set ${option('isolateHost')}.`;
    report.warning(
      'policy-host-unscoped',
      rulePath(rules[0]),
      'The policies name no host, so they would also open the paths of another APIRule on this workload.',
      remedy,
    );
  }
}

/** Under Ory a v1beta1 APIRule gets no policies, so any ALLOW policy on its workload shuts it out. */
export function adviseOnOryNeighbours(
  { service, tenancies, rules }: Workload,
  { apiRule }: Exposure,
  { options, snapshot, report }: Context,
): void {
  const self = apiRuleKeyOf(apiRule);
  for (const { hosts, guarding } of tenancies) {
    if (hosts.size === guarding.size || (options.jwtHandler ?? jwtToggleOf(snapshot.cluster)) !== 'ory')
      continue;
    for (const owner of hosts.keys()) {
      if (owner === self || guarding.has(owner)) continue;
      report.warning(
        'neighbour-cut-off',
        rulePath(rules[0]),
        `The v1beta1 APIRule ${quote(owner)} exposes the Pods of the Service ${quote(service.name)} too, and has no policies. These ALLOW policies make its requests get a 403.`,
        "Move all of a workload's APIRules to v2 together.",
      );
    }
  }
}

/** Errs towards yes: paths are compared only up to their first wildcard. */
function mayOpen(
  { hosts, notHosts, methods, paths }: BroadGrant,
  rule: ExposedRule,
  exposure: Exposure,
): boolean {
  const names = (values: readonly string[], host: string): boolean =>
    values.some((value) => hasForm(readValueForm(value), host));
  if (!exposure.hosts.some((host) => (hosts.length === 0 || names(hosts, host)) && !names(notHosts, host)))
    return false;
  if (!methods.some((method) => rule.methods.includes(method))) return false;
  const startOf = (path: string) => ({ start: path.replace(/[{*].*/s, ''), isWhole: !path.includes('*') });
  const own = exposure.translator === 'v2' ? startOf(rule.path) : literalStartOf(rule.path);
  return paths.some((path) => startsMayOverlap(startOf(path), own));
}

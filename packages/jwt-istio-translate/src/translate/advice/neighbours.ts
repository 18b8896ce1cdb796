import {
  apiRuleKeyOf,
  jwtToggleOf,
  type LiteralStart,
  relateStarts,
} from '@pureplane/apirule-convert/internal';
import { formatRef } from '@pureplane/core';
import { hint, OBJECTS, option, quote } from '@pureplane/core/internal';
import { type BroadGrant, hasOther } from '../../cluster/tenancy.js';
import { hasForm, readValueForm } from '../../istio/text-forms.js';
import type { Context } from '../context.js';
import { type Exposure, isOpen, rulePath } from '../exposure/exposure.js';
import { isShared } from '../objects/host-scope.js';
import type { Workload } from '../objects/workloads.js';

const WORK_PER_GRANTED_PATH = 32;

/** Warns of what a workload's other APIRules and policies do to this one, and this one to them. */
export function adviseOnNeighbours(workload: Workload, exposure: Exposure, context: Context): void {
  const { options, report } = context;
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
  if (tenancies.length > 0) warnOfBroadGrants(workload, exposure, context);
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

function startOfPolicyPath(path: string): LiteralStart {
  return { start: path.replace(/[{*].*/s, ''), isWhole: !path.includes('*') };
}

function reachesHost({ hosts, notHosts }: BroadGrant, exposure: Exposure): boolean {
  const names = (values: readonly string[], host: string): boolean =>
    values.some((value) => hasForm(readValueForm(value), host));
  return exposure.hosts.some((host) => (hosts.length === 0 || names(hosts, host)) && !names(notHosts, host));
}

/** Errs towards warning: paths are compared only up to their first wildcard. */
function warnOfBroadGrants(
  { tenancies, rules }: Workload,
  exposure: Exposure,
  { report, budget }: Context,
): void {
  const self = apiRuleKeyOf(exposure.apiRule);
  const guarded = rules.filter((rule) => rule.access.via === 'direct' && !isOpen(rule));
  const starts = guarded.map((rule) =>
    exposure.translator === 'v2' ? startOfPolicyPath(rule.path) : rule.start,
  );
  const byTenancy = (guarded.length > 0 ? tenancies : []).map(({ broadGrants }) =>
    budget.charge(broadGrants.length)
      ? broadGrants
          .filter((grant) => grant.owner !== self && reachesHost(grant, exposure))
          .flatMap((grant) =>
            grant.paths.map((path) => ({ grant, place: starts.push(startOfPolicyPath(path)) - 1 })),
          )
      : [],
  );
  const paths = starts.length - guarded.length;
  if (paths === 0 || !budget.charge(paths * (WORK_PER_GRANTED_PATH + guarded.length / 4))) return;
  const mayOverlap = relateStarts(starts);
  for (const [position, rule] of guarded.entries()) {
    for (const granted of byTenancy) {
      const { grant } =
        granted.find((each) => each.grant.methodBits & rule.methodBits && mayOverlap(position, each.place)) ??
        {};
      if (grant === undefined) continue;
      report.warning(
        'path-opened-by-other',
        rulePath(rule),
        `${formatRef(grant.policy)} of the APIRule ${quote(grant.owner)} is not limited to its own host, so it may let requests for this rule through unchecked.`,
        'Plan that APIRule again, with this one among the objects.',
      );
    }
  }
}

import { apiRuleKeyOf } from '@pureplane/apirule-convert/internal';
import { compareUtf8, hint, option } from '@pureplane/core/internal';
import { hasOther } from '../../cluster/tenancy.js';
import { clusterHost } from '../../istio/kyma.js';
import type { Context } from '../context.js';
import { type ExposedRule, type Exposure, rulePath } from '../exposure/exposure.js';
import { BYPASSED_AUTHORIZER, type HostScope, POOLED_HOSTS } from '../upstream/policies.js';
import type { Workload } from './workloads.js';

/**
 * The function for the hosts of a rule's policies. A sidecar pools the policies of all APIRules, so one that
 * names no host, or a wildcard, would open the others' paths too. It is narrowed where there are others.
 */
export function createHostScoper(
  workload: Workload,
  exposure: Exposure,
  context: Context,
): (rule: ExposedRule, isPassThrough: boolean) => HostScope {
  const isIsolated = context.options.isolateHost || isShared(workload, exposure);
  const notHosts = isIsolated ? othersWithin(exposure.hosts, workload, exposure) : undefined;
  return (rule, isPassThrough) => hostScopeOf(rule, isPassThrough, notHosts, workload, exposure, context);
}

/** `notHosts` is absent unless the policy is to be isolated. */
function hostScopeOf(
  rule: ExposedRule,
  isPassThrough: boolean,
  notHosts: string[] | undefined,
  workload: Workload,
  exposure: Exposure,
  context: Context,
): HostScope {
  const { options, report, settle } = context;
  const hosts = [...exposure.hosts];
  const usual = exposure.translator === 'v2' && !isPassThrough ? { hosts } : {};
  // Oathkeeper has checked the host, and sends the Service's name in its place.
  if (rule.access.via === 'oathkeeper') return usual;
  const isIsolated = notHosts !== undefined;
  const viaOathkeeper = isPassThrough ? [`${clusterHost(rule.service)}:${rule.service.port}`] : [];
  const scopeOf = (named: string[]): HostScope => ({
    hosts: [...named, ...viaOathkeeper],
    ...(isIsolated && notHosts.length > 0 && { notHosts }),
  });
  // The CUSTOM policy passes over a host with a port, so the ALLOW policy must not take one.
  if (isPassThrough && rule.access.authorizers.length > 0) {
    if (isIsolated || options.isPlanned || context.reproduces(BYPASSED_AUTHORIZER))
      return settle(BYPASSED_AUTHORIZER, rulePath(rule), scopeOf(hosts), undefined);
    report.warning(
      'policy-host-unscoped',
      rulePath(rule),
      'In this step the policy names no host, so a Host header with a port gets past the external authorizer.',
      hint`Set ${option('isolateHost')}, as a plan always does.`,
    );
  }
  if (!isIsolated) return usual;
  // A policy that names no host takes it with any port, and during a migration from Oathkeeper too.
  const withPorts = hosts.flatMap((host) => (host.startsWith('*') ? [host] : [host, `${host}:*`]));
  return settle(POOLED_HOSTS, rulePath(workload.rules[0]), scopeOf(usual.hosts ?? withPorts), usual);
}

/** Whether another APIRule is known to expose the same Pods. */
export function isShared({ tenancies }: Workload, { apiRule }: Exposure): boolean {
  return tenancies.some(({ hosts }) => hasOther(hosts, apiRuleKeyOf(apiRule)));
}

/** The other APIRules' hosts that a wildcard of ours would match, though the gateway routes them by their own rules. */
function othersWithin(hosts: readonly string[], { tenancies }: Workload, { apiRule }: Exposure): string[] {
  const suffixes = hosts.filter((host) => host.startsWith('*')).map((host) => host.slice(1));
  if (suffixes.length === 0) return [];
  const others = tenancies.flatMap((tenancy) =>
    [...tenancy.hosts].flatMap(([owner, named]) => (owner === apiRuleKeyOf(apiRule) ? [] : [...named])),
  );
  const within = others.filter(
    (host) => !hosts.includes(host) && suffixes.some((suffix) => host.endsWith(suffix)),
  );
  return [...new Set(within)].sort(compareUtf8);
}

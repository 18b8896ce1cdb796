import {
  type Attributes,
  type Authorizer,
  alwaysAllowGroups,
  buildBootstrapPolicy,
  createKcpAuthorizer,
  createRbacAuthorizer,
  type Explanation,
  explainDecision,
  formatExplanation,
  type UserInfo,
  union,
} from '@pureplane/authz-audit-chain';
import type { KubernetesObject, Result } from '@pureplane/core';
import type { Command, Invocation } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { choice, list, refine, required, splitAt, text, toggle } from '../../flags.js';
import { locateAmong, objectsOf, printManifests, readInput } from '../../io/manifests.js';

function readExtra(given: readonly string[]): Record<string, string[]> {
  const extra = new Map<string, string[]>();
  for (const pair of given) {
    const [key, value] = splitAt(pair, pair.indexOf('='), '--as-user-extra takes KEY=VALUE.');
    extra.set(key, [...(extra.get(key) ?? []), value]);
  }
  return Object.fromEntries(extra);
}

const flags = {
  as: required(text('as', 'USER', 'Who asks, such as ada or system:serviceaccount:shop:web.')),
  asGroup: list('as-group', 'GROUP', 'A group of that user.'),
  asUserExtra: refine(
    list('as-user-extra', 'KEY=VALUE', 'An extra of that user, such as a scope.'),
    readExtra,
  ),
  namespace: {
    ...text('namespace', 'NAME', 'Where. Without it, in all namespaces or the cluster.'),
    short: 'n',
  },
  subresource: text('subresource', 'NAME', 'Such as log or status.'),
  defaultNamespace: text(
    'default-namespace',
    'NAME',
    'The namespace of Roles and RoleBindings that name none.',
  ),
  aggregation: choice(
    'aggregation',
    ['auto', 'compute', 'stored'],
    'Where aggregated ClusterRoles get their rules.',
  ),
  kcp: choice('kcp', ['0.11', '0.32'], 'Ask the chain of that kcp release, and not plain RBAC.'),
  cluster: text('cluster', 'NAME', 'With --kcp, the logical cluster to ask in.'),
  defaultCluster: text(
    'default-cluster',
    'NAME',
    'With --kcp, the cluster of objects without kcp.io/cluster.',
  ),
  bootstrap: toggle('bootstrap', 'With --kcp, add its bootstrap policy, for input without system:admin.'),
  printFix: toggle('print-fix', 'Write only the smallest roles and bindings that a refused request lacks.'),
};

/** `pureplane can-i`. */
export const canI: Command = {
  name: 'can-i',
  usage: 'VERB RESOURCE[.GROUP][/NAME]|/URL --as USER [FLAG...] [PATH...]',
  summary: 'Ask RBAC or kcp’s chain whether a user may do something, and why not',
  description:
    'Answers yes or no from roles and bindings, with the steps that decided and the bindings that almost allow. ' +
    'There is no discovery, so write a resource as a rule does: deployments.apps, not deploy. The user gets ' +
    'the groups that kubectl --as gives.',
  example: 'get pods --subresource log -n shop --as ada rbac/',
  flags,
  async run(invocation) {
    const { flag, json, operands, report, terminal } = invocation;
    const [verb, target, ...paths] = operands;
    if (!verb || !target) throw new UsageError('Give a verb and a resource, such as: list pods.');
    const cluster = flag(flags.cluster);
    const isForKcp =
      cluster !== undefined || flag(flags.defaultCluster) !== undefined || flag(flags.bootstrap);
    if (flag(flags.kcp) ? cluster === undefined : isForKcp) {
      throw new UsageError('For kcp, give both --kcp and --cluster.');
    }
    const attributes = { user: readUser(invocation), verb, ...readTarget(invocation, target) };
    const manifests = await readInput(invocation, paths);
    const authorizer = report.take(
      createAuthorizer(invocation, objectsOf(manifests)),
      locateAmong(manifests),
    );
    if (!authorizer) return;
    // The API server lets `system:masters` pass ahead of RBAC. kcp's chain has that step already.
    const chain = flag(flags.kcp) ? authorizer : union(alwaysAllowGroups(), authorizer);
    const explanation = report.take(explainDecision(chain, attributes, { cluster }));
    if (!explanation) return;

    const allowed = explanation.decision === 'Allowed';
    if (!allowed) report.raise(EXIT.no);
    if (flag(flags.printFix)) printFix(invocation, explanation);
    else if (json) terminal.printJson({ allowed, ...explanation });
    else terminal.print(`${allowed ? 'yes' : 'no'}\n${formatExplanation(explanation)}`);
  },
};

/** The user as impersonation makes one. */
function readUser({ flag }: Invocation): UserInfo {
  const [name, groups] = [flag(flags.as), [...flag(flags.asGroup)]];
  const namespace = /^system:serviceaccount:([^:]+):[^:]+$/.exec(name)?.[1];
  if (namespace && groups.length === 0)
    groups.push('system:serviceaccounts', `system:serviceaccounts:${namespace}`);
  const isAnonymous = name === 'system:anonymous' || groups.includes('system:unauthenticated');
  groups.push(isAnonymous ? 'system:unauthenticated' : 'system:authenticated');
  return { name, groups: [...new Set(groups)], extra: flag(flags.asUserExtra) };
}

function readTarget({ flag }: Invocation, target: string): Attributes {
  const [namespace, subresource] = [flag(flags.namespace), flag(flags.subresource)];
  if (target.startsWith('/')) {
    if (subresource !== undefined) throw new UsageError('A URL has no --subresource.');
    return { path: target };
  }
  const [, resource, apiGroup, name] = /^([^./]*)(?:\.([^/]*))?(?:\/(.*))?$/s.exec(target) ?? [];
  return { resourceRequest: true, resource, apiGroup, name, namespace, subresource };
}

function createAuthorizer({ flag, limits }: Invocation, objects: KubernetesObject[]): Result<Authorizer> {
  const profile = flag(flags.kcp);
  const options = {
    defaultNamespace: flag(flags.defaultNamespace),
    aggregation: flag(flags.aggregation),
    limits,
  };
  if (profile === undefined) return createRbacAuthorizer(objects, options);
  const bootstrap = flag(flags.bootstrap) ? buildBootstrapPolicy(profile) : [];
  const defaultCluster = flag(flags.defaultCluster);
  return createKcpAuthorizer([...bootstrap, ...objects], { ...options, profile, defaultCluster });
}

function printFix(invocation: Invocation, { fix }: Explanation): void {
  if (fix && !fix.sufficient) {
    const [message, hint] = [
      'No role is enough to allow this.',
      'Run without --print-fix to see what refuses.',
    ];
    invocation.report.add({ code: 'fix-insufficient', severity: 'warning', path: [], message, hint });
  }
  printManifests(invocation, fix?.objects ?? []);
}

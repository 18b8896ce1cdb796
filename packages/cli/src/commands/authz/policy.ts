import { createKcpAuthorizer } from '@pureplane/authz-audit-chain/kcp';
import {
  type Attributes,
  type Authorizer,
  alwaysAllowGroups,
  createRbacAuthorizer,
  union,
} from '@pureplane/authz-audit-chain/rbac';
import type { Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { choice, text, toggle } from '../../flags.js';
import { locateAmong, objectsOf, readInput } from '../../io/manifests.js';

/** The flags that say how roles and bindings are read. */
export const policyFlags = {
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
  bootstrap: toggle(
    'bootstrap',
    'Add the default roles and bindings, unless the input is a dump that has them. This is the default.',
  ),
  noBootstrap: toggle('no-bootstrap', 'Do not add the default roles and bindings.'),
  kcp: choice('kcp', ['0.11', '0.32'], 'Ask the chain of that kcp release, and not plain RBAC.'),
  defaultCluster: text(
    'default-cluster',
    'NAME',
    'With --kcp, the cluster of objects without kcp.io/cluster.',
  ),
};

/** The flags that say where a question is asked. */
export const placeFlags = {
  namespace: {
    ...text('namespace', 'NAME', 'Where. Without it, in all namespaces or the cluster.'),
    short: 'n',
  },
  subresource: text('subresource', 'NAME', 'Such as log or status.'),
  cluster: text('cluster', 'NAME', 'With --kcp, the logical cluster to ask in.'),
};

/** The logical cluster of a question, which kcp needs and plain RBAC cannot have. */
export function readCluster({ flag }: Invocation): string | undefined {
  const cluster = flag(placeFlags.cluster);
  if ((flag(policyFlags.kcp) === undefined) !== (cluster === undefined))
    throw new UsageError('For kcp, give both --kcp and --cluster.');
  return cluster;
}

/** The action that a verb and `RESOURCE[.GROUP][/NAME]` or `/URL` stand for. */
export function readAction(
  { flag }: Invocation,
  verb: string | undefined,
  target: string | undefined,
): Attributes {
  if (!verb || !target) throw new UsageError('Give a verb and a resource, such as: list pods.');
  const [namespace, subresource] = [flag(placeFlags.namespace), flag(placeFlags.subresource)];
  if (target.startsWith('/')) {
    if (subresource !== undefined) throw new UsageError('A URL has no --subresource.');
    return { verb, path: target };
  }
  const [, resource, apiGroup, name] = /^([^./]*)(?:\.([^/]*))?(?:\/(.*))?$/s.exec(target) ?? [];
  return { verb, resourceRequest: true, resource, apiGroup, name, namespace, subresource };
}

/** The authorizer over the objects under some paths, or standard input. */
export async function readAuthorizer(
  invocation: Invocation,
  paths: readonly string[],
): Promise<Authorizer | undefined> {
  const { flag, limits, report } = invocation;
  const [profile, defaultCluster, bootstrap] = [
    flag(policyFlags.kcp),
    flag(policyFlags.defaultCluster),
    !flag(policyFlags.noBootstrap),
  ];
  if (profile === undefined && defaultCluster !== undefined)
    throw new UsageError('--default-cluster needs --kcp.');
  if (!bootstrap && flag(policyFlags.bootstrap))
    throw new UsageError('Give either --bootstrap or --no-bootstrap.');
  const manifests = await readInput(invocation, paths);
  const [objects, locate] = [objectsOf(manifests), locateAmong(manifests)];
  const options = {
    defaultNamespace: flag(policyFlags.defaultNamespace),
    aggregation: flag(policyFlags.aggregation),
    limits,
  };
  if (profile)
    return report.take(
      createKcpAuthorizer(objects, { ...options, profile, defaultCluster, bootstrap }),
      locate,
    );
  const rbac = report.take(
    createRbacAuthorizer(objects, { ...options, bootstrap: bootstrap ? 'auto' : undefined }),
    locate,
  );
  // The API server lets `system:masters` pass ahead of RBAC. kcp's chain has that step already.
  return rbac && union(alwaysAllowGroups(), rbac);
}

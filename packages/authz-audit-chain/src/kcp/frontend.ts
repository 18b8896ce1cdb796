import type { User } from '../model/attributes.js';
import type { Frontend, Route } from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import { CLUSTER_ANNOTATION, MASTERS, WORKSPACE_ANNOTATION } from '../model/names.js';
import { failureStatus } from '../model/status.js';
import { splitClusterPrefix, splitUrl } from '../request/url.js';
import { effectiveUsers, readWarrants, scopedTo } from './identity.js';
import {
  ADMIN_GROUP,
  BOOTSTRAPPER_GROUP,
  CLUSTER_ADMIN_GROUP,
  EXTERNAL_CLUSTER_ADMIN_GROUP,
  PATH_ANNOTATION,
} from './names.js';
import type { Shard } from './shard.js';

const OPEN_WHILE_INACTIVE = ['/openapi', '/apis/core.kcp.io/v1alpha1/logicalclusters'];
const PRIVILEGED_GROUPS = [
  MASTERS,
  ADMIN_GROUP,
  BOOTSTRAPPER_GROUP,
  CLUSTER_ADMIN_GROUP,
  EXTERNAL_CLUSTER_ADMIN_GROUP,
];

function route(shard: Shard, given: string, fullUrl: string): Route {
  const { cluster: prefix, url } = splitClusterPrefix(fullUrl);
  const target = prefix ?? given;
  const named = target === '*' ? '' : shard.resolve(target);
  if (shard.profile === '0.11')
    return { cluster: named, url, annotations: { [WORKSPACE_ANNOTATION]: named } };

  const { path } = splitUrl(url);
  if (path === '/metrics' && prefix !== undefined) {
    const rejection = failureStatus(501, 'metrics are served for the shard, not for a workspace');
    return { cluster: named, url, annotations: {}, rejection };
  }
  const cluster = named === '' && path === '/metrics' ? 'root' : named;
  if (cluster === '') return { cluster, url, annotations: {} };
  const { logicalCluster } = shard.workspace(cluster).local;
  const annotations = {
    [CLUSTER_ANNOTATION]: cluster,
    [PATH_ANNOTATION]: logicalCluster?.path ?? '',
    [WORKSPACE_ANNOTATION]: cluster,
  };
  if (!logicalCluster?.isInactive || OPEN_WHILE_INACTIVE.some((open) => path.startsWith(open))) {
    return { cluster, url, annotations };
  }
  return { cluster, url, annotations, rejection: failureStatus(403, 'logical cluster is marked inactive') };
}

/** A workspace's admin may impersonate anyone there, which must not make them an admin of the shard. */
function impersonate(shard: Shard, caller: User, target: User, cluster: string): User | string {
  if (caller.groups.includes(MASTERS)) return target;
  const gained = PRIVILEGED_GROUPS.find(
    (group) => target.groups.includes(group) && !caller.groups.includes(group),
  );
  if (gained !== undefined) return `only its members may impersonate the group ${goQuote(gained)}`;
  return shard.profile === '0.11' ? target : scopedTo(target, cluster);
}

function mayReviewDeeply(shard: Shard, caller: User, cluster: string): boolean {
  const isMaster = ({ groups }: User): boolean => groups.includes(MASTERS);
  if (shard.profile === '0.11') return isMaster(caller);
  const principal = readWarrants(caller, shard.limits);
  return principal.excess === undefined && effectiveUsers(principal, cluster).some(isMaster);
}

/** What kcp's HTTP filters do ahead of the chain. */
export function createFrontend(shard: Shard, auditAllReviews: boolean): Frontend {
  return {
    auditAllReviews,
    annotationKeys: new Map(),
    route: (cluster, url) => route(shard, cluster, url),
    impersonate: (caller, target, cluster) => impersonate(shard, caller, target, cluster),
    mayReviewDeeply: (caller, cluster) => mayReviewDeeply(shard, caller, cluster),
  };
}

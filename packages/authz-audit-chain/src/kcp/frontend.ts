import type { User } from '../model/attributes.js';
import type { Frontend } from '../model/authorizer.js';
import { AUTHENTICATED, MASTERS } from '../model/names.js';
import { hurdlesOf } from './admission.js';
import { effectiveUsers, readWarrants, scopedTo } from './identity.js';
import {
  ADMIN_GROUP,
  BOOTSTRAPPER_GROUP,
  CLUSTER_ADMIN_GROUP,
  EXTERNAL_CLUSTER_ADMIN_GROUP,
} from './names.js';
import { routeRequest } from './routing.js';
import type { Shard } from './shard.js';

/** A workspace's admin may impersonate anyone there, which must not make them an admin of the shard. */
const GUARDED_GROUPS = [
  MASTERS,
  ADMIN_GROUP,
  BOOTSTRAPPER_GROUP,
  CLUSTER_ADMIN_GROUP,
  EXTERNAL_CLUSTER_ADMIN_GROUP,
];

function isMaster({ groups }: User): boolean {
  return groups.includes(MASTERS);
}

/** What kcp's HTTP filters do around the chain. */
export function createFrontend(shard: Shard, auditAllReviews: boolean): Frontend {
  const isLegacy = shard.profile === '0.11';
  const guarded = isLegacy ? GUARDED_GROUPS : [...GUARDED_GROUPS, AUTHENTICATED];
  return {
    auditAllReviews,
    annotationKeys: new Map(),
    constrainsImpersonation: !isLegacy,
    route: (cluster, url, caller) => routeRequest(shard, cluster, url, caller),
    hurdles: (route, attributes, body) => (isLegacy ? [] : hurdlesOf(shard, route, attributes, body)),
    mayImpersonate: (caller, groups) =>
      isMaster(caller) || guarded.every((group) => caller.groups.includes(group) || !groups.includes(group)),
    impersonate: (caller, target, cluster) =>
      isLegacy || isMaster(caller) ? target : scopedTo(target, cluster),
    mayReviewDeeply: (caller, cluster) => {
      if (isLegacy) return isMaster(caller);
      const principal = readWarrants(caller, shard.limits);
      return principal.excess === undefined && effectiveUsers(principal, cluster).some(isMaster);
    },
  };
}

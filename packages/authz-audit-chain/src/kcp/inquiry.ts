import { limitExceeded } from '@pureplane/core/internal';
import type { OwnRuling } from '../chain/steps.js';
import type { RequestAttributes, User } from '../model/attributes.js';
import type { AuthorizationOptions } from '../model/authorizer.js';
import { REVIEW_GROUP } from '../model/names.js';
import type { Requirement } from '../policy/inspector.js';
import {
  effectiveUsers,
  extraOf,
  isInScope,
  isServiceAccount,
  ownIdentity,
  readWarrants,
  type Warranted,
} from './identity.js';
import { ORIGIN_EXTRA } from './names.js';
import type { LogicalCluster } from './objects.js';
import type { Shard, Workspace } from './shard.js';

/** A question, with what kcp's steps need to know about it worked out once. */
export interface Inquiry {
  readonly shard: Shard;
  /** Whether the profile is 0.11. */
  readonly isLegacy: boolean;
  readonly attributes: RequestAttributes;
  readonly cluster: string;
  readonly workspace: Workspace;
  readonly logicalCluster: LogicalCluster | undefined;
  readonly isDeep: boolean;
  readonly principal: Warranted;
  /** Whose bindings and groups count. In 0.11 that is the user alone. */
  readonly users: readonly User[];
  /** The one of `users` that is the asking user and nobody else, if there is one. */
  readonly grantee: User | undefined;
  readonly serviceAccount: 'local' | 'foreign' | undefined;
}

/** A gate's ruling. `unmet` says which RBAC question it refused on, if it did. */
export type KcpRuling = OwnRuling<Inquiry> & { unmet?: Requirement };

/** Works out who is asking, and where, or gives a sentence on the limit that the question is past. */
export function inquire(
  shard: Shard,
  attributes: RequestAttributes,
  options: AuthorizationOptions,
): Inquiry | string {
  const { user, apiGroup, resource } = attributes;
  const { limits } = shard;
  const cluster = typeof options.cluster === 'string' ? shard.resolve(options.cluster) : '';
  const isLegacy = shard.profile === '0.11';
  const workspace = shard.workspace(cluster);
  const logicalCluster =
    workspace.local.logicalCluster ?? (isLegacy ? undefined : workspace.global.logicalCluster);
  const principal = isLegacy
    ? { user, warrants: [], malformed: 0, excess: undefined }
    : readWarrants(user, limits);
  if (principal.excess !== undefined) return principal.excess;
  if (cluster.length > limits.maxFieldBytes)
    return limitExceeded('The cluster name', 'maxFieldBytes', limits).message;
  if ((logicalCluster?.requiredGroups?.length ?? 0) > limits.maxFieldBytes)
    return limitExceeded('The required-groups annotation', 'maxFieldBytes', limits).message;
  return {
    shard,
    isLegacy,
    attributes,
    cluster,
    workspace,
    logicalCluster,
    // kcp compares with the singular, which names no real resource.
    isDeep: options.deepReview === true && apiGroup !== REVIEW_GROUP && resource !== 'subjectaccessreview',
    principal,
    users: isLegacy ? [user] : effectiveUsers(principal, cluster),
    grantee: isLegacy ? user : ownIdentity(user, cluster),
    serviceAccount: placeServiceAccount(user, cluster, isLegacy),
  };
}

function placeServiceAccount(user: User, cluster: string, isLegacy: boolean): Inquiry['serviceAccount'] {
  if (isLegacy) {
    const origins = extraOf(user, ORIGIN_EXTRA['0.11']);
    if (origins.length === 0) return undefined;
    return origins.includes(cluster) ? 'local' : 'foreign';
  }
  if (!isServiceAccount(user)) return undefined;
  return isInScope(user, cluster) ? 'local' : 'foreign';
}

/** Whether any effective user is in a group. */
export function isMember({ users }: Inquiry, group: string): boolean {
  return users.some(({ groups }) => groups.includes(group));
}

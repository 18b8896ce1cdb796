import { type OptionRules, oneOf } from '@pureplane/core/internal';

/** The release of kcp whose chain is followed. */
export type KcpProfile = '0.11' | '0.32';

/** The logical cluster that holds the bootstrap policy. */
export const BOOTSTRAP_CLUSTER = 'system:admin';

export const PATH_ANNOTATION = 'kcp.io/path';
export const REQUIRED_GROUPS_ANNOTATION = 'authorization.kcp.io/required-groups';
export const INACTIVE_ANNOTATIONS = ['core.kcp.io/inactive', 'internal.kcp.io/inactive'];

/** The key under which a trace shows the authorizer of an APIExport's virtual workspace. */
export const VIRTUAL_STEP = 'virtual-workspace';

export const APIS_GROUP = 'apis.kcp.io';
export const TENANCY_GROUP = 'tenancy.kcp.io';

export const ADMIN_GROUP = 'system:kcp:admin';
export const BOOTSTRAPPER_GROUP = 'system:kcp:tenancy:workspace-bootstrapper';
export const CLUSTER_ADMIN_GROUP = 'system:kcp:logical-cluster-admin';
export const EXTERNAL_CLUSTER_ADMIN_GROUP = 'system:kcp:external-logical-cluster-admin';

/** The extra that holds the cluster a service account is from. */
export const ORIGIN_EXTRA: Readonly<Record<KcpProfile, string>> = {
  '0.11': 'authentication.kubernetes.io/cluster-name',
  '0.32': 'authentication.kcp.io/cluster-name',
};
export const SCOPES_EXTRA = 'authentication.kcp.io/scopes';
export const WARRANT_EXTRA = 'authorization.kcp.io/warrant';

/** A profile has no default, since the two decide differently. */
export const PROFILE: OptionRules<{ profile: KcpProfile }>['profile'] = /* @__PURE__ */ oneOf('0.11', '0.32');

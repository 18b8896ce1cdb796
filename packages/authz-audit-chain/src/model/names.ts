import { isDnsLabel, isDnsSubdomain } from '@pureplane/core/internal';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const REVIEW_GROUP = 'authorization.k8s.io';

export const ANONYMOUS = 'system:anonymous';
export const AUTHENTICATED = 'system:authenticated';
export const UNAUTHENTICATED = 'system:unauthenticated';
export const SERVICE_ACCOUNTS = 'system:serviceaccounts';
export const NODES = 'system:nodes';
export const MASTERS = 'system:masters';
export const SERVICE_ACCOUNT_PREFIX = 'system:serviceaccount:';

/** The annotation that places an object, or an audit event, in a logical cluster. */
export const CLUSTER_ANNOTATION = 'kcp.io/cluster';
export const WORKSPACE_ANNOTATION = 'tenancy.kcp.io/workspace';

/** The extra through which kcp tells a webhook which cluster a request is for. */
export const TARGET_CLUSTER_EXTRA = 'authorization.kcp.io/cluster-name';

/** What a consumer's user and groups are called in the provider's workspace. */
export const BINDING_PREFIX = 'apis.kcp.io:binding:';

/** The user name of a service account. */
export function serviceAccountUser(namespace: string, name: string): string {
  return `${SERVICE_ACCOUNT_PREFIX}${namespace}:${name}`;
}

/** The groups that authentication gives a service account, besides `system:authenticated`. */
export function serviceAccountGroups(namespace: string): string[] {
  return [SERVICE_ACCOUNTS, `${SERVICE_ACCOUNTS}:${namespace}`];
}

/** The service account that a user name stands for, if it is a well-formed one. */
export function splitServiceAccount(user: string): { namespace: string; name: string } | undefined {
  if (!user.startsWith(SERVICE_ACCOUNT_PREFIX)) return undefined;
  const [namespace = '', name = '', more] = user.slice(SERVICE_ACCOUNT_PREFIX.length).split(':', 3);
  return more === undefined && isDnsLabel(namespace) && isDnsSubdomain(name)
    ? { namespace, name }
    : undefined;
}

/** Whether a name fits in one piece of a URL path, which is all that the server asks of an RBAC name. */
export function isPathSegment(name: string): boolean {
  return name !== '.' && name !== '..' && !name.includes('/') && !name.includes('%');
}

import { createRbacAuthorizer, handleAccessReview, type RbacAuthorizer } from '@pureplane/authz-audit-chain';
import { formatDiagnostic, unwrap } from '@pureplane/core';
import { type Context, follow } from '../kubernetes/follow.js';
import type { Handler } from './server.js';

const POLICY = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'].map((kind) => ({
  group: 'rbac.authorization.k8s.io',
  kind,
}));

/** The path and the handler of access reviews. It answers from the cluster's own roles and bindings. */
export async function createAuthorizationRoute(context: Context): Promise<[string, Handler]> {
  let rbac: RbacAuthorizer | undefined;
  await follow(context, POLICY, {
    onList(objects) {
      rbac = unwrap(createRbacAuthorizer(objects));
    },
    onEvent(event) {
      for (const found of rbac?.update(event).diagnostics ?? []) context.log(formatDiagnostic(found));
    },
    // A stale policy could allow what has been revoked.
    onLost() {
      rbac = undefined;
    },
  });
  return ['/authorize', (review) => rbac && handleAccessReview(rbac, review)];
}

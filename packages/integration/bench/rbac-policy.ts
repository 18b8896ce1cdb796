import type { Attributes } from '@pureplane/authz-audit-chain';
import { makeBinding, makeRole, makeUser } from '@pureplane/authz-audit-chain/testing';
import type { NewObject } from '@pureplane/core';

/** One rule, and the user or group that a ClusterRoleBinding gives it to. */
export interface BenchGrant {
  subject: string;
  role: string;
  apiGroup: string;
  resource: string;
}

/** A policy that a real API server accepts, with one question that it allows and one that it refuses. */
export interface BenchPolicy {
  objects: NewObject[];
  grants: BenchGrant[];
  allowed: Attributes;
  refused: Attributes;
}

export const BENCH_VERBS = ['get', 'list', 'watch'];
const SHARED_GROUP = 'bench-team';
const SHARED_ROLES = 50;

/**
 * `bindings` ClusterRoleBindings. With `users`, each gives one of 50 roles to a user of its own. With
 * `one-group`, the hard case for an index by subject, each gives a role of its own to the same group.
 */
export function generateRbacPolicy(bindings: number, shape: 'users' | 'one-group' = 'users'): BenchPolicy {
  const grants = Array.from({ length: bindings }, (_, index): BenchGrant => {
    const role = shape === 'users' ? index % SHARED_ROLES : index;
    const subject = shape === 'users' ? `bench-user-${index}` : SHARED_GROUP;
    return { subject, role: `bench-role-${role}`, apiGroup: 'bench.example.com', resource: `things${role}` };
  });
  const roles = [...new Map(grants.map((grant) => [grant.role, grant])).values()].map(
    ({ role, apiGroup, resource }) =>
      makeRole({ name: role, rules: [{ verbs: BENCH_VERBS, apiGroups: [apiGroup], resources: [resource] }] }),
  );
  const bound = grants.map(({ subject, role }, index) =>
    makeBinding({
      name: `bench-binding-${index}`,
      clusterRole: role,
      [shape === 'users' ? 'users' : 'groups']: [subject],
    }),
  );
  const middle = bindings >> 1;
  const { apiGroup, resource } = grants[middle] ?? {};
  const user = makeUser(`bench-user-${middle}`, [SHARED_GROUP]);
  const allowed = {
    user,
    verb: 'list',
    resourceRequest: true,
    apiGroup,
    apiVersion: 'v1',
    resource,
    namespace: 'default',
  };
  return { objects: [...roles, ...bound], grants, allowed, refused: { ...allowed, resource: 'others' } };
}

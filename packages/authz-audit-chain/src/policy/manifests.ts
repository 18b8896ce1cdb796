import type { NewObject, NewObjectMeta } from '@pureplane/core';
import { CLUSTER_ANNOTATION, RBAC_GROUP } from '../model/names.js';
import { type PolicyRule, RBAC_VERSION, type Subject } from './objects.js';

/** What an object is called, and where it is. */
export interface Placement {
  readonly name: string;
  /** Without one, the object is cluster-scoped. */
  readonly namespace?: string | undefined;
  /** The logical cluster, for kcp. */
  readonly cluster?: string | undefined;
}

function metadataOf({ name, namespace, cluster }: Placement): NewObjectMeta {
  return {
    name,
    ...(namespace && { namespace }),
    ...(cluster && { annotations: { [CLUSTER_ANNOTATION]: cluster } }),
  };
}

/** A Role or a ClusterRole. */
export function roleManifest(placement: Placement, rules: readonly PolicyRule[]): NewObject {
  const kind = placement.namespace ? 'Role' : 'ClusterRole';
  return { apiVersion: RBAC_VERSION, kind, metadata: metadataOf(placement), rules };
}

/** A RoleBinding or a ClusterRoleBinding. */
export function bindingManifest(
  placement: Placement,
  role: { readonly kind: string; readonly name: string },
  subjects: readonly Subject[],
): NewObject {
  return {
    apiVersion: RBAC_VERSION,
    kind: placement.namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: metadataOf(placement),
    roleRef: { apiGroup: RBAC_GROUP, kind: role.kind, name: role.name },
    subjects: subjects.map((subject) => ({
      ...(subject.kind !== 'ServiceAccount' && { apiGroup: RBAC_GROUP }),
      ...subject,
    })),
  };
}

/** A role and the binding that gives it to one subject. Distinct names stay distinct when made valid. */
export function buildGrant(
  placement: Placement,
  rules: readonly PolicyRule[],
  subject: Subject,
): NewObject[] {
  const name = placement.name.replace(/[/%~]/g, (character) => `~${character.charCodeAt(0).toString(16)}`);
  const role = roleManifest({ ...placement, name }, rules);
  return [role, bindingManifest({ ...placement, name }, { kind: role.kind, name }, [subject])];
}

import type { NewObject } from '@pureplane/core';
import { PATH_ANNOTATION, REQUIRED_GROUPS_ANNOTATION } from '../kcp/names.js';
import { type Attributes, readAttributes, type User } from '../model/attributes.js';
import {
  AUTHENTICATED,
  CLUSTER_ANNOTATION,
  serviceAccountGroups,
  serviceAccountUser,
} from '../model/names.js';
import { bindingManifest, type Placement, roleManifest } from '../policy/manifests.js';
import type { PolicyRule, Subject } from '../policy/objects.js';
import type { AccessReviewKind } from '../review/read.js';
import { type AccessReviewRequest, buildReview } from '../review/webhook.js';

/** Options of {@link makeRole}. */
export interface MakeRoleOptions extends Placement {
  /** A rule with `resources` and no `apiGroups` is about the core group. */
  readonly rules?: readonly PolicyRule[];
  readonly labels?: Readonly<Record<string, string>>;
  /** Aggregates the ClusterRoles that have these labels. */
  readonly aggregates?: Readonly<Record<string, string>>;
}

/**
 * A ClusterRole, or with a namespace a Role.
 *
 * @example
 * makeRole({ name: 'reader', rules: [{ verbs: ['get'], resources: ['pods'] }] });
 */
export function makeRole({ rules = [], labels, aggregates, ...placement }: MakeRoleOptions): NewObject {
  const role = roleManifest(
    placement,
    rules.map((rule) => (rule.resources ? { apiGroups: [''], ...rule } : rule)),
  );
  return {
    ...role,
    metadata: { ...role.metadata, ...(labels && { labels: { ...labels } }) },
    ...(aggregates && { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { ...aggregates } }] } }),
  };
}

/** Options of {@link makeBinding}. */
export type MakeBindingOptions = Placement &
  ({ readonly clusterRole: string } | { readonly role: string; readonly namespace: string }) & {
    readonly users?: readonly string[];
    readonly groups?: readonly string[];
    readonly serviceAccounts?: readonly { readonly namespace: string; readonly name: string }[];
  };

/**
 * A ClusterRoleBinding, or with a namespace a RoleBinding.
 *
 * @example
 * makeBinding({ name: 'read', namespace: 'shop', clusterRole: 'reader', users: ['ada'] });
 */
export function makeBinding(options: MakeBindingOptions): NewObject {
  const { users = [], groups = [], serviceAccounts = [] } = options;
  const role =
    'role' in options
      ? { kind: 'Role', name: options.role }
      : { kind: 'ClusterRole', name: options.clusterRole };
  return bindingManifest(options, role, [
    ...users.map((name): Subject => ({ kind: 'User', name })),
    ...groups.map((name): Subject => ({ kind: 'Group', name })),
    ...serviceAccounts.map(({ namespace, name }): Subject => ({ kind: 'ServiceAccount', name, namespace })),
  ]);
}

/** Options of {@link makeWorkspace}. */
export interface MakeWorkspaceOptions {
  readonly cluster: string;
  /** Such as `root:org:team`. */
  readonly path?: string;
  /** By default `Ready`. */
  readonly phase?: string;
  /** `,` is and, `;` is or. */
  readonly requiredGroups?: string;
  /** Users who may enter and do nothing else. */
  readonly members?: readonly string[];
  /** Users who are `cluster-admin`. */
  readonly admins?: readonly string[];
}

function placeIn(cluster: string, path: string | undefined): Record<string, string> {
  return { [CLUSTER_ANNOTATION]: cluster, ...(path !== undefined && { [PATH_ANNOTATION]: path }) };
}

/**
 * A LogicalCluster, with bindings for its members and admins. Their roles are in `buildBootstrapPolicy`.
 *
 * @example
 * const objects = [...buildBootstrapPolicy('0.32'), ...makeWorkspace({ cluster: 'team', admins: ['ada'] })];
 */
export function makeWorkspace(options: MakeWorkspaceOptions): NewObject[] {
  const { cluster, path, phase = 'Ready', requiredGroups, members = [], admins = [] } = options;
  const annotations = placeIn(cluster, path);
  if (requiredGroups !== undefined) annotations[REQUIRED_GROUPS_ANNOTATION] = requiredGroups;
  const bind = (name: string, clusterRole: string, users: readonly string[]): NewObject[] =>
    users.length > 0 ? [makeBinding({ name, cluster, clusterRole, users })] : [];
  return [
    {
      apiVersion: 'core.kcp.io/v1alpha1',
      kind: 'LogicalCluster',
      metadata: { name: 'cluster', annotations },
      status: { phase },
    },
    ...bind('workspace-members', 'system:kcp:workspace:access', members),
    ...bind('workspace-admins', 'cluster-admin', admins),
  ];
}

/** Options of {@link makeApiExport}. */
export interface MakeApiExportOptions {
  readonly name: string;
  readonly cluster: string;
  readonly path?: string;
  /** Whether RBAC in the export's cluster caps what its consumers may do. */
  readonly maximalPermissionPolicy?: boolean;
}

/** An APIExport. */
export function makeApiExport({
  name,
  cluster,
  path,
  maximalPermissionPolicy,
}: MakeApiExportOptions): NewObject {
  return {
    apiVersion: 'apis.kcp.io/v1alpha2',
    kind: 'APIExport',
    metadata: { name, annotations: placeIn(cluster, path) },
    spec: maximalPermissionPolicy ? { maximalPermissionPolicy: { local: {} } } : {},
  };
}

/** Options of {@link makeApiBinding}. */
export interface MakeApiBindingOptions {
  /** The name of the binding, and of its export. */
  readonly name: string;
  readonly cluster: string;
  /** The path or name of the export's cluster, if that is another. */
  readonly exportPath?: string;
  readonly resources: readonly { readonly group: string; readonly resource: string }[];
}

/** An APIBinding whose resources are bound. */
export function makeApiBinding({ name, cluster, exportPath, resources }: MakeApiBindingOptions): NewObject {
  return {
    apiVersion: 'apis.kcp.io/v1alpha2',
    kind: 'APIBinding',
    metadata: { name, annotations: placeIn(cluster, undefined) },
    spec: { reference: { export: { name, ...(exportPath && { path: exportPath }) } } },
    status: { boundResources: resources.map((bound) => ({ ...bound })) },
  };
}

/**
 * An authenticated user.
 *
 * @example
 * makeUser('ada', ['ops']).groups; // ['ops', 'system:authenticated']
 */
export function makeUser(name: string, groups: readonly string[] = [], extra: User['extra'] = {}): User {
  return { name, uid: '', groups: [...groups, AUTHENTICATED], extra };
}

/** The user of a service account, with the groups that authentication gives it. */
export function makeServiceAccount(namespace: string, name: string, extra: User['extra'] = {}): User {
  return makeUser(serviceAccountUser(namespace, name), serviceAccountGroups(namespace), extra);
}

/** Options of {@link makeAccessReview}. */
export interface MakeAccessReviewOptions {
  /** By default `SubjectAccessReview`. */
  readonly kind?: AccessReviewKind;
  /** By default `v1`. */
  readonly version?: 'v1' | 'v1beta1';
}

/**
 * The access review that asks about some attributes.
 *
 * @throws A `TypeError` for attributes of the wrong type.
 * @example
 * makeAccessReview({ user: makeUser('ada'), verb: 'list', resource: 'pods', namespace: 'shop' });
 */
export function makeAccessReview(
  attributes: Attributes,
  { kind = 'SubjectAccessReview', version = 'v1' }: MakeAccessReviewOptions = {},
): AccessReviewRequest {
  const read = readAttributes(
    kind === 'SelfSubjectAccessReview' ? { ...attributes, user: undefined } : attributes,
  );
  if (typeof read === 'string') throw new TypeError(read);
  const local = kind === 'LocalSubjectAccessReview' && { metadata: { namespace: read.namespace } };
  return { ...buildReview(read, version), kind, ...local };
}

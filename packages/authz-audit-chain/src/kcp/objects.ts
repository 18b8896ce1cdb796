import type { Fields } from '@pureplane/core/internal';
import type { RequestAttributes } from '../model/attributes.js';
import { INACTIVE_ANNOTATIONS, PATH_ANNOTATION, REQUIRED_GROUPS_ANNOTATION } from './names.js';

/** What authorization reads of a LogicalCluster. */
export interface LogicalCluster {
  readonly phase: string;
  readonly path: string;
  /** Its WorkspaceType, as `<path>:<name>`. */
  readonly type: string;
  readonly requiredGroups: string | undefined;
  readonly isInactive: boolean;
}

/** A resource in its API group. */
export interface GroupResource {
  readonly group: string;
  readonly resource: string;
}

/** A provider's claim to a resource that it does not export. */
export interface Claim extends GroupResource {
  /** That of the export which provides the resource, or `''` for a built-in one. */
  readonly identityHash: string;
  readonly verbs: readonly string[];
}

/** An object in the workspace with a path or a name. */
export interface Reference {
  readonly path: string;
  readonly name: string;
}

/** What authorization reads of an APIBinding. */
export interface ApiBinding {
  /** The path of the export's workspace, or the binding's own cluster. */
  readonly exportPath: string;
  readonly exportName: string;
  /** Absent in a manifest, which has no `status`. Its export then says what will be bound. */
  readonly boundResources: readonly GroupResource[] | undefined;
  readonly acceptedClaims: readonly Claim[];
}

/** What authorization reads of an APIExport. */
export interface ApiExport extends Reference {
  readonly cluster: string;
  /** How much of `spec.maximalPermissionPolicy.local` is there. */
  readonly policy: 'none' | 'empty' | 'local';
  readonly resources: readonly GroupResource[];
  readonly claims: readonly Claim[];
  readonly identityHash: string;
}

/** What admission reads of a WorkspaceType. */
export interface WorkspaceType {
  readonly extended: readonly Reference[];
  readonly defaultChild: Reference;
}

/** Whether a request is for a resource. */
export function isFor({ apiGroup, resource }: RequestAttributes): (each: GroupResource) => boolean {
  return (each) => each.group === apiGroup && each.resource === resource;
}

/** Reads `{ path, name }`. */
export function readReference(fields: Fields): Reference {
  return { path: fields.text('path'), name: fields.text('name') };
}

function readGroupResource(fields: Fields): GroupResource {
  return { group: fields.text('group'), resource: fields.text('resource') };
}

/** In `v1alpha1` a claim has no verbs, and covers all. */
function readClaim(fields: Fields): Claim {
  const verbs = fields.has('verbs') ? fields.texts('verbs') : ['*'];
  return { ...readGroupResource(fields), identityHash: fields.text('identityHash'), verbs };
}

/** Reads a LogicalCluster. */
export function readLogicalCluster(
  fields: Fields,
  annotations: Readonly<Record<string, string>>,
): LogicalCluster {
  return {
    phase: fields.child('status').text('phase'),
    path: annotations[PATH_ANNOTATION] ?? '',
    type: annotations['internal.tenancy.kcp.io/type'] ?? '',
    requiredGroups: annotations[REQUIRED_GROUPS_ANNOTATION],
    isInactive: INACTIVE_ANNOTATIONS.some((key) => annotations[key] === 'true'),
  };
}

/** Reads an APIExport. In `v1alpha1` it lists schemas, which are called `<prefix>.<resource>.<group>`. */
export function readApiExport(
  fields: Fields,
  place: Pick<ApiExport, 'cluster' | 'path' | 'name'>,
): ApiExport {
  const spec = fields.child('spec');
  const hasLocal = spec.child('maximalPermissionPolicy').has('local');
  const schemas = spec.texts('latestResourceSchemas').map((schema) => {
    const [, resource = '', ...group] = schema.split('.');
    return { group: group.join('.').replace(/^core$/, ''), resource };
  });
  return {
    ...place,
    policy: hasLocal ? 'local' : spec.has('maximalPermissionPolicy') ? 'empty' : 'none',
    resources: [
      ...schemas,
      ...spec.children('resources', (each) => ({ group: each.text('group'), resource: each.text('name') })),
    ],
    claims: spec.children('permissionClaims', readClaim),
    identityHash: fields.child('status').text('identityHash'),
  };
}

/** Reads an APIBinding. */
export function readApiBinding(fields: Fields, cluster: string): ApiBinding {
  const [spec, status] = [fields.child('spec'), fields.child('status')];
  const { path, name } = readReference(spec.child('reference').child('export'));
  const isReconciled = status.has('boundResources') || status.has('phase');
  return {
    exportPath: path || cluster,
    exportName: name,
    boundResources: isReconciled ? status.children('boundResources', readGroupResource) : undefined,
    acceptedClaims: spec
      .children('permissionClaims', (claim) => (claim.text('state') === 'Accepted' ? [readClaim(claim)] : []))
      .flat(),
  };
}

/** Reads a WorkspaceType. */
export function readWorkspaceType(fields: Fields): WorkspaceType {
  const spec = fields.child('spec');
  return {
    extended: spec.child('extend').children('with', readReference),
    defaultChild: readReference(spec.child('defaultChildWorkspaceType')),
  };
}

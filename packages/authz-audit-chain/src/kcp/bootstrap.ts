import type { NewObject } from '@pureplane/core';
import { checkOptions, required } from '@pureplane/core/internal';
import { AUTHENTICATED, BINDING_PREFIX, MASTERS, REVIEW_GROUP } from '../model/names.js';
import { bindingManifest, roleManifest } from '../policy/manifests.js';
import type { PolicyRule } from '../policy/objects.js';
import {
  ADMIN_GROUP,
  BOOTSTRAP_CLUSTER,
  BOOTSTRAPPER_GROUP,
  CLUSTER_ADMIN_GROUP,
  EXTERNAL_CLUSTER_ADMIN_GROUP,
  type KcpProfile,
  PROFILE,
} from './names.js';

function on(apiGroup: string, resources: string, verbs: string): PolicyRule {
  return { verbs: verbs.split(' '), apiGroups: [apiGroup], resources: resources.split(' ') };
}

function at(urls: string, verb: string): PolicyRule {
  return { verbs: [verb], nonResourceURLs: urls.split(' ') };
}

function bind(name: string, role: string, groups: string[]): NewObject {
  const subjects = groups.map((group) => ({ kind: 'Group' as const, name: group }));
  return bindingManifest({ name, cluster: BOOTSTRAP_CLUSTER }, { kind: 'ClusterRole', name: role }, subjects);
}

/** A ClusterRole, and a binding of the same name if it has groups. */
function define(name: string, rules: PolicyRule[], ...groups: string[]): NewObject[] {
  const role = roleManifest({ name, cluster: BOOTSTRAP_CLUSTER }, rules);
  return groups.length > 0 ? [role, bind(name, name, groups)] : [role];
}

function everything(): PolicyRule[] {
  return [on('*', '*', '*'), at('*', '*')];
}

function kubernetesPolicy(profile: KcpProfile): NewObject[] {
  const selfReviews = [on(REVIEW_GROUP, 'selfsubjectaccessreviews selfsubjectrulesreviews', 'create')];
  if (profile !== '0.11') selfReviews.push(on('authentication.k8s.io', 'selfsubjectreviews', 'create'));
  const discovery =
    '/api /api/* /apis /apis/* /openapi /openapi/* /version /version/ /healthz /livez /readyz';
  return [
    ...define('cluster-admin', everything(), MASTERS),
    ...define('system:basic-user', selfReviews, AUTHENTICATED),
    ...define('system:discovery', [at(discovery, 'get')], AUTHENTICATED),
  ];
}

function externalAdminRules(): PolicyRule[] {
  const slices = (group: string, resource: string): PolicyRule[] => [
    on(group, resource, 'get list watch'),
    on(group, `${resource}/status`, 'get update patch'),
  ];
  return [
    at('/', 'access'),
    on('', 'serviceaccounts secrets', 'get'),
    on('core.kcp.io', 'logicalclusters logicalclusters/status', 'get update delete'),
    on('tenancy.kcp.io', 'workspaces', 'get update patch delete'),
    on('tenancy.kcp.io', 'workspaceauthenticationconfigurations', 'get'),
    on(REVIEW_GROUP, 'subjectaccessreviews', 'create'),
    ...slices('apis.kcp.io', 'apiexportendpointslices'),
    on('apis.kcp.io', 'apibindings', 'list'),
    on('apis.kcp.io', 'apiexports apiresourceschemas', 'get'),
    ...slices('cache.kcp.io', 'clustercachedresourceendpointslices'),
    on('migration.kcp.io', 'logicalclusterdumps', 'create'),
    on('migration.kcp.io', 'logicalclustermigrations logicalclustermigrations/status', 'get update patch'),
    on('apiextensions.k8s.io', 'customresourcedefinitions', 'get create'),
  ];
}

/**
 * The roles and bindings that kcp puts in the cluster `system:admin`. Of Kubernetes' default policy it has
 * only `cluster-admin`, `system:basic-user` and `system:discovery`: not `admin`, `edit` or `view`.
 *
 * @throws A `TypeError` for an unknown profile.
 * @example
 * createKcpAuthorizer([...buildBootstrapPolicy('0.32'), ...objects], { profile: '0.32' });
 */
export function buildBootstrapPolicy(profile: KcpProfile): NewObject[] {
  checkOptions({ profile }, { profile: required(PROFILE) }, TypeError);
  const tenancyReader = [
    on('tenancy.kcp.io', 'workspaces workspacetypes', 'get list watch'),
    on('core.kcp.io', 'logicalclusters', 'get list watch'),
  ];
  const clusterAdmin = [
    on('core.kcp.io', 'logicalclusters logicalclusters/status', '*'),
    on('tenancy.kcp.io', 'workspaces', 'get update delete'),
  ];
  const common = [
    ...kubernetesPolicy(profile),
    bind(`${ADMIN_GROUP}:cluster-admin`, 'cluster-admin', [ADMIN_GROUP]),
    ...define('system:kcp:workspace:access', [at('/', 'access')]),
    ...define('system:kcp:tenancy:reader', tenancyReader),
    ...define(BOOTSTRAPPER_GROUP, everything(), BOOTSTRAPPER_GROUP, BINDING_PREFIX + BOOTSTRAPPER_GROUP),
    ...define(CLUSTER_ADMIN_GROUP, clusterAdmin, CLUSTER_ADMIN_GROUP),
  ];
  if (profile === '0.11') return common;
  return [
    ...common,
    ...define('system:kcp:metrics-reader', [at('/metrics', 'get')]),
    ...define(EXTERNAL_CLUSTER_ADMIN_GROUP, externalAdminRules(), EXTERNAL_CLUSTER_ADMIN_GROUP),
  ];
}

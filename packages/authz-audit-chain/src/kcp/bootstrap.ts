import type { NewObject } from '@pureplane/core';
import { checkOptions, required } from '@pureplane/core/internal';
import { AUTHENTICATED, BINDING_PREFIX, MASTERS, REVIEW_GROUP } from '../model/names.js';
import { buildDefaultPolicy, parseRules } from '../policy/defaults.js';
import { bindingManifest, buildGrant, roleManifest } from '../policy/manifests.js';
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

const EVENT_WRITES = 'create,patch,update|,events.k8s.io|events';
const CLAIM_BINDING = 'patch,update|resource.k8s.io|resourceclaims/binding';

/** kcp 0.32 is built on Kubernetes 1.36, where these default roles have more rules than in 1.34. */
const GAINED: Readonly<Record<string, string>> = {
  'system:aggregate-to-edit': 'create,delete,deletecollection,patch,update|events.k8s.io|events',
  'system:aggregate-to-view': 'get,list,watch|events.k8s.io|events',
  'system:controller:pvc-protection-controller': 'update||persistentvolumeclaims/status',
  'system:controller:resource-claim-controller': CLAIM_BINDING,
  'system:kube-scheduler': CLAIM_BINDING,
  'system:monitoring': 'get|/flagz,/statusz',
  'system:node': EVENT_WRITES,
};

/** And these have lost their rules for one resource. */
const LOST: Readonly<Record<string, string>> = {
  'system:controller:expand-controller': 'services',
  'system:controller:persistent-volume-binder': 'services',
  'kube-system/system::leader-locking-kube-controller-manager': 'configmaps',
  'kube-system/system::leader-locking-kube-scheduler': 'configmaps',
};

function kubernetesPolicy(profile: KcpProfile): NewObject[] {
  if (profile === '0.11') {
    const discovery =
      '/api /api/* /apis /apis/* /openapi /openapi/* /version /version/ /healthz /livez /readyz';
    return [
      ...define('cluster-admin', everything(), MASTERS),
      ...define(
        'system:basic-user',
        [on(REVIEW_GROUP, 'selfsubjectaccessreviews selfsubjectrulesreviews', 'create')],
        AUTHENTICATED,
      ),
      ...define('system:discovery', [at(discovery, 'get')], AUTHENTICATED),
    ];
  }
  const evictor = 'device-taint-eviction-controller';
  const evictorRules = `delete,get,list,watch||pods patch,update||pods/status get,list,watch|resource.k8s.io|deviceclasses,resourceclaims,resourceslices ${EVENT_WRITES}`;
  return [
    ...buildDefaultPolicy(BOOTSTRAP_CLUSTER, (id, rules) => [
      ...rules.filter(({ resources }) => !resources?.includes(LOST[id] ?? '')),
      ...parseRules(GAINED[id] ?? ''),
    ]),
    ...buildGrant(
      { name: `system:controller:${evictor}`, cluster: BOOTSTRAP_CLUSTER },
      parseRules(evictorRules),
      { kind: 'ServiceAccount', name: evictor, namespace: 'kube-system' },
    ),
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
    ...slices('cache.kcp.io', 'cachedresourceendpointslices'),
    on('migration.kcp.io', 'logicalclusterdumps', 'create'),
    on('migration.kcp.io', 'logicalclustermigrations logicalclustermigrations/status', 'get update patch'),
  ];
}

/**
 * The roles and bindings that kcp puts in the cluster `system:admin`. For 0.32 that includes all of
 * Kubernetes' default policy, and for 0.11 only `cluster-admin`, `system:basic-user` and `system:discovery`.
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

import { isDnsLabel } from '@pureplane/core/internal';
import type { User } from '../model/attributes.js';
import type { Route } from '../model/authorizer.js';
import { goQuote } from '../model/go-quote.js';
import { CLUSTER_ANNOTATION, WORKSPACE_ANNOTATION } from '../model/names.js';
import { failureStatus, forbiddenStatus, type Status } from '../model/status.js';
import { splitClusterPrefix, splitUrl } from '../request/url.js';
import { isServiceAccount, soleOrigin } from './identity.js';
import { PATH_ANNOTATION, TENANCY_GROUP } from './names.js';
import type { Shard } from './shard.js';

const OPEN_WHILE_INACTIVE = ['/openapi', '/apis/core.kcp.io/v1alpha1/logicalclusters'];
const VIRTUAL_PREFIX = /^\/services\/apiexport\/([^/]+)\/([^/]+)(?=\/clusters\/)/;

function isClusterPath(path: string): boolean {
  return path.split(':').every(isDnsLabel);
}

/** The refusal of a workspace that is marked inactive, if it is. */
export function rejectInactive(
  shard: Shard,
  { cluster, url }: Pick<Route, 'cluster' | 'url'>,
): Status | undefined {
  if (!shard.workspace(cluster).local.logicalCluster?.isInactive) return undefined;
  if (OPEN_WHILE_INACTIVE.some((open) => splitUrl(url).path.startsWith(open))) return undefined;
  const target = { apiGroup: 'core.kcp.io', resource: 'logicalclusters', name: cluster };
  return forbiddenStatus(target, 'logical cluster is marked inactive');
}

function annotationsOf(shard: Shard, cluster: string): Record<string, string> {
  if (cluster === '') return {};
  return {
    [CLUSTER_ANNOTATION]: cluster,
    [PATH_ANNOTATION]: shard.workspace(cluster).local.logicalCluster?.path ?? '',
    [WORKSPACE_ANNOTATION]: cluster,
  };
}

/** What is wrong with the `/clusters/<prefix>` of a URL that stands for `cluster`. */
function rejectPrefix(prefix: string, cluster: string, path: string): Status | undefined {
  if (!isClusterPath(prefix))
    return failureStatus(400, `invalid cluster: ${goQuote(prefix)} does not match the regex`);
  if (cluster.includes(':') && !cluster.startsWith('system:'))
    return failureStatus(404, `workspaces.${TENANCY_GROUP} ${goQuote(prefix)} not found`);
  return path === '/metrics'
    ? failureStatus(501, 'shard-level endpoint not available at workspace scope')
    : undefined;
}

function routeVirtual(shard: Shard, fullUrl: string): Route | undefined {
  const { path, query } = splitUrl(fullUrl);
  const [start, provider, name] = VIRTUAL_PREFIX.exec(path) ?? [];
  if (start === undefined || provider === undefined || name === undefined) return undefined;
  const { cluster: prefix, url } = splitClusterPrefix(path.slice(start.length) + (query && `?${query}`));
  if (prefix === undefined) return undefined;
  const cluster = prefix === '*' ? '' : prefix;
  const apiExport = { cluster: provider, name };
  return { cluster, url, annotations: annotationsOf(shard, cluster), apiExport, isWildcard: prefix === '*' };
}

/** Where kcp sends a request. `given` is the cluster for a URL that names none. */
export function routeRequest(shard: Shard, given: string, fullUrl: string, caller: User): Route {
  const { cluster: inUrl, url } = splitClusterPrefix(fullUrl);
  const isLegacy = shard.profile === '0.11';
  const virtual = isLegacy || inUrl !== undefined ? undefined : routeVirtual(shard, fullUrl);
  if (virtual) return virtual;
  // A service account's token names its cluster, so that clients which know nothing of kcp can use it.
  const prefix =
    inUrl ?? (!isLegacy && given === '' && isServiceAccount(caller) ? soleOrigin(caller) : undefined);
  const isWildcard = (prefix ?? given) === '*';
  const named = isWildcard ? '' : shard.resolve(prefix ?? given);
  if (isLegacy) return { cluster: named, url, annotations: { [WORKSPACE_ANNOTATION]: named } };

  const { path } = splitUrl(url);
  const cluster = named === '' && path === '/metrics' ? 'root' : named;
  const rejection =
    (prefix === undefined || isWildcard ? undefined : rejectPrefix(prefix, cluster, path)) ??
    rejectInactive(shard, { cluster, url });
  // These refusals come before the audit filter, and leave no event.
  if (rejection) return { cluster, url, annotations: {}, rejection };
  return { cluster, url, annotations: annotationsOf(shard, cluster), isWildcard };
}

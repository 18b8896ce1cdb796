import { refOf } from '@pureplane/core';
import {
  type ClusterObject,
  createReporter,
  Fields,
  groupOf,
  hint,
  OBJECTS,
  option,
  quote,
} from '@pureplane/core/internal';
import type { Findings } from '../model/codes.js';
import { CLUSTER_ANNOTATION } from '../model/names.js';
import { applyRbacObject, type Change, type Loader, type Review } from '../policy/load.js';
import { isRbacKind, type PolicyOptions } from '../policy/read.js';
import { isCrdKind } from '../policy/resources.js';
import { APIS_GROUP, PATH_ANNOTATION, TENANCY_GROUP } from './names.js';
import { readApiBinding, readApiExport, readLogicalCluster, readWorkspaceType } from './objects.js';
import type { Shard, StoreName } from './shard.js';

/** How a shard's objects are read. */
export interface ShardOptions extends PolicyOptions {
  /** The logical cluster of objects without the annotation `kcp.io/cluster`. Without it they are ignored. */
  readonly defaultCluster?: string | undefined;
  /**
   * Refuses requests for a bound resource whose APIExport cannot be found. kcp 0.32 lets them through
   * without the export's maximal permission policy; 0.11 always refuses.
   */
  readonly failClosedOnMissingExport?: boolean | undefined;
}

/** Whether objects of a kind bear on kcp's decisions. */
function isKcpKind(apiVersion: string, kind: string): boolean {
  if (kind === 'LogicalCluster') return groupOf(apiVersion) === 'core.kcp.io';
  if (kind === 'APIBinding' || kind === 'APIExport') return groupOf(apiVersion) === APIS_GROUP;
  if (kind === 'WorkspaceType') return groupOf(apiVersion) === TENANCY_GROUP;
  return isRbacKind(apiVersion, kind) || isCrdKind(apiVersion, kind);
}

/** Takes objects into one of a shard's two stores. */
export function createLoader(shard: Shard, store: StoreName, options: ShardOptions): Loader {
  const apply = (object: ClusterObject, change: Change, diagnostics: Findings): Review | undefined => {
    if (isCrdKind(object.apiVersion, object.kind))
      return void shard.catalog.apply(object, change === 'delete');
    const cluster = object.metadata.annotations?.[CLUSTER_ANNOTATION] || options.defaultCluster;
    if (!cluster) {
      createReporter(diagnostics, refOf(object)).warning(
        'cluster-missing',
        ['metadata', 'annotations', CLUSTER_ANNOTATION],
        'Ignored, since it names no logical cluster.',
        hint`Set the annotation, or pass ${option('defaultCluster')}.`,
      );
      return undefined;
    }
    const workspace = shard.open(cluster);
    const target = {
      store: workspace[store].store,
      policy: workspace.policies[store],
      catalog: shard.catalog,
      options,
    };
    const review = isRbacKind(object.apiVersion, object.kind)
      ? applyRbacObject(object, change, target, diagnostics)
      : applyKcpObject(object, change, { shard, store, cluster, options }, diagnostics);
    if (change === 'delete') shard.prune(cluster);
    return review;
  };
  return { isWanted: isKcpKind, apply };
}

interface Target {
  shard: Shard;
  store: StoreName;
  cluster: string;
  options: ShardOptions;
}

/** These kinds restrict access, so leaving out one that cannot be read could widen it: that is an error. */
function applyKcpObject(
  object: ClusterObject,
  change: Change,
  { shard, store, cluster, options }: Target,
  diagnostics: Findings,
): Review | undefined {
  const report = createReporter(diagnostics, refOf(object));
  const { name = '', annotations = {} } = object.metadata;
  const path = annotations[PATH_ANNOTATION] ?? '';
  let isReadable = true;
  const fields = new Fields(object, (at, message) => {
    isReadable = false;
    report.error('input-invalid', at, message, 'Correct the field: access could widen without the object.');
  });
  const set = <T>(value: T, write: (value: T | undefined) => void): void => {
    if (change === 'delete') write(undefined);
    else if (isReadable) write(value);
  };
  if (object.kind === 'APIExport') {
    set(readApiExport(fields, { cluster, path, name }), (value) =>
      shard.setApiExport(store, cluster, name, value),
    );
  } else if (object.kind === 'WorkspaceType') {
    const { types } = shard.open(cluster)[store];
    set(readWorkspaceType(fields), (value) => (value ? types.set(name, value) : types.delete(name)));
  } else if (object.kind === 'LogicalCluster' && name !== 'cluster') {
    report.warning(
      'object-refused',
      ['metadata', 'name'],
      'kcp reads only the one named "cluster".',
      'Rename it.',
    );
  } else if (object.kind === 'LogicalCluster') {
    set(readLogicalCluster(fields, annotations), (value) => shard.setLogicalCluster(store, cluster, value));
  } else if (store === 'local') {
    const binding = readApiBinding(fields, cluster);
    set(binding, (value) => shard.open(cluster).setApiBinding(name, value));
    return () => {
      if (change === 'delete' || binding.boundResources?.length === 0) return;
      const [apiExport] = shard.exportsFor(binding);
      if (
        apiExport &&
        (binding.boundResources || apiExport.resources.length > 0 || apiExport.policy !== 'local')
      )
        return;
      // Without a status or an export, nothing says which resources would have to be refused.
      const isClosed =
        binding.boundResources && (shard.profile === '0.11' || options.failClosedOnMissingExport);
      const effect = isClosed ? 'its resources are refused' : 'its maximal permission policy is not enforced';
      const wanted = quote(`${binding.exportPath}:${binding.exportName}`);
      const problem = apiExport ? 'lists no resources and the binding has no status' : 'is in neither store';
      report.warning(
        'export-missing',
        ['spec', 'reference', 'export'],
        `The APIExport ${wanted} ${problem}, so in cluster ${quote(cluster)} ${effect}.`,
        isClosed || !binding.boundResources
          ? hint`Add the whole export to ${OBJECTS}.`
          : hint`Add it to ${OBJECTS}, or pass ${option('failClosedOnMissingExport')}.`,
      );
    };
  }
  return undefined;
}

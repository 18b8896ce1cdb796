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
import { INACTIVE_ANNOTATION, PATH_ANNOTATION, REQUIRED_GROUPS_ANNOTATION } from './names.js';
import type { ApiBinding, ApiExport, Shard, StoreName } from './shard.js';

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
  if (kind === 'APIBinding' || kind === 'APIExport') return groupOf(apiVersion) === 'apis.kcp.io';
  return isRbacKind(apiVersion, kind);
}

/** Takes objects into one of a shard's two stores. */
export function createLoader(shard: Shard, store: StoreName, options: ShardOptions): Loader {
  const apply = (object: ClusterObject, change: Change, diagnostics: Findings): Review | undefined => {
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
    const target = { store: workspace[store].store, policy: workspace.policies[store], options };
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
    const apiExport = { cluster, path, name, policy: readExportPolicy(fields) };
    set(apiExport, (value) => shard.setApiExport(store, cluster, name, value));
  } else if (object.kind === 'LogicalCluster' && name !== 'cluster') {
    report.warning(
      'object-refused',
      ['metadata', 'name'],
      'kcp reads only the one named "cluster".',
      'Rename it.',
    );
  } else if (object.kind === 'LogicalCluster') {
    const phase = fields.child('status').text('phase');
    const requiredGroups = annotations[REQUIRED_GROUPS_ANNOTATION];
    const logicalCluster = {
      phase,
      path,
      requiredGroups,
      isInactive: annotations[INACTIVE_ANNOTATION] === 'true',
    };
    set(logicalCluster, (value) => shard.setLogicalCluster(store, cluster, value));
  } else if (store === 'local') {
    const binding = readApiBinding(fields, cluster);
    set(binding, (value) => shard.open(cluster).setApiBinding(name, value));
    return () => {
      if (change === 'delete' || binding.boundResources.length === 0 || shard.exportsFor(binding).length > 0)
        return;
      const isClosed = shard.profile === '0.11' || options.failClosedOnMissingExport;
      const effect = isClosed ? 'its resources are refused' : 'its maximal permission policy is not enforced';
      const wanted = quote(`${binding.exportPath}:${binding.exportName}`);
      report.warning(
        'export-missing',
        ['spec', 'reference', 'export'],
        `The APIExport ${wanted} is in neither store, so in cluster ${quote(cluster)} ${effect}.`,
        isClosed
          ? hint`Add it to ${OBJECTS}.`
          : hint`Add it to ${OBJECTS}, or pass ${option('failClosedOnMissingExport')}.`,
      );
    };
  }
  return undefined;
}

function readExportPolicy(fields: Fields): ApiExport['policy'] {
  const spec = fields.child('spec');
  if (!spec.has('maximalPermissionPolicy')) return 'none';
  return spec.child('maximalPermissionPolicy').has('local') ? 'local' : 'empty';
}

function readApiBinding(fields: Fields, cluster: string): ApiBinding {
  const reference = fields.child('spec').child('reference').child('export');
  return {
    exportPath: reference.text('path') || cluster,
    exportName: reference.text('name'),
    boundResources: fields.child('status').children('boundResources', (entry) => ({
      group: entry.text('group'),
      resource: entry.text('resource'),
    })),
  };
}

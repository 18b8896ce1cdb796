import {
  type ClusterObject,
  groupOf,
  isRecord,
  type KindFilter,
  listAt,
  valueAt,
} from '@pureplane/core/internal';
import { KORIFI_GROUP } from '@pureplane/vcap-services-builder/internal';
import { findCondition, isConditionTrue } from '../cluster/conditions.js';
import { KORIFI_KINDS, textAt } from '../cluster/snapshot.js';

const WORKLOADS = new Map([
  ['', ['Pod', 'ReplicationController']],
  ['apps', ['StatefulSet', 'Deployment', 'ReplicaSet', 'DaemonSet']],
  ['batch', ['Job', 'CronJob']],
  ['kpack.io', ['Build', 'Image']],
  [KORIFI_GROUP, ['AppWorkload', 'BuildWorkload', 'TaskWorkload']],
]);

/** Fields that hold a Secret's name, or an object with its `name`. */
const SECRET_FIELDS = /^secret(?:Name|Ref|KeyRef)?$|SecretRef$|^imagePullSecrets$/;

/** Whether objects of a kind run pods, or are a template for some. */
export function isWorkload(group: string, kind: string): boolean {
  return WORKLOADS.get(group)?.includes(kind) ?? false;
}

/** The migration's kinds, and whatever may use a Secret. */
export const WITH_WORKLOADS: KindFilter = (apiVersion, kind) =>
  KORIFI_KINDS(apiVersion, kind) || isWorkload(groupOf(apiVersion), kind);

/** The Secrets that a workload needs now or at its next start. One that has finished needs none. */
export function secretsUsedBy(workload: ClusterObject): Set<string> {
  const names = new Set<string>();
  if (!hasFinished(workload)) collect(workload.spec, false, names);
  return names;
}

/** Whether a StatefulSet may still have pods of an earlier template. */
export function isRollingOut(statefulSet: ClusterObject): boolean {
  const status = (field: string): unknown => valueAt(statefulSet, ['status', field]);
  const isBehind = (field: string, target: unknown): boolean => {
    const reached = status(field);
    return typeof reached === 'number' && typeof target === 'number' && reached < target;
  };
  return (
    status('currentRevision') !== status('updateRevision') ||
    isBehind('observedGeneration', statefulSet.metadata.generation) ||
    isBehind('updatedReplicas', status('replicas'))
  );
}

/** The Secrets that an app's status hands to its next workload, on today's Korifi. */
export function secretsListedBy(app: ClusterObject): string[] {
  return listAt(app, 'status', 'serviceBindings').flatMap((binding) => textAt(binding, 'secret') ?? []);
}

function hasFinished(workload: ClusterObject): boolean {
  const { kind } = workload;
  if (kind === 'Pod') return ['Succeeded', 'Failed'].includes(textAt(workload, 'status', 'phase') ?? '');
  if (kind === 'Job') return isConditionTrue(workload, 'Complete') || isConditionTrue(workload, 'Failed');
  const outcome = textAt(findCondition(workload, 'Succeeded'), 'status');
  return (kind === 'Build' || kind === 'BuildWorkload') && (outcome === 'True' || outcome === 'False');
}

/** Searches the whole spec, since volumes, projections, variables and builds each name a Secret differently. */
function collect(value: unknown, isSecret: boolean, names: Set<string>): void {
  if (typeof value === 'string') {
    if (isSecret) names.add(value);
  } else if (Array.isArray(value)) {
    for (const item of value) collect(item, isSecret, names);
  } else if (isRecord(value)) {
    const namesSecret = isSecret || value.kind === 'Secret';
    for (const [key, member] of Object.entries(value)) {
      collect(member, key === 'name' ? namesSecret : SECRET_FIELDS.test(key), names);
    }
  }
}

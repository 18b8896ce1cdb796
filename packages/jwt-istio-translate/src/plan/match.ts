import { namespaceOf } from '@pureplane/apirule-convert/internal';
import {
  type ClusterObject,
  compareUtf8,
  jsonEqual,
  listAt,
  remember,
  valueAt,
} from '@pureplane/core/internal';
import { actionOf, labelsAt, textsAt } from '../cluster/read.js';
import { labelsKey } from '../cluster/selector-index.js';
import { groupBy } from '../collections.js';
import type { GeneratedObject } from '../istio/resources.js';
import { hashNamespace } from '../translate/objects/hash.js';
import { HASH_LABEL, INDEX_LABEL } from '../translate/objects/labels.js';

/** A desired object, and the existing one that is to become it. */
export interface Pair {
  readonly desired: GeneratedObject;
  readonly existing: ClusterObject | undefined;
}

type Matchable = GeneratedObject | ClusterObject;

/** Gives equal numbers to the policies and RequestAuthentications that select the same Pods. */
export type WorkloadOf = (object: Matchable) => number;

/** The function for one plan. A workload's policies share their selector, which may be large, so it is read once. */
export function createWorkloadOf(): WorkloadOf {
  const numbers = new Map<string, number>();
  const bySelector = new Map<unknown, Map<string, number>>();
  return (object) => {
    const byNamespace = remember(bySelector, valueAt(object, ['spec', 'selector']), () => new Map());
    return remember(byNamespace, namespaceOf(object), (namespace) => {
      const key = labelsKey(namespace, labelsAt(object, 'spec', 'selector', 'matchLabels'));
      return remember(numbers, key, () => numbers.size);
    });
  };
}

/**
 * What makes two objects the same one. Upstream's keys, except that a policy also keeps its action, provider and
 * workload: turning the only ALLOW policy of a workload into anything else would open it until the next write.
 */
function identityOf(object: Matchable, workloadOf: WorkloadOf): string {
  const namespace = namespaceOf(object);
  const parts: unknown[] = [object.kind, namespace];
  if (object.kind === 'RequestAuthentication') {
    const issuers = listAt(object, 'spec', 'jwtRules').map((rule) => [
      valueAt(rule, ['issuer']),
      valueAt(rule, ['jwksUri']),
    ]);
    parts.push(workloadOf(object), issuers);
  } else if (object.kind === 'Rule') {
    parts.push(valueAt(object, ['spec', 'match', 'url']));
  } else if (object.kind === 'AuthorizationPolicy') {
    const { [HASH_LABEL]: label = '', [INDEX_LABEL]: index } = object.metadata.labels ?? {};
    // The older scheme has the namespace as text where the newer has its hash.
    const hash = label.startsWith(`${namespace}.`)
      ? hashNamespace(namespace) + label.slice(namespace.length)
      : label;
    parts.push(
      workloadOf(object),
      actionOf(object),
      valueAt(object, ['spec', 'provider', 'name']),
      hash,
      index,
    );
  }
  return JSON.stringify(parts);
}

function oldestFirst({ metadata: a }: ClusterObject, { metadata: b }: ClusterObject): number {
  return (
    compareUtf8(a.creationTimestamp ?? '', b.creationTimestamp ?? '') ||
    compareUtf8(a.name ?? '', b.name ?? '')
  );
}

/** Pairs desired objects with existing ones. The rest, duplicates included, are leftovers. */
export function matchObjects(
  desired: readonly GeneratedObject[],
  existing: readonly ClusterObject[],
  workloadOf: WorkloadOf,
): { pairs: Pair[]; leftovers: ClusterObject[] } {
  if (existing.length === 0)
    return { pairs: desired.map((object) => ({ desired: object, existing: undefined })), leftovers: [] };
  const candidates = groupBy(existing.toSorted(oldestFirst), (object) => identityOf(object, workloadOf));
  const wanted = desired.map((object) => ({
    object,
    pool: candidates.get(identityOf(object, workloadOf)) ?? [],
  }));
  const chosen = new Map<GeneratedObject, ClusterObject>();
  const methodsOf = (object: Matchable): string[] => textsAt(object, 'spec', 'match', 'methods');
  // Among several of one identity, those that need no change are paired first.
  const preferences = [
    (a: Matchable, b: Matchable) => jsonEqual(a.spec, b.spec),
    (a: Matchable, b: Matchable) => jsonEqual(methodsOf(a), methodsOf(b)),
    () => true,
  ];
  for (const suits of preferences) {
    for (const { object, pool } of wanted) {
      const position = chosen.has(object) ? -1 : pool.findIndex((candidate) => suits(object, candidate));
      for (const taken of position < 0 ? [] : pool.splice(position, 1)) chosen.set(object, taken);
    }
  }
  return {
    pairs: desired.map((object) => ({ desired: object, existing: chosen.get(object) })),
    leftovers: [...candidates.values()].flat(),
  };
}

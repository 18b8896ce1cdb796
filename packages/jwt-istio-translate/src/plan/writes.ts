import { LEGACY_OWNER_LABEL } from '@pureplane/apirule-convert/internal';
import { type PlannedAction, planDelete, planPatch } from '@pureplane/core';
import { type ClusterObject, isRecord, jsonEqual } from '@pureplane/core/internal';
import { actionOf } from '../cluster/read.js';
import type { GeneratedObject } from '../istio/resources.js';
import { listObjects, type Translation } from '../translate/translation.js';
import { createWorkloadOf, matchObjects, type Pair } from './match.js';

/** The writes for an APIRule's objects, in the three parts of their order. */
export interface Writes {
  /** Sets up every check that the new routes rely on, and takes away grants that they must not meet. */
  readonly beforeRoute: PlannedAction[];
  readonly route: PlannedAction[];
  /** Removes the checks that only the old routes relied on. */
  readonly afterRoute: PlannedAction[];
}

/** Kinds in the order in which they are safe to remove: what lets requests in goes before what checks them. */
const REMOVAL_ORDER = ['VirtualService', 'Rule', 'ALLOW', 'AuthorizationPolicy', 'RequestAuthentication'];
const CREATION_ORDER = ['RequestAuthentication', 'AuthorizationPolicy', 'ALLOW', 'Rule'];

/** An object's kind, with policies that grant access set apart from those that restrict it. */
function roleOf(object: GeneratedObject | ClusterObject): string {
  return object.kind === 'AuthorizationPolicy' && actionOf(object) === 'ALLOW' ? 'ALLOW' : object.kind;
}

/** Deletes objects so that no route outlives the checks behind it. */
export function planRemoval(objects: readonly ClusterObject[]): PlannedAction[] {
  return REMOVAL_ORDER.flatMap((role) =>
    objects.filter((object) => roleOf(object) === role).map((object) => planDelete(object)),
  );
}

/** The writes that turn an APIRule's existing objects into its translation, safe to stop after any one. */
export function planWrites(translation: Translation, owned: readonly ClusterObject[]): Writes {
  const isKept = ({ kind }: ClusterObject): boolean =>
    (kind === 'VirtualService' && translation.virtualService === null) ||
    (kind === 'Rule' && translation.oathkeeperRules === null);
  const workloadOf = createWorkloadOf();
  const { pairs, leftovers } = matchObjects(
    listObjects(translation),
    owned.filter((object) => !isKept(object)),
    workloadOf,
  );
  const write = (role: string): PlannedAction[] =>
    pairs.flatMap((pair) => (roleOf(pair.desired) === role && planWrite(pair)) || []);

  // Removing a workload's last ALLOW policy opens it, so that waits until no route leads there.
  const guarded = new Set(
    translation.authorizationPolicies.filter((policy) => roleOf(policy) === 'ALLOW').map(workloadOf),
  );
  const isStaleGrant = (object: ClusterObject): boolean =>
    roleOf(object) === 'ALLOW' && guarded.has(workloadOf(object));
  const isRoute = ({ kind }: ClusterObject): boolean => kind === 'VirtualService';
  const rest = leftovers.filter((object) => !isStaleGrant(object) && !isRoute(object));
  return {
    beforeRoute: [...CREATION_ORDER.flatMap(write), ...planRemoval(leftovers.filter(isStaleGrant))],
    route: [...write('VirtualService'), ...planRemoval(leftovers.filter(isRoute))],
    afterRoute: translation.virtualService === null ? [] : planRemoval(rest),
  };
}

/** Creates an object, or patches only its spec and our own labels. */
function planWrite({ desired, existing }: Pair): PlannedAction | undefined {
  if (existing === undefined) return { type: 'create', object: desired };
  const { [LEGACY_OWNER_LABEL]: _, ...labels } = existing.metadata.labels ?? {};
  const spec =
    desired.kind === 'Rule' &&
    jsonEqual(withoutOathkeeperDefaults(existing.spec), withoutOathkeeperDefaults(desired.spec))
      ? existing.spec
      : desired.spec;
  return planPatch(existing, {
    ...existing,
    metadata: { ...existing.metadata, labels: { ...labels, ...desired.metadata.labels } },
    spec,
  });
}

/** Oathkeeper's own controller fills these in. Taking them out again would never end. */
function withoutOathkeeperDefaults(spec: unknown): unknown {
  if (!isRecord(spec) || !isRecord(spec.upstream)) return spec;
  return {
    ...spec,
    upstream: { ...spec.upstream, preserveHost: spec.upstream.preserveHost || undefined },
    mutators: jsonEqual(spec.mutators, [{ handler: 'noop' }]) ? undefined : spec.mutators,
  };
}

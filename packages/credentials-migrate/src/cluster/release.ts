import { type ClusterObject, listAt, valueAt } from '@pureplane/core/internal';
import type { KorifiVersion } from '@pureplane/vcap-services-builder';
import {
  formatOf,
  KORIFI_GROUP,
  type KorifiInstance,
  RELEASES,
  type Release,
  releaseOf,
} from '@pureplane/vcap-services-builder/internal';
import { findCondition, hasReady, isConditionTrue } from './conditions.js';
import { type Snapshot, textAt } from './snapshot.js';

/** Which Korifi a cluster runs, as far as that can be told. */
export interface Detection {
  /** The row to plan by, which is the oldest candidate. */
  readonly release: Release;
  /** The rows that a plan has to suit. */
  readonly candidates: readonly Release[];
  /** The rows that fit what is known, with nothing assumed. */
  readonly possible: readonly Release[];
  /**
   * Nothing shows a release that has the `Ready` condition. Plans are then for the schema of 0.12, with the
   * conditions that the objects have from before it.
   */
  readonly isAssumed: boolean;
  /** What the CRDs say, if that is not what the caller said. */
  readonly contradiction?: readonly Release[];
}

/** Rules some releases out. One that would rule out all that are left is passed over. */
type Clue = (release: Release) => boolean;

const PLAN_FIELDS = ['plan_guid', 'planGuid'];

/** Goes by the caller's word, else by the CRDs, and by the objects for what those leave open. */
export function detectRelease(snapshot: Snapshot, stated: KorifiVersion | undefined): Detection {
  const byCrds = narrow(RELEASES, cluesInCrds(snapshot));
  if (stated) {
    const release = releaseOf(stated);
    return {
      release,
      candidates: [release],
      possible: [release],
      isAssumed: false,
      ...(!byCrds.includes(release) && { contradiction: byCrds }),
    };
  }
  const candidates = narrow(byCrds, cluesInObjects(snapshot));
  const fallback = releaseOf('0.12');
  const isAssumed =
    byCrds.length === RELEASES.length &&
    candidates.includes(fallback) &&
    ![...snapshot.instances, ...snapshot.bindings].some(({ object }) => hasReady(object));
  // Only the CRDs of 0.11 show this field, but a dump is often made before new ones are installed.
  const isOld = snapshot.instances.some(({ object }) => has(object, 'status', 'binding'));
  return isAssumed
    ? {
        release: fallback,
        candidates: [fallback],
        possible: isOld ? RELEASES.slice(0, 1) : candidates,
        isAssumed,
      }
    : { release: candidates[0] ?? fallback, candidates, possible: candidates, isAssumed };
}

/** Releases as a message names them, such as `0.14 or 0.15 to 0.18`. */
export function nameReleases(releases: readonly Release[]): string {
  return releases
    .map(({ versions }) => [...new Set([versions[0], versions.at(-1)])].join(' to '))
    .join(' or ');
}

function narrow(releases: readonly Release[], clues: Iterable<Clue>): readonly Release[] {
  let left = releases;
  for (const clue of clues) if (left.some(clue)) left = left.filter(clue);
  return left;
}

function* cluesInCrds(snapshot: Snapshot): Generator<Clue> {
  const schemaOf = (plural: string): ((part: string, field: string) => boolean) | undefined => {
    const crd = snapshot.get('CustomResourceDefinition', '', `${plural}.${KORIFI_GROUP}`);
    const version = listAt(crd, 'spec', 'versions').find((each) => textAt(each, 'name') === 'v1alpha1');
    const parts = valueAt(version, ['schema', 'openAPIV3Schema', 'properties']);
    return has(parts, 'spec', 'properties')
      ? (part, field) => has(parts, part, 'properties', field)
      : undefined;
  };
  const [instance, binding] = [schemaOf('cfserviceinstances'), schemaOf('cfservicebindings')];
  if (instance) {
    yield ({ planField }) => planField === PLAN_FIELDS.find((field) => instance('spec', field));
    yield ({ documentField }) => Boolean(documentField) === instance('status', 'credentials');
    // The release that dropped the migration is the one that added this field.
    yield ({ migrates }) => migrates !== instance('status', 'last_operation');
  }
  if (binding) {
    yield ({ mountField }) => binding('status', mountField);
    yield ({ hasTypedBindings }) => hasTypedBindings === binding('spec', 'type');
    yield ({ documentField }) =>
      documentField === ['credentials', 'envSecretRef'].find((field) => binding('status', field));
  }
}

/** A field proves that the CRD has it, since the server hides the others. Conditions are weaker, and come last. */
function* cluesInObjects(snapshot: Snapshot): Generator<Clue> {
  const { instances, bindings } = snapshot;
  const any = (resources: readonly { object: ClusterObject }[], ...path: string[]): boolean =>
    resources.some(({ object }) => has(object, ...path));
  for (const field of ['mountSecretRef', 'envSecretRef', 'binding', 'credentials']) {
    if (any(bindings, 'status', field))
      yield ({ mountField, documentField }) => field === mountField || field === documentField;
  }
  for (const field of PLAN_FIELDS)
    if (any(instances, 'spec', field)) yield ({ planField }) => planField === field;
  if (any(bindings, 'spec', 'type') || any(instances, 'status', 'last_operation'))
    yield ({ hasTypedBindings }) => hasTypedBindings;
  if (any(instances, 'status', 'last_operation')) yield ({ planField }) => planField === 'plan_guid';
  const hidesMount: Clue = ({ mountField }) => mountField !== 'binding';
  if (any(instances, 'status', 'lastOperation')) yield hidesMount;

  if (
    bindings.some(({ object, mountName }) => !mountName && isConditionTrue(object, 'BindingSecretAvailable'))
  )
    yield hidesMount;
  if ([...instances, ...bindings].some(({ object }) => hasReady(object)))
    yield ({ documentField }) => documentField !== undefined;
  // A plan wrote both the condition and the field, and the server kept only the condition.
  if (
    instances.some(
      ({ object, credentialsName }) =>
        !credentialsName && isConditionTrue(object, 'CredentialSecretAvailable'),
    )
  )
    yield ({ documentField }) => documentField === undefined;
  const legacy = instances.filter((instance) => hasLegacyType(snapshot, instance));
  const refused = legacy.filter(
    ({ object }) => textAt(findCondition(object, 'Ready'), 'reason') === 'SecretInvalid',
  );
  if (refused.length > 0) yield ({ migrates }) => !migrates;
  if (refused.some((instance) => snapshot.bindingsOf(instance).some(({ mountName }) => !mountName)))
    yield hidesMount;
  if (legacy.some(({ object }) => isConditionTrue(object, 'Ready'))) yield ({ migrates }) => migrates;
}

/** Whether Korifi's own migration takes the instance's Secret for a flat one. */
export function hasLegacyType(snapshot: Snapshot, { namespace, secretName }: KorifiInstance): boolean {
  return formatOf(snapshot.get('Secret', namespace, secretName)?.type, []) === 'legacy';
}

function has(root: unknown, ...path: string[]): boolean {
  return valueAt(root, path) != null;
}

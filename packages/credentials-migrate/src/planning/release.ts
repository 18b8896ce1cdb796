import { createReporter, hint, OBJECTS, option, valueAt } from '@pureplane/core/internal';
import type { KorifiBinding, KorifiInstance, Release } from '@pureplane/vcap-services-builder/internal';
import { nameReleases } from '../cluster/release.js';
import type { Planning } from './planning.js';
import type { Obstacle } from './state.js';

const NAME_RELEASE = /* @__PURE__ */ (() =>
  hint`Add Korifi's CRDs to ${OBJECTS}, or name the release with ${option('korifi')}.`)();

/** The refusal of a cluster that still runs Korifi 0.11. */
export const OUTDATED: Obstacle = {
  code: 'crd-outdated',
  path: ['status', 'credentials'],
  message: 'Korifi 0.11 cannot read JSON credentials, and its CRDs drop the status that names them.',
  hint: 'Upgrade to Korifi 0.12 or 0.13 first. Until then, credentials must be strings, with the same type and provider.',
};

/** What a plan is about to do with an instance. */
export interface Intent {
  readonly isLegacy: boolean;
  readonly maySwitch: boolean;
}

/** Whether a binding predates `spec.type`, by which the API of Korifi 0.14 and later finds it. */
export function isUntyped({ object }: KorifiBinding): boolean {
  return valueAt(object, ['spec', 'type']) == null;
}

/** Asks for the release, if those that fit the objects would each get another plan for this instance. */
export function findReleaseDoubts(
  planning: Planning,
  instance: KorifiInstance,
  { isLegacy, maySwitch }: Intent,
): Obstacle[] {
  const { candidates, isAssumed } = planning.detection;
  if (isAssumed && isLegacy) planning.once(warnOfAssumption);
  if (candidates.length === 1) return [];
  const bindings = planning.snapshot.bindingsOf(instance);
  const traits: [matters: boolean, trait: keyof Release, difference: string][] = [
    [bindings.length > 0, 'documentField', "in the fields of a binding's status"],
    [isLegacy, 'migrates', 'in whether they read a flat Secret'],
    [isLegacy && maySwitch, 'planField', "in the fields that an instance's spec needs"],
    [maySwitch && bindings.some(isUntyped), 'hasTypedBindings', "in the fields that a binding's spec needs"],
  ];
  const doubt = traits.find(
    ([matters, trait]) => matters && candidates.some((other) => other[trait] !== planning.release[trait]),
  );
  if (!doubt) return [];
  const message = `The objects fit Korifi ${nameReleases(candidates)}, which differ ${doubt[2]}. The instance is left as it is.`;
  return [{ code: 'release-unknown', path: [], message, hint: NAME_RELEASE }];
}

function warnOfAssumption({ diagnostics, detection }: Planning): true {
  const isOld = detection.possible.every(({ documentField }) => !documentField);
  const message = isOld
    ? 'The objects look like those of Korifi 0.11. The plan is for the CRDs of 0.12: do not apply it before those are installed.'
    : 'The objects do not tell the release of Korifi. The plan is for the CRDs of 0.12, and later ones refuse its switch.';
  createReporter(diagnostics).warning('release-assumed', [], message, NAME_RELEASE);
  return true;
}

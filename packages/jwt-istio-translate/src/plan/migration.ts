import { MIGRATION_STEP_ANNOTATION } from '@pureplane/apirule-convert/internal';
import type { ClusterObject } from '@pureplane/core/internal';
import type { MigrationStep } from '../translate/options.js';

/** The annotation's value after steps 1 and 2. After step 3 it is removed. */
const COMPLETED = ['apply-istio-authorization', 'vs-switch-to-service'];

/**
 * The step that is due for a v2 APIRule, if it is moving from Oathkeeper. The annotation is written only
 * after all of a step's other writes, so a step that failed is simply due again.
 */
export function dueStep(
  { metadata }: ClusterObject,
  owned: readonly ClusterObject[],
): MigrationStep | undefined {
  const completed = metadata.annotations?.[MIGRATION_STEP_ANNOTATION];
  // The last step may have removed the Rules and then failed.
  if (!owned.some(({ kind }) => kind === 'Rule')) return completed === undefined ? undefined : 3;
  if (completed === COMPLETED[0]) return 2;
  return completed === COMPLETED[1] ? 3 : 1;
}

/** The APIRule once a step is complete. */
export function withStepCompleted(apiRule: ClusterObject, step: MigrationStep): ClusterObject {
  const { [MIGRATION_STEP_ANNOTATION]: _, ...others } = apiRule.metadata.annotations ?? {};
  const completed = COMPLETED[step - 1];
  const annotations =
    completed === undefined ? others : { ...others, [MIGRATION_STEP_ANNOTATION]: completed };
  return { ...apiRule, metadata: { ...apiRule.metadata, annotations } };
}

import type { ApiRuleVersion, StatusV1beta1, StatusV2 } from '../schema/types.js';

const STATES: readonly (readonly [code: string, state: NonNullable<StatusV2['state']>])[] = [
  ['OK', 'Ready'],
  ['ERROR', 'Error'],
  ['WARNING', 'Warning'],
  ['SKIPPED', 'Warning'],
];

/** A v1beta1 status in a later version. There is none without a state, which the schema requires. */
export function upgradeStatus({
  APIRuleStatus: outcome,
  lastProcessedTime,
}: StatusV1beta1): StatusV2 | undefined {
  const state = STATES.find(([code]) => code === outcome?.code)?.[1];
  if (state === undefined) return undefined;
  const status: StatusV2 = lastProcessedTime === undefined ? { state } : { lastProcessedTime, state };
  if (outcome?.desc) status.description = outcome.desc;
  return status;
}

/** A later status in v1beta1. `Processing` has no code there, and `Deleting` has one only when it comes from v2. */
export function downgradeStatus(
  { state, description, lastProcessedTime }: StatusV2,
  from: ApiRuleVersion,
): StatusV1beta1 | undefined {
  if (state === undefined) return undefined;
  const code =
    state === 'Deleting' && from !== 'v1beta2' ? 'OK' : STATES.find(([, named]) => named === state)?.[0];
  const outcome: StatusV1beta1['APIRuleStatus'] = code === undefined ? {} : { code };
  if (description) outcome.desc = description;
  const status: StatusV1beta1 = lastProcessedTime === undefined ? {} : { lastProcessedTime };
  if (code !== undefined || description) status.APIRuleStatus = outcome;
  return Object.keys(status).length > 0 ? status : undefined;
}

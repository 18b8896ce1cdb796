import { type ApiRuleVersion, originalVersionOf } from '@pureplane/apirule-convert';
import { formatValidationStatus, versionOf } from '@pureplane/apirule-convert/internal';
import {
  type Diagnostic,
  type GuardOptions,
  hasErrors,
  type PlannedAction,
  planPatch,
} from '@pureplane/core';
import { type ClusterObject, formatTime, isRecord, jsonEqual } from '@pureplane/core/internal';
import type { Translator } from '../translate/exposure/exposure.js';

const DEPRECATION =
  'Version v1beta1 of APIRule is deprecated and will be removed in future releases. Use version v2 instead.';
const STATES = { OK: 'Ready', WARNING: 'Warning', ERROR: 'Error' } as const;

/** How a pass ended. */
export interface Pass {
  readonly translator: Translator;
  readonly diagnostics: readonly Diagnostic[];
  readonly now: Date;
}

/** Patches the status in the shape of the APIRule's version, unless only its time would change. */
export function planStatus(
  apiRule: ClusterObject,
  { translator, diagnostics, now }: Pass,
  guard: GuardOptions,
): PlannedAction | undefined {
  const { code, description } = summarize(diagnostics, originalVersionOf(apiRule));
  const parts =
    translator === 'ory'
      ? ['accessRuleStatus']
      : ['requestAuthenticationStatus', 'authorizationPolicyStatus'];
  const status =
    versionOf(apiRule) === 'v1beta1'
      ? {
          observedGeneration: apiRule.metadata.generation,
          APIRuleStatus: { code, desc: description },
          ...Object.fromEntries(
            ['virtualServiceStatus', ...parts].map((part) => [
              part,
              { code: code === 'ERROR' ? 'SKIPPED' : 'OK' },
            ]),
          ),
        }
      : { state: STATES[code], description };
  const { lastProcessedTime: _, ...current } = isRecord(apiRule.status) ? apiRule.status : {};
  // A cluster that stores a later version keeps only this much of a v1beta1 status.
  const kept = 'APIRuleStatus' in status ? { APIRuleStatus: status.APIRuleStatus } : status;
  if (jsonEqual(current, status) || jsonEqual(current, kept)) return undefined;
  return planPatch(
    apiRule,
    { ...apiRule, status: { ...status, lastProcessedTime: formatTime(now) } },
    { ...guard, subresource: 'status' },
  );
}

/** In upstream's words, which people and their scripts know. */
function summarize(
  diagnostics: readonly Diagnostic[],
  origin: ApiRuleVersion,
): { code: keyof typeof STATES; description: string | undefined } {
  if (hasErrors(diagnostics)) {
    const failures = formatValidationStatus(diagnostics, origin);
    return { code: 'ERROR', description: origin === 'v1beta1' ? `${DEPRECATION}\n\n${failures}` : failures };
  }
  if (origin === 'v1beta1') return { code: 'WARNING', description: DEPRECATION };
  return { code: 'OK', description: origin === 'v1beta2' ? undefined : 'Reconciled successfully' };
}

import type { Result } from '@pureplane/core';
import { translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import { readTrials } from '../state/trial.js';
import { limitsOf } from '../survey/survey.js';
import type { AnalysisOptions } from '../survey/types.js';
import { type AnalysisCode, compareStates } from './compare.js';
import type { AccessComparison } from './types.js';

/**
 * Translates two forms of an APIRule, such as a v1beta1 one and its migration, and finds every kind of request
 * whose outcome differs. Each takes the place of what the APIRule already has among `objects`.
 *
 * @example
 * const { groups } = unwrap(compareApiRules(legacy, unwrap(migrateApiRule(legacy)), { objects }));
 */
export function compareApiRules(
  before: unknown,
  after: unknown,
  options: AnalysisOptions,
): Result<AccessComparison, AnalysisCode> {
  const limits = limitsOf(options);
  const [old, current] = [translateAmong(before, options), translateAmong(after, options)];
  if (!old.ok) return old;
  if (!current.ok) return current;
  const versions = [old.value, current.value].map(({ exposure, translation }) => ({
    exposure,
    generated: listObjects(translation),
  }));
  const states = readTrials(options.objects, versions, options, limits);
  if (!states.ok) return states;
  const [first, second] = states.value;
  if (!first || !second) throw new Error('Each version has a state.');
  const compared = compareStates(first, second, options);
  return { ...compared, diagnostics: [...states.diagnostics, ...compared.diagnostics] };
}

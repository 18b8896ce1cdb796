import { isOwnedBy } from '@pureplane/apirule-convert/internal';
import type { ObjectLike, Result } from '@pureplane/core';
import { succeed } from '@pureplane/core/internal';
import type { TranslateCode } from '../../codes.js';
import { translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import { readMeshObjects } from '../old/model/specs.js';
import { type AccessComparison, compareAccess } from './compare.js';
import { type AnalysisOptions, limitsOf } from './deployment.js';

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
): Result<AccessComparison, TranslateCode | 'analysis-incomplete'> {
  const limits = limitsOf(options);
  const cluster = readMeshObjects(options.objects, limits);
  if (!cluster.ok) return cluster;
  const deploy = (apiRule: unknown): Result<ObjectLike[], TranslateCode> => {
    const translated = translateAmong(apiRule, options);
    if (!translated.ok) return translated;
    const { exposure, translation } = translated.value;
    const others = cluster.value.filter((object) => !isOwnedBy(object, exposure.apiRule));
    return succeed([...others, ...listObjects(translation)]);
  };
  const [old, current] = [deploy(before), deploy(after)];
  if (!old.ok) return old;
  if (!current.ok) return current;
  const compared = compareAccess(old.value, current.value, { limits });
  return { ...compared, diagnostics: [...cluster.diagnostics, ...compared.diagnostics] };
}

import {
  DEFAULT_APIRULE_LIMITS,
  detectJwtHandler,
  migrateApiRule,
  type ValidApiRule,
} from '@pureplane/apirule-convert';
import { optionsFor } from '@pureplane/apirule-convert/edit';
import { MIGRATE_OPTIONS } from '@pureplane/apirule-convert/internal';
import { type Diagnostic, indexObjects, type Result, refOf } from '@pureplane/core';
import {
  checkOptions,
  FLAG,
  isKubernetesObject,
  readObjects,
  resolveLimits,
  succeed,
} from '@pureplane/core/internal';
import { TRANSLATE_OPTIONS } from '../translate/options.js';
import { ANY_KIND, notAList } from './assume.js';
import { type MigrateApiRulesOptions, type RepositoryCode, type Review, reviewMoves } from './review.js';

/** The migration of one APIRule, and what it does to the cluster. Without `after` it has failed. */
export interface MigrationReview extends Partial<Review> {
  readonly after?: ValidApiRule<'v2'>;
  /** For each old rule, the indices of the new rules that it became. */
  readonly ruleMap?: number[][];
  readonly diagnostics: Diagnostic<RepositoryCode>[];
}

/** Checks the options of a migration of several APIRules. */
export function checkMigrateOptions(options: MigrateApiRulesOptions): void {
  checkOptions(options, {
    ...MIGRATE_OPTIONS,
    emulate: TRANSLATE_OPTIONS.emulate,
    noCompare: FLAG,
    companions: FLAG,
  });
}

/**
 * Migrates APIRules together, and says for each which requests change their outcome, which other APIRules it shuts
 * out, and which workloads need a sidecar. A Service that is not among `objects` is made up for the comparison.
 *
 * @example
 * const [{ after, comparison }] = unwrap(migrateApiRules([legacy], { objects, issuer: 'https://login.example.com' }));
 */
export function migrateApiRules(
  apiRules: readonly unknown[],
  options: MigrateApiRulesOptions = {},
): Result<MigrationReview[], RepositoryCode> {
  checkMigrateOptions(options);
  if (!Array.isArray(apiRules)) return notAList();
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const index = indexObjects(options.objects ?? [], { limits });
  if (!index.ok) return index;
  const objects = readObjects(index.value, ANY_KIND, limits);
  if (!objects.ok) return objects;
  const results = apiRules.map((apiRule) => {
    const own = isKubernetesObject(apiRule) ? optionsFor(refOf(apiRule), options) : options;
    // Who is shut out depends on which others are migrated, so the review tells that.
    return migrateApiRule(apiRule, {
      ...own,
      objects: undefined,
      jwtHandler: own.jwtHandler ?? detectJwtHandler(apiRule, index.value),
    });
  });
  const moves = results.flatMap((result, position) => {
    const before = apiRules[position];
    return isKubernetesObject(before)
      ? [{ position, before, after: result.ok ? result.value : undefined }]
      : [];
  });
  const reviews = reviewMoves(moves, objects.value, options, limits);
  if (!reviews.ok) return reviews;
  const byPosition = new Map(moves.map(({ position }, move) => [position, reviews.value[move]]));
  const outcomes = results.map((result, position): MigrationReview => {
    const review = byPosition.get(position);
    const diagnostics = [...result.diagnostics, ...(review?.diagnostics ?? [])];
    return result.ok
      ? { ...review, after: result.value, ruleMap: result.ruleMap, diagnostics }
      : { diagnostics };
  });
  return succeed(
    outcomes,
    objects.diagnostics.filter(({ object }) => object?.kind !== 'APIRule'),
  );
}

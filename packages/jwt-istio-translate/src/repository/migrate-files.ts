import { DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import {
  type ApiRuleOutcome,
  type EditCode,
  type FileDiagnostic,
  migrateFiles,
  type SourceFile,
} from '@pureplane/apirule-convert/edit';
import { readCluster, statedHandlerOf } from '@pureplane/apirule-convert/internal';
import {
  type Diagnostic,
  hasErrors,
  type KubernetesObject,
  type NewObject,
  type Result,
  unwrap,
} from '@pureplane/core';
import { append, readObjects, resolveLimits, succeed } from '@pureplane/core/internal';
import { type ManifestCode, parseManifests, stringifyManifests } from '@pureplane/core/manifests';
import { ANY_KIND } from './assume.js';
import { checkMigrateOptions } from './migrate.js';
import { type MigrateApiRulesOptions, type RepositoryCode, type Review, reviewMoves } from './review.js';

type Code = RepositoryCode | EditCode | ManifestCode;

const TOO_LATE: Diagnostic<Code> = {
  code: 'companion-not-written',
  severity: 'warning',
  path: [],
  message: 'The APIRule is v2 already, and companions are written only as one is migrated.',
  hint: 'Restore its old form and migrate it again, or write the AuthorizationPolicy yourself.',
};

/** The outcome of {@link migrateRepository}. */
export interface RepositoryMigration {
  /** The files that change or are new, with their text. Write all of them, or none. */
  readonly files: SourceFile[];
  readonly apiRules: (Omit<ApiRuleOutcome, 'diagnostics'> &
    Partial<Omit<Review, 'diagnostics'>> & { readonly diagnostics: Diagnostic<Code>[] })[];
  /** The kustomize patches that could not follow the migration. */
  readonly patches: FileDiagnostic[];
}

/**
 * Migrates the APIRules in a repository's files, with their kustomize patches, and reviews each as `migrateApiRules`
 * does. The files' other objects count as the cluster's. A companion is added to the file of its APIRule.
 * If one that was asked for cannot be made, no file changes.
 *
 * @example
 * const { files, apiRules } = unwrap(migrateRepository(sources, { companions: true }));
 * for (const { path, text } of files) await writeFile(path, text);
 */
export function migrateRepository(
  sources: readonly SourceFile[],
  options: MigrateApiRulesOptions = {},
): Result<RepositoryMigration, Code> {
  checkMigrateOptions(options);
  const limits = resolveLimits(DEFAULT_APIRULE_LIMITS, options.limits);
  const given = readObjects(options.objects ?? [], ANY_KIND, limits);
  if (!given.ok) return given;
  const objectsIn = (files: readonly SourceFile[]): KubernetesObject[] =>
    files.flatMap(({ text }) => {
      const read = parseManifests(text, { skipInvalid: true, limits: options.limits });
      return read.ok ? read.value : [];
    });
  const toggles = Array.isArray(sources)
    ? objectsIn(sources.filter((file) => String(file?.text).includes('api-gateway-config')))
    : [];
  const cluster = readCluster([...given.value, ...toggles], false, limits);
  const jwtHandler = options.jwtHandler ?? (cluster.ok ? statedHandlerOf(cluster.value) : undefined);
  const edit = migrateFiles(sources, { ...options, objects: undefined, jwtHandler });
  if (!edit.ok) return edit;

  const { apiRules, manifests, patches } = edit.value;
  const known = apiRules.flatMap((outcome) => (outcome.before ? [{ outcome, before: outcome.before }] : []));
  const moves = known.map(({ outcome, before }) => ({
    before,
    after: outcome.status === 'migrated' ? outcome.after : undefined,
    isTemplate: outcome.isTemplate,
  }));
  const others = objectsIn(manifests).filter(({ kind }) => kind !== 'APIRule');
  const reviews = reviewMoves(moves, [...given.value, ...others], { ...options, jwtHandler }, limits);
  if (!reviews.ok) return reviews;
  const reviewOf = new Map(known.map(({ outcome }, index) => [outcome, reviews.value[index]]));
  const isLate = options.companions && !others.some(({ kind }) => kind === 'AuthorizationPolicy');
  const reviewed = apiRules.map((outcome) => {
    const review = reviewOf.get(outcome);
    const late =
      isLate && options.inClusterCallers?.length && outcome.status === 'unchanged' ? [TOO_LATE] : [];
    const placed = (review?.diagnostics ?? late).map((found) => ({
      ...found,
      object: outcome.object,
      position: outcome.position,
    }));
    return { ...outcome, ...review, diagnostics: [...outcome.diagnostics, ...placed] };
  });
  // A second run would find v2 APIRules, and so never write the companions that this one could not.
  if (reviews.value.some((review) => review && hasErrors(review.diagnostics))) {
    const held = reviewed.map((each) =>
      each.status === 'migrated' ? { ...each, status: 'held-back' as const } : each,
    );
    return succeed({ files: [], apiRules: held, patches }, given.diagnostics);
  }
  return succeed(
    { files: withCompanions(edit.value.files, reviewed), apiRules: reviewed, patches },
    given.diagnostics,
  );
}

/** In the APIRule's own file, a companion is applied whatever lists that file. */
function withCompanions(
  files: readonly SourceFile[],
  apiRules: readonly { readonly file: string; readonly companions?: readonly NewObject[] }[],
): SourceFile[] {
  const byFile = new Map<string, NewObject[]>();
  for (const { file, companions = [] } of apiRules)
    for (const companion of companions) append(byFile, file, companion);
  return files.map(({ path, text }) => {
    const companions = byFile.get(path);
    if (companions === undefined) return { path, text };
    // kubectl reads one JSON value after another.
    const added =
      /^\ufeff?\s*\{/.test(text) && !/^---/m.test(text)
        ? companions.map((each) => `${JSON.stringify(each, undefined, 2)}\n`).join('')
        : `---\n${unwrap(stringifyManifests(companions))}`;
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    return { path, text: text + `${text.endsWith('\n') ? '' : '\n'}${added}`.replaceAll('\n', ending) };
  });
}

import type { Diagnostic, Objects, Result } from '@pureplane/core';
import { capDiagnostics, fail, succeed } from '@pureplane/core/internal';
import { Reach } from '../explore/reach.js';
import { sitesOf } from '../explore/sites.js';
import { Reader } from '../state/reader.js';
import { readState, type State, type StateCode } from '../state/state.js';
import { limitsOf, Survey } from '../survey/survey.js';
import type { AccessOptions } from '../survey/types.js';
import { Causes, differingMarks } from './causes.js';
import { Differences } from './differences.js';
import { Edits } from './edits.js';
import { Entries, type Entry } from './entries.js';
import { namesTouchedBy } from './scope.js';
import { groupChanges, KINDS } from './summaries.js';
import type { AccessChange, AccessComparison } from './types.js';
import { reportUnjudgedEdits, reportUnseenRoutes } from './unjudged.js';

/** The code of a diagnostic of an analysis. */
export type AnalysisCode = StateCode | 'analysis-incomplete';

/**
 * Finds every kind of request whose outcome differs between two states of a cluster, or of a repository. It
 * needs no keys and no sample traffic. APIRules are translated, unless their objects are given.
 *
 * @example
 * const { changes, unjudged } = unwrap(compareAccess(base, head, { emulate: '3.10' }));
 * for (const change of changes) if (change.kind === 'wider') console.log(formatAccessChange(change));
 */
export function compareAccess(
  before: Objects,
  after: Objects,
  options: AccessOptions = {},
): Result<AccessComparison, AnalysisCode> {
  const limits = limitsOf(options);
  const reader = new Reader();
  const old = readState(before, options, limits, reader);
  const current = readState(after, options, limits, reader);
  if (!old.ok || !current.ok)
    return fail([old, current].flatMap((state) => (state.ok ? [] : state.diagnostics)));
  const compared = compareStates(old.value, current.value, options);
  // What is wrong with an APIRule that has not changed is no news.
  const known = new Set(old.value.deployments.map(({ apiRule }) => apiRule));
  const warnings = current.value.deployments.flatMap(({ apiRule, exposure, diagnostics }) =>
    exposure && !known.has(apiRule) ? diagnostics : [],
  );
  const diagnostics: Diagnostic<AnalysisCode>[] = [
    ...old.diagnostics,
    ...current.diagnostics,
    ...warnings,
    ...compared.diagnostics,
  ];
  return { ...compared, diagnostics: capDiagnostics(diagnostics, limits) };
}

/** Compares two states that share the resources that are the same in both. */
export function compareStates(
  before: State,
  after: State,
  options: AccessOptions,
): Result<AccessComparison, 'analysis-incomplete'> {
  const models = [before.model, after.model] as const;
  const edits = new Edits(before, after);
  const survey = new Survey([before, after], options, (resource) => edits.sideOf(resource) ?? 'after');
  reportUnjudgedEdits(edits, survey);
  const sites = sitesOf(namesTouchedBy(edits.all, models), models);
  const entries: Entry[] = [];
  for (const [done, site] of survey.visit(sites)) {
    const reaches = [new Reach(models[0], site), new Reach(models[1], site)] as const;
    const marks = differingMarks(...reaches);
    if (marks === undefined) continue;
    options.onProgress?.(done, sites.length);
    if (site.kind === 'cluster') reportUnseenRoutes(site.name, survey);
    const exploration = survey.explore(site, reaches);
    const differences = new Differences(exploration, edits);
    const found = new Entries(exploration, models, new Causes(marks, edits, survey), edits);
    for (const path of exploration.classes.paths) {
      const [old, current] = [exploration.leaves(models[0], path), exploration.leaves(models[1], path)];
      survey.noteDoubts(exploration, [...old, ...current]);
      found.add(path, differences.between(old, current));
    }
    entries.push(...found.list());
  }
  const rank = ({ cause, kind }: AccessChange): number =>
    (cause === 'rules' ? 0 : KINDS.length) + KINDS.indexOf(kind);
  const changes = withFootnotes(entries).sort((a, b) => rank(a) - rank(b));
  const { unjudged } = survey;
  const comparison = {
    changes,
    groups: groupChanges(changes),
    unjudged,
    exhaustive: unjudged.length === 0,
    assumptions: survey.assumptions(),
  };
  return succeed(comparison, survey.warnings());
}

/** An edit that opens a route can also stop the refusal of bad tokens on routes that were open. That is its footnote. */
function withFootnotes(entries: readonly Entry[]): AccessChange[] {
  const objectsOf = ({ sources }: AccessChange): string[] =>
    sources.map(({ object }) => JSON.stringify(object));
  const opening = new Set(
    entries.flatMap(({ change, isOpenAnyway }) =>
      change.kind === 'wider' && !isOpenAnyway ? objectsOf(change) : [],
    ),
  );
  return entries.map(({ change, isOpenAnyway }) =>
    isOpenAnyway &&
    objectsOf(change).some((object) => opening.has(object)) &&
    change.sources.every(({ object }) => object.kind === 'APIRule')
      ? { ...change, kind: 'different', footnote: 'The same request got in before without the token.' }
      : change,
  );
}

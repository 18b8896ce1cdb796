import { type Diagnostic, type Result, refOf } from '@pureplane/core';
import { createReporter, quote, succeed } from '@pureplane/core/internal';
import type { TranslateCode } from '../../codes.js';
import { translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import { REVISIONS } from '../../translate/upstream/revisions.js';
import { differingMarks } from '../compare/causes.js';
import { reachedBy } from '../compare/effects.js';
import { namesTouchedBy } from '../compare/scope.js';
import { cellOf, weakest } from '../explore/cells.js';
import type { ExampleRequest } from '../explore/example.js';
import type { Exploration, Leaf } from '../explore/exploration.js';
import { Reach } from '../explore/reach.js';
import { type Cube, meetCubes } from '../explore/regions.js';
import { methodNames } from '../explore/requests.js';
import { sitesOf } from '../explore/sites.js';
import { type RequestTrait, traitsOf } from '../explore/traits.js';
import type { MeshVerdict } from '../mesh/types.js';
import { toVerdict } from '../mesh/verdict.js';
import { splitHost } from '../model/hosts.js';
import type { Model } from '../model/model.js';
import { readTrials } from '../state/trial.js';
import { describeCaller } from '../survey/callers.js';
import { limitsOf, Survey } from '../survey/survey.js';
import type { AnalysisOptions } from '../survey/types.js';

/** A request that fares alike before and after a migration, but otherwise in between. */
export interface MigrationFinding {
  /** The step after which it holds. */
  step: 1 | 2;
  /** `wider` gets through only then; `narrower` is refused only then. */
  kind: 'wider' | 'narrower';
  traits: RequestTrait[];
  request: ExampleRequest;
  verdict: MeshVerdict;
}

/** A way in which a step of a migration differs from both of its ends. */
export type MigrationStepCode = 'step-opens' | 'step-refuses';

type Code = TranslateCode | MigrationStepCode | 'analysis-incomplete' | 'steps-conditional';

/**
 * Checks the two intermediate states of the staged move from a v1beta1 APIRule under Oathkeeper to a v2 one.
 * For what differs between the two ends, use `compareAccess`.
 *
 * @example
 * const { findings } = unwrap(checkMigration(legacy, unwrap(migrateApiRule(legacy)), { objects }));
 */
export function checkMigration(
  from: unknown,
  to: unknown,
  options: AnalysisOptions,
): Result<{ findings: MigrationFinding[]; exhaustive: boolean }, Code> {
  const limits = limitsOf(options);
  const start = translateAmong(from, options);
  if (!start.ok) return start;
  const { exposure, translation: old } = start.value;
  const versions = [{ exposure, generated: listObjects(old) }];
  for (const migrationStep of [1, 2, 3] as const) {
    const step = translateAmong(to, { ...options, migrationStep, isPlanned: !options.emulate });
    if (!step.ok) return step;
    const { virtualService, oathkeeperRules, ...policies } = step.value.translation;
    const generated = listObjects({
      ...policies,
      virtualService: virtualService ?? old.virtualService,
      oathkeeperRules: oathkeeperRules ?? old.oathkeeperRules,
    });
    versions.push({ exposure: step.value.exposure, generated });
  }
  const states = readTrials(options.objects, versions, options, limits);
  if (!states.ok) return states;

  const survey = new Survey(states.value, options);
  const models = states.value.map(({ model }) => model);
  const found = new Map<string, MigrationFinding>();
  const edits = models.flatMap(({ inventory }) => inventory.own);
  for (const site of sitesOf(namesTouchedBy(edits, models), models)) {
    const reaches = models.map((model) => new Reach(model, site));
    if (reaches.every((reach, index) => !differingMarks(reach, reaches[index + 1] ?? reach))) continue;
    const exploration = survey.explore(site, reaches);
    for (const path of exploration.classes.paths) {
      const leaves = models.map((model) => exploration.leaves(model, path));
      survey.noteDoubts(exploration, leaves.flat());
      for (const finding of findingsAt(path, leaves, models, exploration)) {
        const { step, kind, traits, request } = finding;
        const key = JSON.stringify([
          site.name,
          exploration.classes.nameOf(path),
          step,
          kind,
          traits.filter((trait) => trait !== 'path-odd'),
          request.method,
        ]);
        if (!found.has(key)) found.set(key, finding);
      }
    }
  }
  const findings = [...found.values()];
  const diagnostics: Diagnostic<Code>[] = survey.warnings();
  const report = createReporter(diagnostics, refOf(exposure.apiRule));
  if (options.emulate && REVISIONS[options.emulate].maySkipSteps) {
    report.info(
      'steps-conditional',
      [],
      'Release 3.10 takes these steps only on a cluster that is still allowed to use v1beta1. On any other it replaces the objects in one pass, the route first, so a protected path is open until its policies are there.',
      'Unless the cluster has that exemption, create the policies before you apply the v2 APIRule.',
    );
  }
  for (const { step, kind, request, verdict } of findings) {
    const subject = `After step ${step} alone, ${request.method} ${quote(request.host + request.path)}`;
    const hint =
      'Change the v1beta1 APIRule first, so that it has the same paths, and mutators that leave the token alone.';
    if (kind === 'wider') report.error('step-opens', [], `${subject} gets through. ${verdict.reason}`, hint);
    else report.warning('step-refuses', [], `${subject} is refused. ${verdict.reason}`, hint);
  }
  return succeed({ findings, exhaustive: survey.unjudged.length === 0 }, diagnostics);
}

/** The requests with one path that get in at both ends and not after a step, or the other way round. */
function findingsAt(
  path: string,
  leaves: readonly (readonly Leaf[])[],
  models: readonly Model[],
  exploration: Exploration,
): MigrationFinding[] {
  const { space } = exploration;
  const cubesOf = (state: number, getsIn: boolean): Cube[] =>
    (leaves[state] ?? [])
      .filter(({ outcome }) => outcome.status !== null && reachedBy(outcome).length > 0 === getsIn)
      .map(({ cube }) => cube);
  const common = (some: readonly Cube[], others: readonly Cube[]): Cube[] =>
    exploration.spendOnPairs(some.length * others.length)
      ? some.flatMap((one) =>
          others.map((other) => meetCubes(one, other)).filter((cube) => cube !== undefined),
        )
      : [];
  const isAdmitted = (request: ExampleRequest): boolean =>
    [models[0], models[3]].some(
      (model) => model && reachedBy(exploration.run(model, request).outcome).length > 0,
    );
  return ([1, 2] as const).flatMap((step) =>
    (['wider', 'narrower'] as const).flatMap((kind) => {
      const model = models[step];
      const getsIn = kind === 'wider';
      const cubes = common(common(cubesOf(step, getsIn), cubesOf(3, !getsIn)), cubesOf(0, !getsIn));
      const cells = weakest(
        cubes.map((cube) => ({ cell: cellOf(cube, space) })),
        () => true,
      );
      return cells.flatMap(({ cell }) => {
        const request = {
          ...space.exampleOf(cell.cube, path),
          method: methodNames(cell.methods)[0] ?? 'GET',
        };
        // Both ends mind how the host is spelt and step 2 does not. That opens nothing to a caller whom one admits.
        if (
          !model ||
          (getsIn &&
            space.site.kind === 'gateway' &&
            isAdmitted({ ...request, host: splitHost(request.host).name }))
        )
          return [];
        const { outcome } = exploration.run(model, request);
        const traits = traitsOf(
          request,
          outcome.explain().lack,
          describeCaller(request, cell.cube, space).hasWildcardScope,
        );
        return [{ step, kind, traits, request, verdict: toVerdict(outcome) }];
      });
    }),
  );
}

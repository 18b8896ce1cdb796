import { type Diagnostic, type Result, refOf } from '@pureplane/core';
import { createReporter, fail, quote, succeed } from '@pureplane/core/internal';
import type { TranslateCode } from '../../codes.js';
import { translateAmong } from '../../translate/translate.js';
import { listObjects } from '../../translate/translation.js';
import type { ExampleRequest } from '../explore/example.js';
import { explore } from '../explore/explore.js';
import type { RequestTrait } from '../explore/traits.js';
import type { MeshVerdict } from '../mesh/types.js';
import type { Model } from '../old/model/model.js';
import { toVerdict } from '../old/verdict.js';
import { type AnalysisOptions, limitsOf, modelWith } from './deployment.js';
import { gapWarnings } from './gaps.js';
import { Novelty, reaches } from './novelty.js';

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

type Code = TranslateCode | MigrationStepCode | 'analysis-incomplete';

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
  const states = [listObjects(old)];
  for (const migrationStep of [1, 2, 3] as const) {
    const step = translateAmong(to, { ...options, migrationStep, isPlanned: !options.emulate });
    if (!step.ok) return step;
    const { virtualService, oathkeeperRules, ...policies } = step.value.translation;
    states.push(
      listObjects({
        ...policies,
        virtualService: virtualService ?? old.virtualService,
        oathkeeperRules: oathkeeperRules ?? old.oathkeeperRules,
      }),
    );
  }
  const models: Model[] = [];
  for (const generated of states) {
    const model = modelWith(exposure.apiRule, generated, options.objects, limits);
    if (!model.ok) return fail(model.diagnostics);
    models.push(model.value);
  }

  const findings: MigrationFinding[] = [];
  const novelty = new Novelty();
  const admitted = new Set<string>();
  const gaps = explore(models, limits, (found) => {
    const { area, request, traits, outcomes } = found;
    const [before, , , after] = outcomes.map(reaches);
    // Both ends mind how the host is spelt and step 2 does not. That opens nothing to a caller whom one admits.
    const caller = JSON.stringify([area, { ...request, host: undefined }]);
    const isRespelt = traits.includes('host-port') || traits.includes('host-case');
    if ((before || after) && !isRespelt) admitted.add(caller);
    if (isRespelt && !before && admitted.has(caller)) return;
    for (const step of [1, 2] as const) {
      const outcome = outcomes[step];
      if (
        !outcome ||
        before !== after ||
        reaches(outcome) === before ||
        !novelty.admits(found, `${step} ${before}`)
      )
        continue;
      findings.push({
        step,
        kind: before ? 'narrower' : 'wider',
        traits: [...traits],
        request,
        verdict: toVerdict(outcome),
      });
    }
  });
  const diagnostics: Diagnostic<Code>[] = gapWarnings(gaps);
  const report = createReporter(diagnostics, refOf(exposure.apiRule));
  for (const { step, kind, request, verdict } of findings) {
    const subject = `After step ${step} alone, ${request.method} ${quote(request.host + request.path)}`;
    const hint =
      'Change the v1beta1 APIRule first, so that it has the same paths, and mutators that leave the token alone.';
    if (kind === 'wider') report.error('step-opens', [], `${subject} gets through. ${verdict.reason}`, hint);
    else report.warning('step-refuses', [], `${subject} is refused. ${verdict.reason}`, hint);
  }
  return succeed({ findings, exhaustive: gaps.length === 0 }, diagnostics);
}

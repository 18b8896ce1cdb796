import { type ApiRule, type ApiRuleLimits, DEFAULT_APIRULE_LIMITS } from '@pureplane/apirule-convert';
import { isOwnedBy } from '@pureplane/apirule-convert/internal';
import type { InputCode, LimitOptions, ObjectLike, Result } from '@pureplane/core';
import { resolveLimits } from '@pureplane/core/internal';
import type { GeneratedObject } from '../../istio/resources.js';
import type { TranslateApiRuleOptions } from '../../translate/options.js';
import { DEFAULT_SIMULATION_LIMITS, type SimulationLimits } from '../limits.js';
import { type Model, modelOf } from '../old/model/model.js';
import { readMeshObjects } from '../old/model/specs.js';

/** The options of an analysis that starts from APIRules. */
export interface AnalysisOptions
  extends Omit<TranslateApiRuleOptions, 'objects' | 'limits' | 'migrationStep'>,
    LimitOptions<SimulationLimits & ApiRuleLimits> {
  /** The Services and Gateways, and whatever else is in the cluster: other APIRules' policies count too. */
  readonly objects: readonly ObjectLike[];
}

/** The limits of such an analysis. */
export function limitsOf(options: AnalysisOptions): SimulationLimits & ApiRuleLimits {
  return resolveLimits({ ...DEFAULT_APIRULE_LIMITS, ...DEFAULT_SIMULATION_LIMITS }, options.limits);
}

/** The model of a cluster in which `generated` has taken the place of what an APIRule had there. */
export function modelWith(
  apiRule: ApiRule,
  generated: readonly GeneratedObject[],
  objects: readonly ObjectLike[],
  limits: SimulationLimits,
): Result<Model, InputCode> {
  const read = readMeshObjects([...objects, ...generated], limits);
  if (!read.ok) return read;
  const firstGenerated = read.value.length - generated.length;
  return modelOf(
    read.value.filter((object, index) => index >= firstGenerated || !isOwnedBy(object, apiRule)),
    read.diagnostics,
  );
}

import type { ApiRuleLimits } from '@pureplane/apirule-convert';
import type { FieldPath, LimitOptions, ObjectRef, Objects } from '@pureplane/core';
import type { TranslateApiRuleOptions } from '../../translate/options.js';
import type { SimulationLimits } from '../limits.js';
import type { ClusterOptions } from '../state/options.js';

/** The options of an analysis of a whole cluster. */
export interface AccessOptions extends ClusterOptions, LimitOptions<SimulationLimits & ApiRuleLimits> {
  /** Called before each host or Service port that is worked on, with how many are done and how many there are. */
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

/** The options of an analysis that starts from APIRules. */
export interface AnalysisOptions
  extends Omit<TranslateApiRuleOptions, 'objects' | 'limits' | 'migrationStep'>,
    AccessOptions {
  /** The Services and Gateways, and whatever else is in the cluster: other APIRules' policies count too. */
  readonly objects: Objects;
}

/** A place in one of the caller's objects. */
export interface AccessSource {
  object: ObjectRef;
  path: FieldPath;
  /** In a comparison, the state that has the place. It is `before` only for what has been removed. */
  side?: 'before' | 'after';
}

/** Something that an analysis cannot judge, and that may let in more than it reports. */
export interface Unjudged extends AccessSource {
  /** A sentence. */
  reason: string;
  /** The hosts that it touches. `*` is any. */
  hosts: string[];
}

/** Methods on paths. */
export interface AccessRoute {
  methods: string[];
  /** As the objects write them: an APIRule's template, a policy's path, or a route's expression. */
  paths: string[];
  /** Narrower patterns that are not meant. */
  exceptPaths: string[];
}

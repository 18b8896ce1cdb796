import type { FieldPath } from '@pureplane/core';
import type { Reporter, WorkBudget } from '@pureplane/core/internal';
import type { Snapshot } from '../cluster/snapshot.js';
import type { TranslateCode } from '../codes.js';
import type { TranslateApiRuleOptions } from './options.js';
import type { Controller } from './upstream/controller.js';

/** The caller's options, and one that only the planner and its checks set. */
export interface ContextOptions extends Omit<TranslateApiRuleOptions, 'objects'> {
  /** The objects replace others one write at a time, so they must be safe beside the old ones too. */
  readonly isPlanned?: boolean;
}

/** What the parts of one translation share. */
export interface Context extends Controller {
  readonly snapshot: Snapshot;
  readonly options: Omit<ContextOptions, 'emulate'>;
  readonly report: Reporter<TranslateCode>;
  /** Validation has charged what the APIRule alone decides. What depends on its neighbours is charged as it comes. */
  readonly budget: WorkBudget;
}

/** Reports what Istio's validation would refuse. Upstream's controller writes it all the same, so there it is a warning. */
export function reportRefused(
  { report, traits }: Context,
  code: TranslateCode,
  path: FieldPath,
  message: string,
  remedy: string,
): void {
  report[traits.hasDefects ? 'warning' : 'error'](code, path, message, remedy);
}

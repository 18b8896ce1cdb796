import type { Reporter } from '@pureplane/core/internal';
import type { Snapshot } from '../cluster/snapshot.js';
import type { TranslateCode } from '../codes.js';
import type { TranslateApiRuleOptions } from './options.js';
import type { PathComparer } from './paths/comparer.js';
import type { Settle } from './upstream/defect.js';

/** The caller's options, and one that only the planner and its checks set. */
export interface ContextOptions extends Omit<TranslateApiRuleOptions, 'objects'> {
  /** The objects replace others one write at a time, so they must be safe beside the old ones too. */
  readonly isPlanned?: boolean;
}

/** What the parts of one translation share. */
export interface Context {
  readonly snapshot: Snapshot;
  readonly options: ContextOptions;
  readonly report: Reporter<TranslateCode>;
  readonly settle: Settle;
  readonly comparer: PathComparer;
}

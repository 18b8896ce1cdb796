import type { Reporter } from '@pureplane/core/internal';
import type { Snapshot } from '../cluster/snapshot.js';
import type { TranslateCode } from '../codes.js';
import type { TranslateApiRuleOptions } from './options.js';
import type { PathComparer } from './paths/comparer.js';
import type { Settle } from './upstream/defect.js';

/** What the parts of one translation share. */
export interface Context {
  readonly snapshot: Snapshot;
  readonly options: Omit<TranslateApiRuleOptions, 'objects'>;
  readonly report: Reporter<TranslateCode>;
  readonly settle: Settle;
  readonly comparer: PathComparer;
}

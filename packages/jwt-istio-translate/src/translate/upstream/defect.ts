import type { FieldPath } from '@pureplane/core';
import { hint, jsonEqual, option, type Report } from '@pureplane/core/internal';
import type { UpstreamDefectCode } from '../../codes.js';
import type { UpstreamRevision } from '../options.js';

/** One point at which upstream decides otherwise than we do. All emulation is in values of this type. */
export interface Defect<Subject, Decision> {
  readonly code: UpstreamDefectCode;
  /** Set if later revisions do not have it. */
  readonly only?: UpstreamRevision;
  /** Completes "Upstream's controller …". */
  readonly flaw: string;
  /** What we do instead, as a sentence. */
  readonly instead: string;
  /** Upstream's decision, given ours. */
  upstream(ours: Decision, subject: Subject): Decision;
}

/** Takes our decision, or upstream's when emulating. Either way, it reports the defect if the two differ. */
export type Settle = <Subject, Decision>(
  defect: Defect<Subject, Decision>,
  path: FieldPath,
  ours: Decision,
  subject: Subject,
) => Decision;

/** The {@link Settle} of one translation. Without `emulate`, our decisions are compared with the latest revision's. */
export function createSettle(
  emulate: UpstreamRevision | undefined,
  warn: Report<UpstreamDefectCode>,
): Settle {
  let reported: Set<string> | undefined;
  return (defect, path, ours, subject) => {
    if (defect.only !== undefined && defect.only !== (emulate ?? '3.10')) return ours;
    const theirs = defect.upstream(ours, subject);
    if (jsonEqual(theirs, ours)) return ours;
    const key = `${defect.code} ${path.join()}`;
    reported ??= new Set();
    if (!reported.has(key)) {
      reported.add(key);
      const flaw = `Upstream's controller ${defect.flaw}.`;
      if (emulate)
        warn(defect.code, path, `${flaw} That is reproduced here.`, `Without emulate: ${defect.instead}`);
      else
        warn(
          defect.code,
          path,
          `${flaw} ${defect.instead}`,
          hint`A cluster that runs it behaves otherwise. Use ${option('emulate')} to see how.`,
        );
    }
    return emulate ? theirs : ours;
  };
}

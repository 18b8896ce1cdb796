import type { FieldPath } from '@pureplane/core';
import { jsonEqual, type Report } from '@pureplane/core/internal';
import type { UpstreamDefectCode } from '../../codes.js';
import type { Defect } from './defect.js';
import { type Traits, traitsOf, type UpstreamRevision } from './revisions.js';

/** Takes our decision, or upstream's where the defect is reproduced. Either way, it reports the defect if the two differ. */
export type Settle = <Subject, Decision>(
  defect: Defect<Subject, Decision>,
  path: FieldPath,
  ours: Decision,
  subject: Subject,
) => Decision;

/** The controller that one translation stands for: ours, or a revision of upstream's. */
export interface Controller {
  readonly traits: Traits;
  readonly settle: Settle;
  reproduces(defect: object): boolean;
}

/** The controller for the option `emulate`. */
export function createController(
  revision: UpstreamRevision | undefined,
  warn: Report<UpstreamDefectCode>,
): Controller {
  const traits = traitsOf(revision);
  const reproduces = (defect: object): boolean => traits.hasDefects && !traits.lacks.includes(defect);
  let reported: Set<string> | undefined;
  const settle: Settle = (defect, path, ours, subject) => {
    const { hasDefects, lacks } = traits;
    if (lacks.includes(defect) || (defect.isQuiet && !hasDefects)) return ours;
    const theirs = defect.upstream(ours, subject);
    if (jsonEqual(theirs, ours)) return ours;
    const key = `${defect.code} ${path.join()}`;
    reported ??= new Set();
    if (!reported.has(key)) {
      reported.add(key);
      const outcome = hasDefects ? 'That is reproduced here.' : defect.instead;
      warn(defect.code, path, `Upstream's controller ${defect.flaw}. ${outcome}`, defect.remedy);
    }
    return hasDefects ? theirs : ours;
  };
  return { traits, settle, reproduces };
}

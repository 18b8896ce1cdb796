import type { FieldPath, Limits } from '@pureplane/core';
import { quote, type Report, type Reporter } from '@pureplane/core/internal';
import type { ApiRuleCode } from '../codes.js';
import { ORIGINAL_VERSION_ANNOTATION } from '../schema/names.js';
import type { ApiRuleVersion } from '../schema/types.js';
import { parseVersion } from '../schema/versions.js';

/** What the steps of one conversion share. */
export interface Context {
  /** The annotations of the result, which the steps edit. */
  readonly annotations: Record<string, string>;
  /** Absent for a manifest that names none. */
  readonly namespace: string | undefined;
  readonly limits: Limits;
  /** The object is known to come from storage, so no client wrote it through this version. */
  readonly isStored: boolean;
  readonly report: Reporter<ApiRuleCode>;
}

/** Records a warning about a field of one rule. */
export type Warn = Report<ApiRuleCode>;

/** For trial conversions, whose findings are of no interest. */
export const SILENT: Warn = () => undefined;

/** A `report` whose paths start at the rule with this index. */
export function inRule(report: Warn, index: number): Warn {
  return (code, path, message, hint) => report(code, ['spec', 'rules', index, ...path], message, hint);
}

/** The path of an annotation. */
export function annotationPath(key: string): FieldPath {
  return ['metadata', 'annotations', key];
}

/** The origin that the annotation names, if it names a known one. */
export function originOf({ annotations }: Context): ApiRuleVersion | undefined {
  return parseVersion(annotations[ORIGINAL_VERSION_ANNOTATION]);
}

/** Sets the origin. Replacing one changes how the controller enforces the object, so that is reported. */
export function setOrigin(context: Context, origin: ApiRuleVersion): void {
  const before = context.annotations[ORIGINAL_VERSION_ANNOTATION];
  context.annotations[ORIGINAL_VERSION_ANNOTATION] = origin;
  if (before === undefined || before === origin) return;
  context.report.warning(
    'origin-changed',
    annotationPath(ORIGINAL_VERSION_ANNOTATION),
    `The origin changes from ${quote(before)} to "${origin}". Once stored, the APIRule is enforced as ${origin}, even if its spec is the same.`,
    'If that is not meant, make the change through the version in which the APIRule was written.',
  );
}

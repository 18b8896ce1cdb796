import type { Hint } from './hint.js';
import type { Diagnostic, FieldPath, ObjectRef, Severity } from './result.js';

/** Records one finding. */
export type Report<Code extends string> = (
  code: Code,
  path: Readonly<FieldPath>,
  message: string,
  hint?: Hint,
) => void;

/** Records findings about one object, by severity. */
export type Reporter<Code extends string> = Record<Severity, Report<Code>>;

/** A reporter that appends to `diagnostics`, naming `object` in each. */
export function createReporter<Code extends string>(
  diagnostics: { push(diagnostic: Diagnostic<Code>): unknown },
  object?: ObjectRef,
): Reporter<Code> {
  const at =
    (severity: Severity): Report<Code> =>
    (code, path, message, hint) => {
      const diagnostic: Diagnostic<Code> = { code, severity, message, path: [...path] };
      if (object !== undefined) diagnostic.object = object;
      if (hint !== undefined) diagnostic.hint = typeof hint === 'string' ? hint : hint.hint;
      if (typeof hint === 'object') diagnostic.options = hint.options;
      diagnostics.push(diagnostic);
    };
  return { error: at('error'), warning: at('warning'), info: at('info') };
}

import { printable } from '../text/printable.js';
import type { Diagnostic, FieldPath, ObjectRef, Result } from './result.js';

const PLAIN_KEY = /^[A-Za-z_][\w-]*$/;

/**
 * Writes a path as people know it from kubectl.
 *
 * @example
 * formatPath(['spec', 'rules', 0, 'path']); // 'spec.rules[0].path'
 * formatPath(['data', 'tls.crt']); // 'data["tls.crt"]'
 */
export function formatPath(path: Readonly<FieldPath>): string {
  const steps = path.map((step, index) => {
    if (typeof step === 'string' && PLAIN_KEY.test(step)) return index === 0 ? step : `.${step}`;
    return `[${JSON.stringify(step)}]`;
  });
  return printable(steps.join(''));
}

/**
 * Names an object.
 *
 * @example
 * formatRef({ apiVersion: 'v1', kind: 'Secret', namespace: 'shop', name: 'db' }); // 'Secret shop/db'
 */
export function formatRef({ kind, namespace, name }: ObjectRef): string {
  return printable(`${kind} ${namespace ? `${namespace}/` : ''}${name || '(unnamed)'}`);
}

/**
 * Writes a diagnostic for a person: one line, and a second for the hint.
 * Control characters are escaped, so the text is safe in a terminal or a log.
 *
 * @example
 * for (const diagnostic of result.diagnostics) console.error(formatDiagnostic(diagnostic));
 * // error[limit-exceeded] Secret shop/db data: Nesting exceeds the limit maxDepth (256).
 * //   hint: Reduce the input, or raise limits.maxDepth if you trust it.
 */
export function formatDiagnostic({ severity, code, object, path, message, hint }: Diagnostic): string {
  const subject = [`${severity}[${code}]`, object && formatRef(object), formatPath(path)].filter(Boolean);
  const line = printable(`${subject.join(' ')}: ${message}`);
  return hint === undefined ? line : `${line}\n  hint: ${printable(hint)}`;
}

/**
 * The value of a result, for tests and scripts that would rather stop than branch.
 *
 * @throws An `Error` that lists the diagnostics, when the result failed.
 * @example
 * const objects = unwrap(parseManifests(text));
 */
export function unwrap<T>(result: Result<T>): T {
  if (result.ok) return result.value;
  throw new Error(result.diagnostics.map(formatDiagnostic).join('\n'));
}

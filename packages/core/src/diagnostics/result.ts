/** Names one object. */
export interface ObjectRef {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

/** The way from an object's root to a field, such as `['spec', 'rules', 0, 'path']`. */
export type FieldPath = (string | number)[];

/** An `error` blocks the work it is about, a `warning` needs a look, and an `info` explains. */
export type Severity = 'error' | 'warning' | 'info';

/** A place in a text. Both numbers start at 1. */
export interface Position {
  line: number;
  column: number;
}

/** An option that a hint names. */
export interface HintOption {
  /** As in the function's options, such as `issuer` or `limits.maxRules`. */
  name: string;
  /** The value that the hint recommends, if it does. */
  value?: string;
  /** The words of the hint that stand for it. */
  words: string;
}

/** One finding. It never holds a credential value, a token or a private key. */
export interface Diagnostic<Code extends string = string> {
  /** Stable across releases, unlike the message. */
  code: Code;
  severity: Severity;
  message: string;
  /** The field in question: within `object` if there is one, else within the input. */
  path: FieldPath;
  /** A name of more than 1,024 characters is cut short here, as is such a key in `path`. */
  object?: ObjectRef;
  /** What to do about it. */
  hint?: string;
  /** The options that the hint names, in its order. `rewordHint` puts them in your own interface's words. */
  options?: HintOption[];
  /** Set when the input was text. */
  position?: Position;
}

/** A value with its findings, or the findings that prevented it. */
export type Result<T, Code extends string = string> =
  { ok: true; value: T; diagnostics: Diagnostic<Code>[] } | { ok: false; diagnostics: Diagnostic<Code>[] };

/** The codes that any function taking objects can report. */
export type InputCode = 'input-invalid' | 'limit-exceeded' | 'object-duplicate' | 'object-ignored';

/** Whether any diagnostic is an error. A plan over many objects can be `ok` and still have some. */
export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

/** A successful result, whatever its diagnostics. */
export function succeed<T, Code extends string = never>(
  value: T,
  diagnostics: Diagnostic<Code>[] = [],
): Result<T, Code> {
  return { ok: true, value, diagnostics: abridge(diagnostics) };
}

/** A failed result. */
export function fail<Code extends string>(diagnostics: Diagnostic<Code>[]): Result<never, Code> {
  return { ok: false, diagnostics: abridge(diagnostics) };
}

const LONGEST_NAME = 1024;
const isLong = (name: unknown): boolean => typeof name === 'string' && name.length > LONGEST_NAME;
const cut = (name: string): string => (isLong(name) ? `${name.slice(0, LONGEST_NAME)}…` : name);

/** Cuts absurd names and keys short. A thousand findings can share one, and whoever prints them pays for each. */
export function abridge<Found extends Diagnostic>(diagnostics: Found[]): Found[] {
  const needsCut = ({ object, path }: Found): boolean =>
    path.some(isLong) || isLong(object?.name) || isLong(object?.namespace);
  if (!diagnostics.some(needsCut)) return diagnostics;
  return diagnostics.map(({ ...found }) => {
    const { object, path } = found;
    found.path = path.map((step) => (typeof step === 'string' ? cut(step) : step));
    if (object)
      found.object = {
        ...object,
        name: cut(object.name),
        ...(object.namespace && { namespace: cut(object.namespace) }),
      };
    return found;
  });
}

/** The value, unless a diagnostic is an error. */
export function conclude<T, Code extends string>(value: T, diagnostics: Diagnostic<Code>[]): Result<T, Code> {
  return hasErrors(diagnostics) ? fail(diagnostics) : succeed(value, diagnostics);
}

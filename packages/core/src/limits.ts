import { hint, hintMembers, option } from './diagnostics/hint.js';
import type { Diagnostic, FieldPath, HintOption } from './diagnostics/result.js';

/** Bounds on input. Each function takes overrides as its `limits` option. */
export interface Limits {
  /** The size of one text or file. */
  maxInputBytes: number;
  /** Levels of nesting in one object. */
  maxDepth: number;
  /** Values (scalars, lists and maps) in one object. */
  maxValues: number;
  /** Objects in one call. */
  maxObjects: number;
  /** Diagnostics of one code and severity. */
  maxDiagnostics: number;
  /** Steps in one call of whatever is worse than linear, such as comparing every rule with every other. */
  maxWork: number;
}

/** The limits in force unless a caller overrides them. All are well above what a cluster stores. */
export const DEFAULT_LIMITS: Readonly<Limits> = /* @__PURE__ */ Object.freeze({
  maxInputBytes: 32 * 1024 * 1024,
  maxDepth: 256,
  maxValues: 1_000_000,
  maxObjects: 1_000_000,
  maxDiagnostics: 1000,
  maxWork: 10_000_000,
});

/** The option through which a function takes its limits. */
export interface LimitOptions<L = Limits> {
  readonly limits?: Readonly<Partial<L>> | undefined;
}

/**
 * The defaults with a caller's overrides.
 *
 * @throws A `RangeError` for a limit that is not a number of at least 0, which would silently switch it off.
 */
export function resolveLimits<L extends object>(defaults: L, overrides: Readonly<Partial<L>> | undefined): L {
  if (overrides === undefined) return defaults;
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (typeof value !== 'number' || !(value >= 0)) throw new RangeError(`limits.${name} must be 0 or more.`);
  }
  return { ...defaults, ...Object.fromEntries(given) };
}

/** A limit, as a hint names it. */
export function limitOption(name: string): HintOption {
  return option(`limits.${name}`, undefined, `limits.${name}`);
}

/** The refusal for input past a limit. `what` opens the sentence, such as `Nesting`. */
export function limitExceeded<Name extends string>(
  what: string,
  name: Name,
  limits: Readonly<Record<Name, number>>,
  path: FieldPath = [],
): Diagnostic<'limit-exceeded'> {
  return {
    code: 'limit-exceeded',
    severity: 'error',
    message: `${what} exceeds the limit ${name} (${limits[name]}).`,
    path,
    ...hintMembers(hint`Reduce the input, or raise ${limitOption(name)} if you trust it.`),
  };
}

/** The limits for reading an object again that an index has bounded already. */
export const UNLIMITED: Readonly<Limits> = /* @__PURE__ */ (() => ({
  ...DEFAULT_LIMITS,
  maxDepth: Infinity,
  maxValues: Infinity,
}))();

/** A fact that the simulation does not have. */
export interface Unknown {
  /** Completes the sentence "The outcome depends on …". */
  readonly unknown: string;
}

/** Yes, no, or not known. An unknown part matters only when the known parts leave the answer open. */
export type Truth = boolean | Unknown;

/** Whether a value stands for a missing fact. */
export function isUnknown(value: unknown): value is Unknown {
  return typeof value === 'object' && value !== null && 'unknown' in value;
}

/** Both hold. The second is not asked when the first is false. */
export function and(first: Truth, second: () => Truth): Truth {
  if (first === false) return false;
  const other = second();
  return other === true ? first : other;
}

/** The opposite, if known. */
export function not(truth: Truth): Truth {
  return typeof truth === 'boolean' ? !truth : truth;
}

/** Some item passes. */
export function some<T>(items: readonly T[], test: (item: T) => Truth): Truth {
  let truth: Truth = false;
  for (const item of items) {
    const found = test(item);
    if (found === true) return true;
    if (truth === false) truth = found;
  }
  return truth;
}

/** Every item passes. */
export function every<T>(items: readonly T[], test: (item: T) => Truth): Truth {
  let truth: Truth = true;
  for (const item of items) {
    const found = test(item);
    if (found === false) return false;
    if (truth === true) truth = found;
  }
  return truth;
}

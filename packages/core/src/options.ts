import { isRecord } from './json/value.js';

/** What an option may be. */
export interface OptionRule {
  /** Completes the sentence "The option … must be …". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  readonly isRequired?: boolean;
}

type IsChoice<T> = [T] extends [readonly (infer Item)[]]
  ? IsChoice<Item>
  : [T] extends [string | number | boolean]
    ? string extends T
      ? false
      : number extends T
        ? false
        : true
    : false;

/** A rule for each option that selects behaviour, so that a new one cannot go unchecked, and for any other. */
export type OptionRules<Options> = {
  readonly [Name in keyof Options as IsChoice<NonNullable<Options[Name]>> extends true
    ? Name
    : never]-?: OptionRule;
} & { readonly [Name in keyof Options]?: OptionRule };

/** An option that has one of some values. */
export function oneOf(...values: readonly unknown[]): OptionRule {
  const shown = values.map((value) => (typeof value === 'string' ? `'${value}'` : String(value)));
  return { expected: `one of ${shown.join(', ')}`, accepts: (value) => values.includes(value) };
}

/** An option that is a list of what another rule accepts. */
export function listOf({ expected, accepts }: OptionRule): OptionRule {
  return {
    expected: `a list in which each item is ${expected}`,
    accepts: (value) => Array.isArray(value) && value.every(accepts),
  };
}

/** An option that must be given. Without a rule, it may be anything. */
export function required(rule: OptionRule = { expected: 'given', accepts: () => true }): OptionRule {
  return { ...rule, isRequired: true };
}

/** An option that is on or off. The text `'false'` would switch it on. */
export const FLAG: OptionRule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };

/** An option that is a time. */
export const TIME: OptionRule = {
  expected: 'a valid Date',
  accepts: (value) => value instanceof Date && !Number.isNaN(value.getTime()),
};

/**
 * Checks a function's options. Falling back on a misspelt value would hide the mistake. Options that the
 * rules do not name pass, since callers hand one object to several functions.
 *
 * @param Refusal For the functions that have always thrown a `TypeError`, which a caller may catch.
 * @throws A `RangeError` that names the option and its values.
 */
export function checkOptions<Options extends object>(
  options: Options,
  rules: NoInfer<OptionRules<Options>>,
  Refusal?: new (message: string) => Error,
): void;
export function checkOptions(
  options: unknown,
  rules: Readonly<Record<string, OptionRule | undefined>>,
  Refusal: new (message: string) => Error = RangeError,
): void {
  if (!isRecord(options)) {
    const names = Object.keys(rules).filter((name) => rules[name]?.isRequired);
    throw new Refusal(`Pass an object of options${names.length > 0 ? `, with ${names.join(' and ')}` : ''}.`);
  }
  for (const name in rules) {
    const [rule, value] = [rules[name], options[name]];
    if (rule && (value === undefined ? rule.isRequired : !rule.accepts(value)))
      throw new Refusal(`The option ${name} must be ${rule.expected}.`);
  }
}

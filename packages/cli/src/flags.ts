import { UsageError } from './exit-codes.js';

/** One flag: what `--help` says about it, and how its occurrences become a value. */
export interface Flag<Value = unknown> {
  readonly name: string;
  readonly short?: string;
  /** What follows the flag. A switch has none. */
  readonly placeholder?: string;
  readonly help: string;
  read(given: readonly string[]): Value;
}

/** A switch. */
export function toggle(name: string, help: string): Flag<boolean> {
  return { name, help, read: (given) => given.length > 0 };
}

/** A flag with one value. */
export function text(name: string, placeholder: string, help: string): Flag<string | undefined> {
  const read = (given: readonly string[]): string | undefined => {
    if (given.length > 1) throw new UsageError(`Give --${name} only once.`);
    return given[0];
  };
  return { name, placeholder, help, read };
}

/** A flag that may be repeated. */
export function list(name: string, placeholder: string, help: string): Flag<readonly string[]> {
  return { name, placeholder, help: `${help} May be repeated.`, read: (given) => given };
}

/** A flag with one of a few values. */
export function choice<const Value extends string | number>(
  name: string,
  choices: readonly Value[],
  help: string,
): Flag<Value | undefined> {
  return refine(text(name, choices.join('|'), help), (given) => {
    const chosen = choices.find((value) => String(value) === given);
    if (given === undefined || chosen !== undefined) return chosen;
    throw new UsageError(`--${name} takes one of ${choices.join(', ')}.`);
  });
}

/** A repeated flag of the form `KEY=VALUE`. A key that is a URL or a path may hold `=`, so the last one counts. */
export function pairs(name: string, placeholder: string, help: string): Flag<[string, string][]> {
  return refine(list(name, placeholder, help), (given) =>
    given.map((pair) => splitAt(pair, pair.lastIndexOf('='), `--${name} takes ${placeholder}.`)),
  );
}

/** A flag that must be given. */
export function required<Value>(flag: Flag<Value | undefined>): Flag<Value> {
  return refine({ ...flag, help: `${flag.help} Required.` }, (value) => {
    if (value === undefined) throw new UsageError(`Give --${flag.name} ${flag.placeholder}.`);
    return value;
  });
}

/** A flag whose value is read further. */
export function refine<From, To>(flag: Flag<From>, convert: (value: From) => To): Flag<To> {
  return { ...flag, read: (given) => convert(flag.read(given)) };
}

/** The parts before and after a separator. The complaint does not quote the text, which may be a secret. */
export function splitAt(pair: string, index: number, complaint: string): [string, string] {
  if (index < 1) throw new UsageError(complaint);
  return [pair.slice(0, index), pair.slice(index + 1)];
}

/** The JSON object in a flag's value. */
export function parseJsonObject(json: string, complaint: string): object {
  try {
    const value: unknown = JSON.parse(json);
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  } catch {
    // The cause quotes the text.
  }
  throw new UsageError(complaint);
}

import { describeError } from './log.js';

/** A mistake on the command line. */
export class UsageError extends Error {}

/** Runs a program until SIGINT or SIGTERM aborts its signal. It exits with 2 for bad flags, and 1 for a failure. */
export async function runProgram(usage: string, main: (signal: AbortSignal) => Promise<void>): Promise<void> {
  if (process.argv.includes('--help')) return console.log(usage);
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort());
  try {
    await main(stop.signal);
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    const isUsage = error instanceof UsageError || code.startsWith('ERR_PARSE_ARGS');
    console.error(isUsage ? `${describeError(error)}\n\n${usage}` : describeError(error));
    process.exitCode = isUsage ? 2 : 1;
  } finally {
    stop.abort();
  }
}

/** The value of a flag that has no default. */
export function required(flag: string, value: string | undefined): string {
  if (!value) throw new UsageError(`--${flag} is required.`);
  return value;
}

/** The value of a flag that takes one of some words, if it is given. */
export function choice<Word extends string>(
  flag: string,
  value: string | undefined,
  words: readonly Word[],
): Word | undefined {
  const word = words.find((word) => word === value);
  if (word !== value) throw new UsageError(`--${flag} must be one of ${words.join(', ')}.`);
  return word;
}

/** The value of a flag that takes a whole number, if it is given. */
export function wholeNumber(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(value)) throw new UsageError(`--${flag} must be a whole number.`);
  return Number(value);
}

/** The exit codes. Where several apply, the highest is given. */
export const EXIT = {
  ok: 0,
  /** The answer is no: a request is refused, or an object has an error. */
  no: 1,
  usage: 2,
  /** Some input could not be read, so the result lacks it. */
  unreadable: 3,
  /** The result could not be written, or the program has a fault. */
  failure: 4,
} as const;

/** A command line that cannot be followed. */
export class UsageError extends Error {}

/** Ends a command whose input holds no object. */
export class EmptyInputError extends Error {}

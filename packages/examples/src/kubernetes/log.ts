import { printable } from '@pureplane/core';

/** Takes one message, which may have several lines. */
export type Log = (message: string) => void;

/** Why something failed, safe for a terminal: the server's messages quote what users wrote. */
export function describeError(error: unknown): string {
  return printable(error instanceof Error ? error.message : String(error));
}

import type { Flag } from './flags.js';
import type { Files } from './io/files.js';
import type { Host } from './io/host.js';
import type { Report } from './io/report.js';
import type { Terminal } from './io/terminal.js';
import type { Limits } from './limits.js';

/** One run of a command. */
export interface Invocation {
  /** The arguments that are not flags. */
  readonly operands: readonly string[];
  flag<Value>(flag: Flag<Value>): Value;
  readonly json: boolean;
  readonly quiet: boolean;
  readonly limits: Limits;
  readonly now: Date;
  readonly env: Host['env'];
  readonly files: Files;
  readonly terminal: Terminal;
  readonly report: Report;
}

/** A command, with all that `--help` says about it. */
export interface Command {
  readonly name: string;
  /** What follows the name. */
  readonly usage: string;
  readonly summary: string;
  readonly description: string;
  readonly example: string;
  readonly flags: Readonly<Record<string, Flag>>;
  run(invocation: Invocation): Promise<void>;
}

/** By name, how to load each command. */
export type CommandLoaders = Readonly<Record<string, () => Promise<Command>>>;

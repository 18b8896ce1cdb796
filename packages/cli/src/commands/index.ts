import type { Command, CommandLoaders } from '../command.js';
import { ACCESS_COMMANDS } from './access/index.js';
import { APIRULE_COMMANDS } from './apirule/index.js';
import { AUTHZ_COMMANDS } from './authz/index.js';
import { CREDENTIALS_COMMANDS } from './credentials/index.js';

const LOADERS: CommandLoaders = {
  ...APIRULE_COMMANDS,
  ...ACCESS_COMMANDS,
  ...CREDENTIALS_COMMANDS,
  ...AUTHZ_COMMANDS,
};

/** The name of every command, in the order of `--help`. */
export const COMMAND_NAMES: readonly string[] = Object.keys(LOADERS);

/** Loads one command and the libraries that it needs, and no others. */
export function loadCommand(name: string | undefined): Promise<Command> | undefined {
  return name !== undefined && Object.hasOwn(LOADERS, name) ? LOADERS[name]?.() : undefined;
}

/** Loads every command, for `--help`. */
export function loadCommands(): Promise<Command[]> {
  return Promise.all(Object.values(LOADERS).map((load) => load()));
}

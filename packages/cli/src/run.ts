import { parseArgs } from 'node:util';
import { printable } from '@pureplane/core';
import type { Command } from './command.js';
import { COMMAND_NAMES, loadCommand, loadCommands } from './commands/index.js';
import { EmptyInputError, EXIT, UsageError } from './exit-codes.js';
import type { Flag } from './flags.js';
import { GLOBAL_FLAGS } from './global-flags.js';
import { formatCommandHelp, formatHelp } from './help.js';
import { Files } from './io/files.js';
import type { Host } from './io/host.js';
import { Report } from './io/report.js';
import { Terminal } from './io/terminal.js';

/** Runs a command line, and gives its exit code. */
export async function run(args: readonly string[], host: Host): Promise<number> {
  const terminal = new Terminal(host);
  // npm scripts pass on the `--` that they need.
  const [name = 'help', ...rest] = args[0] === '--' ? args.slice(1) : args;
  const command = await loadCommand(name);
  let code: number = EXIT.ok;
  try {
    if (command) code = await runCommand(command, rest, host, terminal);
    else terminal.print(await helpFor(name, rest[0]));
  } catch (error) {
    code = complain(error, command, terminal);
  }
  terminal.clearProgress();
  await terminal.flush();
  // A reader that leaves early, as `head` does, has all that it wanted.
  if (terminal.outputFault === undefined || terminal.outputFault === 'EPIPE') return code;
  terminal.note(`pureplane: The result could not be written (${terminal.outputFault}).`, 'red');
  return EXIT.failure;
}

async function helpFor(name: string, topic: string | undefined): Promise<string> {
  if (!['help', '--help', '-h'].includes(name))
    throw new UsageError(`Start with a command: ${COMMAND_NAMES.join(', ')}.`);
  const command = await loadCommand(topic);
  return command ? formatCommandHelp(command) : formatHelp(await loadCommands());
}

async function runCommand(command: Command, args: string[], host: Host, terminal: Terminal): Promise<number> {
  const flags = [...Object.values(command.flags), ...Object.values(GLOBAL_FLAGS)];
  const { values, positionals: operands } = parse(args, flags);
  const flag = <Value>({ name, read }: Flag<Value>): Value => read([values[name] ?? []].flat().map(String));
  if (flag(GLOBAL_FLAGS.help)) {
    terminal.print(formatCommandHelp(command));
    return EXIT.ok;
  }
  // A wrong flag is told before any input is waited for.
  for (const each of flags) flag(each);
  const [json, quiet, given] = [flag(GLOBAL_FLAGS.json), flag(GLOBAL_FLAGS.quiet), flag(GLOBAL_FLAGS.limits)];
  const limits = given.length > 0 ? (await import('./limits.js')).readLimits(given) : {};
  const [strict, ignored] = [flag(GLOBAL_FLAGS.strict), flag(GLOBAL_FLAGS.ignore)];
  const report = new Report(terminal, { json, quiet, strict, ignored, flags });
  const files = new Files(host, report, flag(GLOBAL_FLAGS.exclude));
  try {
    await command.run({
      operands,
      flag,
      json,
      quiet,
      limits,
      now: host.now(),
      env: host.env,
      files,
      terminal,
      report,
    });
  } catch (error) {
    if (!(error instanceof EmptyInputError)) throw error;
    const hint =
      'Check the paths and the pipe. In a folder, only .yaml, .yml, .json and .jsonl files are read.';
    // If something could not be read, that has been told, and is the cause.
    if (report.exitCode !== EXIT.unreadable)
      report.add({
        code: 'input-empty',
        severity: 'error',
        path: [],
        message: 'The input holds no object.',
        hint,
      });
    report.raise(EXIT.unreadable);
  }
  return report.exitCode;
}

function parse(args: string[], flags: readonly Flag[]): ReturnType<typeof parseArgs> {
  const options = flags.map(({ name, short, placeholder }) => [
    name,
    { type: placeholder ? 'string' : 'boolean', multiple: true, ...(short && { short }) },
  ]);
  try {
    return parseArgs({ args, options: Object.fromEntries(options), allowPositionals: true });
  } catch (error) {
    // What Node says after the first sentence is about its own conventions.
    throw new UsageError(error instanceof Error ? error.message.replace(/\.\s.*/s, '.') : 'Bad arguments.');
  }
}

function complain(error: unknown, command: Command | undefined, terminal: Terminal): number {
  if (error instanceof UsageError) {
    terminal.note(`pureplane: ${printable(error.message)}`, 'red');
    terminal.note(`See pureplane ${command ? `${command.name} ` : ''}--help.`);
    return EXIT.usage;
  }
  terminal.note(`pureplane: ${error instanceof Error ? error.stack : error}`, 'red');
  return EXIT.failure;
}

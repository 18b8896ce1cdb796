import { parseArgs } from 'node:util';
import { printable } from '@pureplane/core';
import type { Command } from './command.js';
import { COMMANDS } from './commands/index.js';
import { runDemo } from './demo/demo.js';
import { EXIT, UsageError } from './exit-codes.js';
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
  // pnpm passes on the `--` that npm needs.
  const [name, ...rest] = args[0] === '--' ? args.slice(1) : args;
  const command = COMMANDS.find((known) => known.name === name);
  let code: number = EXIT.ok;
  try {
    if (command) code = await runCommand(command, rest, host, terminal);
    else if (name === undefined) await runDemo(terminal, host.now());
    else terminal.print(helpFor(name, rest[0]));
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

function helpFor(name: string, topic: string | undefined): string {
  if (!['help', '--help', '-h'].includes(name)) {
    throw new UsageError(`Start with a command: ${COMMANDS.map((known) => known.name).join(', ')}.`);
  }
  const command = COMMANDS.find((known) => known.name === topic);
  return command ? formatCommandHelp(command) : formatHelp(COMMANDS);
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
  const [json, quiet, limits] = [
    flag(GLOBAL_FLAGS.json),
    flag(GLOBAL_FLAGS.quiet),
    flag(GLOBAL_FLAGS.limits),
  ];
  const report = new Report(terminal, { json, quiet, strict: flag(GLOBAL_FLAGS.strict), flags });
  const files = new Files(host, report);
  await command.run({ operands, flag, json, quiet, limits, now: host.now(), files, terminal, report });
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

import type { Command } from './command.js';
import type { Flag } from './flags.js';
import { GLOBAL_FLAGS } from './global-flags.js';
import { indent, table, WIDTH, wrap } from './layout.js';

const LABEL_WIDTH = 32;

function formatFlag({ name, short, placeholder, help }: Flag): string[] {
  const label = `${short ? `-${short}, ` : ''}--${name} ${placeholder ?? ''}`.trimEnd();
  const lines = wrap(help, WIDTH - LABEL_WIDTH - 2).map((line) => ' '.repeat(LABEL_WIDTH) + line);
  if (label.length + 2 > LABEL_WIDTH) return [label, ...lines];
  return lines.map((line, index) => (index === 0 ? label + line.slice(label.length) : line));
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', `${title}:`, ...indent(lines)] : [];
}

const COMMON = [
  ...section('Flags of every command', Object.values(GLOBAL_FLAGS).flatMap(formatFlag)),
  '',
  'A PATH is a file, a folder, or - for standard input, which is also read when there is no PATH.',
  'Results go to standard output, and diagnostics to standard error.',
  ...section('Exit codes', [
    '0  Done, and the answer is yes',
    '1  The answer is no: a request is refused, or an object has an error',
    '2  The command line is wrong',
    '3  Some input could not be read, so the result lacks it',
    '4  The result could not be written, or the program has a fault',
  ]),
];

/** The text of `pureplane --help`. */
export function formatHelp(commands: readonly Command[]): string {
  return [
    'Usage: pureplane COMMAND [FLAG...] [PATH...]',
    '',
    'Answers questions about Kyma’s APIRules, Korifi’s credentials and kcp’s authorization from files,',
    'without a cluster. Each command has its own --help.',
    ...section('Commands', table(commands.map(({ name, summary }) => [name, summary]))),
    ...COMMON,
  ].join('\n');
}

/** The text of `pureplane COMMAND --help`. */
export function formatCommandHelp({ name, usage, description, example, flags }: Command): string {
  return [
    `Usage: pureplane ${name} ${usage}`,
    '',
    ...wrap(description),
    ...section('Example', [`pureplane ${name} ${example}`]),
    ...section('Flags', Object.values(flags).flatMap(formatFlag)),
    ...COMMON,
  ].join('\n');
}

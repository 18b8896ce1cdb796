import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printable } from '@pureplane/core';
import type { Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { choice } from '../../flags.js';
import type { Style, Terminal } from '../../io/terminal.js';
import { table } from '../../layout.js';
import { type Finding, formatField, formatLine, type Origin, type Review, TOPICS } from './findings.js';

/** `--format`. */
export const FORMAT = choice(
  'format',
  ['text', 'json', 'markdown', 'sarif'],
  'How to write the report. By default text.',
);

const STYLES: Readonly<Record<string, Style>> = { error: 'red', warning: 'yellow' };

/** The format that the flags ask for. */
export function formatOf({ flag, json }: Invocation): 'text' | 'json' | 'markdown' | 'sarif' {
  const format = flag(FORMAT) ?? (json ? 'json' : 'text');
  if (json && format !== 'json') throw new UsageError('Give either --json or --format.');
  return format;
}

/** Writes a report. `data` is its JSON form. */
export function printReview(invocation: Invocation, review: Review, data: object): void {
  const { terminal } = invocation;
  const format = formatOf(invocation);
  if (format === 'text') printText(review, terminal);
  else if (format === 'markdown') terminal.print(toMarkdown(review));
  else terminal.printJson(format === 'json' ? data : toSarif(review));
}

const headingOf = (origin: Origin): string =>
  [formatLine(origin), formatField(origin)].filter(Boolean).join(': ');
const labelOf = ({ topic, isAccepted }: Finding): string => (isAccepted ? 'accepted' : TOPICS[topic].label);

/** The findings under the places that cause them, so that one edit stands once. */
function byOrigin(findings: readonly Finding[]): Finding[][] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const key = finding.origins.map(headingOf).join('\n');
    const group = groups.get(key) ?? [];
    group.push(finding);
    groups.set(key, group);
  }
  return [...groups.values()];
}

function printText({ table: rows = [], findings, notes, summary, passes }: Review, terminal: Terminal): void {
  const lines = table(rows.map((row) => row.map(printable)));
  for (const [index, line] of lines.entries()) terminal.print(line, index === 0 ? 'bold' : undefined);
  if (lines.length > 0) terminal.print('');
  for (const group of byOrigin(findings)) {
    for (const origin of group[0]?.origins ?? []) terminal.print(printable(headingOf(origin)), 'bold');
    for (const finding of group) {
      const { topic, message, fingerprint, isAccepted } = finding;
      const [first, ...more] = message.split('\n');
      const text = [
        `  ${labelOf(finding).padEnd(9)} ${first}${fingerprint ? ` [${fingerprint}]` : ''}`,
        ...more.map((line) => `${' '.repeat(10)}${line}`),
      ];
      terminal.print(text.join('\n'), isAccepted ? 'dim' : STYLES[TOPICS[topic].level]);
    }
  }
  for (const note of notes) terminal.print(printable(note), 'dim');
  terminal.print(summary, passes ? 'green' : 'red');
}

/** A text that Markdown shows as it is: no markup, link, mention or HTML comes of it, in a table either. */
function literal(text: string): string {
  const marked = printable(text)
    .replace(/[\\`*_{}[\]()#!|~$]/g, '\\$&')
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  // GitHub links these after it has read the escapes, so they are broken up by an element.
  return marked.replace(/@(?=\w)|:(?=\/\/|\w+:)|\bwww(?=\.)|\\#(?=\d)/g, '$&<span></span>');
}

function toMarkdown({ title, table: rows = [], findings, notes, summary }: Review): string {
  const tableOf = ([headings = [], ...body]: readonly (readonly string[])[]): string[] =>
    body.length === 0
      ? []
      : [
          [headings, headings.map(() => '---'), ...body]
            .map((cells) => `| ${cells.join(' | ')} |`)
            .join('\n'),
        ];
  const hasFingerprints = findings.some(({ fingerprint }) => fingerprint);
  const listed = byOrigin(findings)
    .flat()
    .map((finding) => [
      labelOf(finding),
      finding.message
        .split('\n')
        .map((line) => literal(line.trim()))
        .join('<br>'),
      finding.origins.map((origin) => literal(headingOf(origin))).join('<br>'),
      ...(hasFingerprints ? [finding.fingerprint ? `\`${finding.fingerprint}\`` : ''] : []),
    ]);
  return [
    `## ${title}`,
    `**${summary}**`,
    ...tableOf(rows.map((row) => row.map(literal))),
    ...tableOf([['Finding', 'What', 'Where', ...(hasFingerprints ? ['Fingerprint'] : [])], ...listed]),
    ...notes.map(literal),
  ].join('\n\n');
}

function toLocation(origin: Origin): object {
  const { file, position } = origin;
  const field = formatField(origin);
  const isFile = file !== undefined && file !== '<stdin>';
  const uri =
    isFile &&
    (isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join('/'));
  return {
    ...(uri && {
      physicalLocation: {
        artifactLocation: { uri },
        ...(position && { region: { startLine: position.line, startColumn: position.column } }),
      },
    }),
    ...(field && { logicalLocations: [{ fullyQualifiedName: field }] }),
  };
}

function toSarif({ findings, tabled = [], notes }: Review): object {
  const all = [...findings, ...tabled];
  // In SARIF's messages, brackets make links and braces make placeholders.
  const message = (text: string) => ({ text: text.replace(/[[\]]/g, '\\$&').replace(/\{\d+\}/g, '{$&}') });
  const rules = [...new Set(all.map(({ topic }) => topic))].map((id) => ({
    id,
    shortDescription: { text: TOPICS[id].about },
    defaultConfiguration: { level: TOPICS[id].level },
  }));
  const results = all.map(({ topic, message: text, origins, fingerprint, isAccepted }) => ({
    ruleId: topic,
    level: TOPICS[topic].level,
    message: message(text),
    locations: origins.map(toLocation),
    ...(fingerprint && { partialFingerprints: { 'pureplane/v1': fingerprint } }),
    ...(isAccepted && { suppressions: [{ kind: 'external' }] }),
  }));
  const invocations = [
    {
      executionSuccessful: true,
      toolExecutionNotifications: notes.map((note) => ({ level: 'note', message: message(note) })),
    },
  ];
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'pureplane', rules } }, invocations, results }],
  };
}

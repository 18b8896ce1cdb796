import {
  type AuditBatch,
  type AuditRecord,
  createAuditLogReader,
  formatTrace,
} from '@pureplane/authz-audit-chain';
import { printable } from '@pureplane/core';
import type { Command, Invocation } from '../../command.js';
import { text, toggle } from '../../flags.js';
import { nameOf } from '../../io/files.js';
import { isRefused } from './refusals.js';

const EXTENSIONS = ['.log', '.json', '.jsonl', '.ndjson'];
const MAX_WARNINGS = 20;

const flags = {
  refused: toggle('refused', 'Show only refused requests, and reviews that were answered with no.'),
  user: text('user', 'USER', 'Show only what this user asked, or what was asked about them.'),
};

/** `pureplane explain`. */
export const explain: Command = {
  name: 'explain',
  usage: '[FLAG...] [PATH...]',
  summary: 'Draw the chain of authorizers behind each event of an audit log',
  description:
    'Reads audit logs of any size from kcp or Kubernetes, and shows each request as soon as it has ended. ' +
    'With --json it writes one record a line. A refusal in the log does not change the exit code.',
  example: '--refused audit.log',
  flags,
  async run(invocation) {
    const { files, operands, report, terminal } = invocation;
    let isEmpty = true;
    for await (const path of files.list(files.orStdin(operands), EXTENSIONS)) {
      if (terminal.outputFault !== undefined) return;
      isEmpty = !(await explainLog(invocation, path)) && isEmpty;
    }
    if (isEmpty && report.exitCode === 0) {
      const hint = `Check the paths. In a folder, only ${EXTENSIONS.join(', ')} files are read.`;
      report.add({
        code: 'event-missing',
        severity: 'warning',
        path: [],
        message: 'The input has no event.',
        hint,
      });
    }
  },
};

/** Gives whether the log had any event. */
async function explainLog(invocation: Invocation, path: string): Promise<boolean> {
  const { files, json, limits, report, terminal } = invocation;
  const [file, reader] = [nameOf(path), createAuditLogReader({ limits })];
  let [requests, warnings] = [0, 0];
  const show = ({ records, diagnostics }: AuditBatch): void => {
    for (const diagnostic of diagnostics) if (++warnings <= MAX_WARNINGS) report.add(diagnostic, { file });
    requests += records.length;
    const shown = records
      .filter((record) => isWanted(invocation, record))
      .map((record) => (json ? JSON.stringify({ file, ...record }) : formatRecord(file, record)));
    if (shown.length > 0) terminal.print(shown.join('\n'));
  };
  await files.stream(path, async (chunk) => {
    show(reader.read(chunk));
    terminal.progress(`${requests} requests read from ${file}`);
    await terminal.flush();
    return terminal.outputFault === undefined;
  });
  // The reader has left, so a line that is cut off here is no fault of the log.
  if (terminal.outputFault !== undefined) return true;
  show(reader.end());
  if (warnings > MAX_WARNINGS) {
    const message = `${warnings - MAX_WARNINGS} more warnings are not shown.`;
    report.add({ code: 'warnings-omitted', severity: 'warning', path: [], message }, { file });
  }
  if (requests === 0 && warnings > 0) {
    report.unreadable(
      file,
      'log-invalid',
      'Nothing in it is an audit event.',
      'Give an audit log in JSON, not compressed.',
    );
  }
  return requests > 0;
}

function isWanted({ flag }: Invocation, record: AuditRecord): boolean {
  const { attributes, impersonator, trace } = record;
  const user = flag(flags.user);
  const users = [attributes.user.name, impersonator, ...trace.map((asked) => asked.attributes?.user.name)];
  return (user === undefined || users.includes(user)) && (isRefused(record) || !flag(flags.refused));
}

function formatRecord(file: string, record: AuditRecord): string {
  const { line, time, responseCode, impersonator, attributes, trace } = record;
  const heading = [
    `${file}:${line}`,
    time,
    responseCode && `HTTP ${responseCode}`,
    impersonator && `impersonated by ${JSON.stringify(impersonator)}`,
  ];
  const { user, verb, resource, path } = attributes;
  const undecided = `No decision is recorded on ${JSON.stringify(user.name)}: ${verb} ${resource || path}`;
  return `${printable(heading.filter(Boolean).join('  '))}\n${formatTrace(trace) || printable(undecided)}\n`;
}

import {
  type ExplainedRecord,
  explainAuditLog,
  formatAuditRecord,
  formatAuditSummary,
} from '@pureplane/authz-audit-chain/audit';
import { printable } from '@pureplane/core';
import type { Command } from '../../command.js';
import { list, text, toggle } from '../../flags.js';
import { Logs } from './logs.js';
import { policyFlags, readAuthorizer } from './policy.js';

const flags = {
  refused: toggle('refused', 'Show only refused requests, and reviews that were answered with no.'),
  user: text('user', 'USER', 'Show only what this user asked, or what was asked about them.'),
  summary: toggle('summary', 'Show only the counts, and the refusals by user and cause.'),
  policy: list(
    'policy',
    'PATH',
    'Roles and bindings from which to add near misses and a fix to each refusal.',
  ),
  ...policyFlags,
};

/** `pureplane explain`. */
export const explain: Command = {
  name: 'explain',
  usage: '[FLAG...] [PATH...]',
  summary: 'Say who allowed or refused each request of an audit log',
  description:
    'Reads audit logs of any size from Kubernetes or kcp, also rotated and gzipped ones and the exports of EKS, ' +
    'AKS and GKE. It shows each request as soon as it has ended, and with --json it writes one record a line. ' +
    'A refusal in the log does not change the exit code.',
  example: '--refused --policy rbac/ audit.log',
  flags,
  async run(invocation) {
    const { flag, json, report, terminal } = invocation;
    const [paths, refused, logs] = [
      flag(flags.policy),
      flag(flags.refused),
      new Logs(invocation, [flag(flags.user) ?? []].flat()),
    ];
    const policy = paths.length > 0 ? await readAuthorizer(invocation, paths) : undefined;
    if (paths.length > 0 && !policy) return;
    const show = (record: ExplainedRecord): void =>
      terminal.print(
        json
          ? JSON.stringify({ file: logs.file, ...record })
          : `${headingOf(logs.file, record)}\n${formatAuditRecord(record)}\n`,
      );
    const options = {
      user: flag(flags.user),
      refused,
      ...(!flag(flags.summary) && { policy, onRecord: show }),
    };
    const summary = report.take(await explainAuditLog(logs, options));
    if (!summary) return;
    if (flag(flags.summary))
      return json ? terminal.printJson(summary) : terminal.print(formatAuditSummary(summary));
    if (refused && summary.unknown > 0) {
      const message = `Requests whose answer is not in the log, and which may have been refused: ${summary.unknown}.`;
      report.add({
        code: 'log-inconclusive',
        severity: 'info',
        path: [],
        message,
        hint: 'Run without --refused to see them.',
      });
    }
  },
};

function headingOf(
  file: string,
  { line, time, responseCode, impersonator, sourceIPs, userAgent }: ExplainedRecord,
): string {
  const parts = [
    `${file}:${line}`,
    time,
    responseCode && `HTTP ${responseCode}`,
    impersonator && `impersonated by ${JSON.stringify(impersonator)}`,
    sourceIPs?.length && `from ${sourceIPs.join(', ')}`,
    userAgent?.slice(0, 80),
  ];
  return printable(parts.filter(Boolean).join('  '));
}

import { formatFlip, replayAuditLog } from '@pureplane/authz-audit-chain/audit';
import { formatPermission } from '@pureplane/authz-audit-chain/rbac';
import type { Command } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { list, toggle } from '../../flags.js';
import { Logs, logFlags } from './logs.js';
import { policyFlags, readAuthorizer } from './policy.js';

const flags = {
  policy: list('policy', 'PATH', 'The roles and bindings to try. Required.'),
  baseline: list(
    'baseline',
    'PATH',
    'Today’s roles and bindings, to compare with in place of the logged decisions.',
  ),
  unused: toggle('unused', 'Also list the grants of the log’s users that none of their requests needed.'),
  ...logFlags,
  ...policyFlags,
};

/** `pureplane replay`. */
export const replay: Command = {
  name: 'replay',
  usage: '--policy PATH [FLAG...] [PATH...]',
  summary: 'List the requests of an audit log that a changed policy would answer differently',
  description:
    'Asks the policy every question in the audit logs under each PATH, including what the server checks besides ' +
    'each request. It exits with 1 if an answer goes from allowed to refused, or back.',
  example: '--policy rbac/ audit.log',
  flags,
  async run(invocation) {
    const { flag, json, limits, report, terminal } = invocation;
    const [proposed, current, logs] = [
      flag(flags.policy),
      flag(flags.baseline),
      new Logs(invocation, flag(flags.users)),
    ];
    if (proposed.length === 0) throw new UsageError('Give --policy PATH.');
    const authorizer = await readAuthorizer(invocation, proposed);
    const baseline = current.length > 0 ? await readAuthorizer(invocation, current) : undefined;
    if (!authorizer || (current.length > 0 && !baseline)) return;
    const options = {
      baseline,
      users: flag(flags.users),
      ignoreOwners: flag(flags.ignoreOwners),
      unused: flag(flags.unused),
      limits,
    };
    const result = report.take(await replayAuditLog(logs, authorizer, options));
    if (!result || logs.refuseIfEmpty()) return;
    const { replayed, flips, unused = [] } = result;
    if (flips.length > 0) report.raise(EXIT.no);
    if (json) return terminal.printJson(result);
    const lines = [
      ...flips.map(formatFlip),
      ...unused.map((permission) => `unused: ${formatPermission(permission)}`),
    ];
    terminal.print(
      [...lines, `Questions replayed: ${replayed}. Answered differently: ${flips.length}.`].join('\n'),
    );
  },
};

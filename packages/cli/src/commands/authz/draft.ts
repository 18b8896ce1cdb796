import { draftRoles } from '@pureplane/authz-audit-chain/audit';
import type { Command } from '../../command.js';
import { list, text, toggle } from '../../flags.js';
import { printManifests } from '../../io/manifests.js';
import { Logs, logFlags } from './logs.js';
import { policyFlags, readAuthorizer } from './policy.js';

const flags = {
  ...logFlags,
  includeRefused: toggle(
    'include-refused',
    'Also allow what authorization refused, which grants whatever was tried.',
  ),
  widenNames: toggle('widen-names', 'Allow each request for every name, and not only for the logged ones.'),
  namePrefix: text(
    'name-prefix',
    'TEXT',
    'What the name of each role and binding starts with. By default drafted.',
  ),
  policy: list('policy', 'PATH', 'Draft only what these roles and bindings do not allow already.'),
  ...policyFlags,
};

/** `pureplane draft`. */
export const draft: Command = {
  name: 'draft',
  usage: '[FLAG...] [PATH...]',
  summary: 'Write the smallest roles that allow what an audit log shows',
  description:
    'Writes a role and a binding for each user and namespace in the audit logs under each PATH. They include what ' +
    'the server checks besides each request, such as impersonate and bind. A warning says where the log cannot tell.',
  example: '--user system:serviceaccount:shop:operator audit.log',
  flags,
  async run(invocation) {
    const { flag, limits, report } = invocation;
    const [paths, logs] = [flag(flags.policy), new Logs(invocation, flag(flags.users))];
    const policy = paths.length > 0 ? await readAuthorizer(invocation, paths) : undefined;
    if (paths.length > 0 && !policy) return;
    const drafted = await draftRoles(logs, {
      users: flag(flags.users),
      ignoreOwners: flag(flags.ignoreOwners),
      includeRefused: flag(flags.includeRefused),
      widenNames: flag(flags.widenNames),
      namePrefix: flag(flags.namePrefix),
      policy,
      limits,
    });
    const objects = report.take(drafted);
    if (objects && !logs.refuseIfEmpty()) printManifests(invocation, objects);
  },
};

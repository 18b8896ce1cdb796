import {
  findEscalationPaths,
  formatEscalationPath,
  formatPermission,
  whoCan,
} from '@pureplane/authz-audit-chain/rbac';
import type { Command, Invocation } from '../../command.js';
import { toggle } from '../../flags.js';
import { placeFlags, policyFlags, readAction, readAuthorizer, readCluster } from './policy.js';

const flags = {
  ...placeFlags,
  anywhere: toggle('anywhere', 'Also list who may do it in some namespace only.'),
  anyName: toggle('any-name', 'Also list who may do it for some names only.'),
  escalate: toggle(
    'escalate',
    'List who is cluster-admin or can become it, and how. Give no verb and no resource.',
  ),
  ...policyFlags,
};

/** `pureplane who-can`. */
export const whoCanCommand: Command = {
  name: 'who-can',
  usage: 'VERB RESOURCE[.GROUP][/NAME]|VERB /URL|--escalate [FLAG...] [PATH...]',
  summary: 'List who may do something, or who can become cluster-admin',
  description:
    'Lists each user, group and service account that the roles and bindings under each PATH allow an action, ' +
    'with the binding that does. Without a namespace or a name, the action is in all namespaces and for all names. ' +
    'With --escalate it shows a shortest chain of steps to cluster-admin for each subject, and leaves out ' +
    'Kubernetes’ own controllers unless you pass --json.',
  example: 'get secrets --anywhere --any-name rbac/',
  flags,
  run: (invocation) => (invocation.flag(flags.escalate) ? listPaths(invocation) : listSubjects(invocation)),
};

async function listSubjects(invocation: Invocation): Promise<void> {
  const { flag, json, limits, operands, report, terminal } = invocation;
  const [verb, target, ...paths] = operands;
  const action = readAction(invocation, verb, target);
  const options = {
    cluster: readCluster(invocation),
    anywhere: flag(flags.anywhere),
    anyName: flag(flags.anyName),
    resolve: true,
    limits,
  };
  const authorizer = await readAuthorizer(invocation, paths);
  const permissions = authorizer && report.take(whoCan(authorizer, action, options));
  if (!permissions) return;
  if (json) terminal.printJson({ permissions });
  else terminal.print(permissions.map(formatPermission).join('\n') || 'No binding allows this.');
}

async function listPaths(invocation: Invocation): Promise<void> {
  const { json, limits, operands, report, terminal } = invocation;
  const cluster = readCluster(invocation);
  const authorizer = await readAuthorizer(invocation, operands);
  const paths = authorizer && report.take(findEscalationPaths(authorizer, { cluster, limits }));
  if (!paths) return;
  if (json) return terminal.printJson({ paths });
  const own = paths.filter(({ isDefault }) => !isDefault);
  const closing =
    own.length > 0
      ? 'Admission may still stop a step.'
      : 'No path to cluster-admin was found, apart from those that every cluster has.';
  terminal.print([...own.map(formatEscalationPath), closing].join('\n'));
}

import {
  checkApply,
  type Explanation,
  explainDecision,
  formatExplanation,
  formatPermission,
  formatRule,
  impersonatedUser,
  type UserInfo,
  whatCan,
} from '@pureplane/authz-audit-chain/rbac';
import { formatRef, printable } from '@pureplane/core';
import type { Command, Invocation } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { list, refine, required, splitAt, text, toggle } from '../../flags.js';
import { locateAmong, objectsOf, printManifests, readInput } from '../../io/manifests.js';
import { placeFlags, policyFlags, readAction, readAuthorizer, readCluster } from './policy.js';

function readExtra(given: readonly string[]): Record<string, string[]> {
  const extra = new Map<string, string[]>();
  for (const pair of given) {
    const [key, value] = splitAt(pair, pair.indexOf('='), '--as-user-extra takes KEY=VALUE.');
    extra.set(key, [...(extra.get(key) ?? []), value]);
  }
  return Object.fromEntries(extra);
}

const flags = {
  as: required(text('as', 'USER', 'Who asks, such as ada or system:serviceaccount:shop:web.')),
  asGroup: list('as-group', 'GROUP', 'A group of that user.'),
  asUserExtra: refine(
    list('as-user-extra', 'KEY=VALUE', 'An extra of that user, such as a scope.'),
    readExtra,
  ),
  ...placeFlags,
  list: toggle('list', 'List all that the user may do. Give no verb and no resource.'),
  policy: list('policy', 'PATH', 'Roles and bindings to read, like a PATH at the end.'),
  printFix: toggle('print-fix', 'Write only the smallest roles and bindings that a refused request lacks.'),
  ...policyFlags,
};

/** `pureplane can-i`. */
export const canI: Command = {
  name: 'can-i',
  usage: 'VERB RESOURCE[.GROUP][/NAME]|VERB /URL|apply MANIFESTS|--list --as USER [FLAG...] [PATH...]',
  summary: 'Ask RBAC or kcp’s chain whether a user may do something, and why not',
  description:
    'Answers yes or no from the roles and bindings under each PATH, with the steps that decided and the bindings ' +
    'that almost allow. Write a resource as for kubectl, such as deploy or deployments.apps/web. The user gets the ' +
    'groups that kubectl --as gives. "can-i apply MANIFESTS" lists all that the user lacks to apply a file or a ' +
    'folder, including what its roles and bindings grant.',
  example: 'get pods --subresource log -n shop --as ada rbac/',
  flags,
  async run(invocation) {
    const { flag, operands } = invocation;
    const user = impersonatedUser({
      name: flag(flags.as),
      groups: flag(flags.asGroup),
      extra: flag(flags.asUserExtra),
    });
    const answer = flag(flags.list) ? listRules : operands[0] === 'apply' ? checkManifests : explainAction;
    if (answer !== explainAction && flag(flags.printFix))
      throw new UsageError('--print-fix needs a verb and a resource.');
    const paths = [...operands.slice(flag(flags.list) ? 0 : 2), ...flag(flags.policy)];
    await answer(invocation, { user, cluster: readCluster(invocation), paths });
  },
};

interface Question {
  readonly user: UserInfo;
  readonly cluster: string | undefined;
  /** Where the policy is. */
  readonly paths: readonly string[];
}

async function explainAction(invocation: Invocation, { user, cluster, paths }: Question): Promise<void> {
  const { flag, json, operands, report, terminal } = invocation;
  const action = readAction(invocation, operands[0], operands[1]);
  const authorizer = await readAuthorizer(invocation, paths);
  const explanation =
    authorizer && report.take(explainDecision(authorizer, { user, ...action }, { cluster, resolve: true }));
  if (!explanation) return;
  const allowed = explanation.decision === 'Allowed';
  if (!allowed) report.raise(EXIT.no);
  if (flag(flags.printFix)) printFix(invocation, explanation);
  else if (json) terminal.printJson({ allowed, ...explanation });
  else terminal.print(`${allowed ? 'yes' : 'no'}\n${formatExplanation(explanation)}`);
}

function printFix(invocation: Invocation, { fix }: Explanation): void {
  if (fix && !fix.sufficient) {
    const [message, hint] = [
      'No role is enough to allow this.',
      'Run without --print-fix to see what refuses.',
    ];
    invocation.report.add({ code: 'fix-insufficient', severity: 'warning', path: [], message, hint });
  }
  printManifests(invocation, fix?.objects ?? []);
}

async function listRules(invocation: Invocation, { user, cluster, paths }: Question): Promise<void> {
  const { flag, json, limits, report, terminal } = invocation;
  const authorizer = await readAuthorizer(invocation, paths);
  const permissions =
    authorizer &&
    report.take(whatCan(authorizer, user, { cluster, namespace: flag(flags.namespace), limits }));
  if (!permissions) return;
  if (json) terminal.printJson({ permissions });
  else terminal.print(permissions.map(formatPermission).join('\n') || 'No binding gives the user anything.');
}

async function checkManifests(invocation: Invocation, { user, cluster, paths }: Question): Promise<void> {
  const { flag, json, limits, operands, report, terminal } = invocation;
  if (!operands[1]) throw new UsageError('Give the manifests to apply, such as: apply deploy/.');
  const manifests = await readInput(invocation, [operands[1]]);
  const authorizer = await readAuthorizer(invocation, paths);
  const options = { cluster, namespace: flag(flags.namespace), limits };
  const verdicts =
    authorizer &&
    report.take(
      checkApply(authorizer, { user, objects: objectsOf(manifests) }, options),
      locateAmong(manifests),
    );
  if (!verdicts) return;
  const refused = verdicts.filter(({ allowed }) => !allowed);
  if (refused.length > 0) report.raise(EXIT.no);
  if (json) return terminal.printJson({ allowed: refused.length === 0, objects: verdicts });
  const lines = refused.flatMap(({ object, missing, alternative, rejection }) => [
    `${formatRef(object)}:`,
    ...missing.map((rule) => `- lacks ${formatRule(rule)}`),
    ...(rejection && (rejection.code !== 403 || missing.length === 0)
      ? [`- ${printable(rejection.message)}`]
      : []),
    ...(alternative
      ? [`- in place of the rules that it grants, this would do: ${formatRule(alternative)}`]
      : []),
  ]);
  terminal.print([refused.length === 0 ? 'yes' : 'no', ...lines].join('\n'));
}

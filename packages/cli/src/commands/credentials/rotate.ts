import { formatCredentialsPlan, planCredentialsRotation } from '@pureplane/credentials-migrate';
import type { Command } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { text, toggle } from '../../flags.js';
import { locateAmong, objectsOf, readInput } from '../../io/manifests.js';
import { KORIFI_FLAG, outline, readCredentials, SHARED_FLAGS } from './input.js';
import { toScript } from './script.js';

const flags = {
  credentials: text('credentials', 'FILE', 'The whole new JSON document.'),
  patch: text('patch', 'FILE', 'A JSON merge patch of the present document, in which null removes a key.'),
  namespace: {
    ...text('namespace', 'NAME', 'The instance’s namespace, if its name is in several.'),
    short: 'n',
  },
  noRestart: toggle('no-restart', 'Fail if the change would restart an app.'),
  script: toggle(
    'script',
    'Write a shell script of kubectl commands that makes the change. It holds the credentials.',
  ),
  korifi: KORIFI_FLAG,
  ...SHARED_FLAGS,
};

/** `pureplane rotate`. */
export const rotate: Command = {
  name: 'rotate',
  usage: 'INSTANCE (--credentials FILE | --patch FILE) [FLAG...] [PATH...]',
  summary: 'Plan new credentials for a Korifi service instance, and say which apps need a restart',
  description:
    'Takes the instance’s name, as cf services shows it, and the same objects as plan-credentials. Shows the ' +
    'writes, the apps that restart, and the apps that keep the old credentials until you restart them. It applies ' +
    'nothing, and without --script shows no value.',
  example: 'orders-db --patch password.json cluster.json',
  flags,
  async run(invocation) {
    const { flag, json, limits, now, operands, report, terminal } = invocation;
    const [[name, ...paths], whole, patch] = [operands, flag(flags.credentials), flag(flags.patch)];
    const file = whole ?? patch;
    if (name === undefined) throw new UsageError('Give the name of the instance.');
    if (file === undefined || (whole !== undefined && patch !== undefined))
      throw new UsageError('Give either --credentials FILE or --patch FILE.');
    const document = await readCredentials(invocation, file);
    const manifests = await readInput(invocation, paths);
    // What could not be read may be a binding, whose app would then be left with the old password.
    if (document === undefined || report.exitCode === EXIT.unreadable) return;
    const planned = planCredentialsRotation(objectsOf(manifests), {
      now,
      name,
      ...(patch === undefined ? { credentialsJson: document } : { patchJson: document }),
      namespace: flag(flags.namespace),
      allowRestart: !flag(flags.noRestart),
      korifi: flag(flags.korifi),
      encoding: flag(flags.encoding),
      skipInvalidKeys: flag(flags.skipInvalidKeys),
      limits,
    });
    const plan = report.take(planned, locateAmong(manifests));
    if (!plan) return;
    if (flag(flags.script)) {
      if (!json) terminal.note(formatCredentialsPlan(plan));
      terminal.print(toScript(plan.actions));
    } else if (json) terminal.printJson({ ...plan, actions: plan.actions.map(outline) });
    else terminal.print(formatCredentialsPlan(plan));
  },
};

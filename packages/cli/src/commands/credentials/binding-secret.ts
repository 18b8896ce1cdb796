import { parseServices, projectCredentials } from '@pureplane/vcap-services-builder';
import type { Command } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { required, text, toggle } from '../../flags.js';
import { nameOf } from '../../io/files.js';
import { printManifests } from '../../io/manifests.js';
import { readCredentials, SHARED_FLAGS } from './input.js';

const flags = {
  name: required(text('name', 'NAME', 'The name of the Secret.')),
  ...SHARED_FLAGS,
  descriptor: toggle('descriptor', 'Add a .metadata entry, from which readers restore the JSON types.'),
};

function holdsServices(json: string): boolean {
  const read = parseServices(json);
  return read.ok && read.value.some(({ credentialsJson }) => credentialsJson !== '{}');
}

/** `pureplane binding-secret`. */
export const bindingSecret: Command = {
  name: 'binding-secret',
  usage: '--name NAME [FLAG...] [FILE]',
  summary: 'Flatten JSON credentials into the Secret that a ServiceBinding mounts',
  description:
    'Writes a Secret, which holds the credentials, with one entry for each top-level key of a JSON object.',
  example: '--name db credentials.json',
  flags,
  async run(invocation) {
    const { files, flag, limits, operands, report } = invocation;
    const [path, ...more] = files.orStdin(operands);
    if (path === undefined || more.length > 0) throw new UsageError('Give one file of credentials.');
    const credentials = await readCredentials(invocation, path);
    if (credentials === undefined) return;
    if (holdsServices(credentials)) {
      const message = 'This holds an app’s services, and not one set of credentials.';
      report.unreadable(nameOf(path), 'credentials-invalid', message, 'Use pureplane services --to secrets.');
      return;
    }
    const options = {
      encoding: flag(flags.encoding),
      skipInvalidKeys: flag(flags.skipInvalidKeys),
      descriptor: flag(flags.descriptor),
      limits,
    };
    const projection = report.take(projectCredentials(credentials, options), () => ({ file: nameOf(path) }));
    if (!projection) return;
    const { secretType: type, entries: stringData } = projection;
    const metadata = { name: flag(flags.name) };
    printManifests(invocation, [{ apiVersion: 'v1', kind: 'Secret', metadata, type, stringData }]);
  },
};

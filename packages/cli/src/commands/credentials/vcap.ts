import type { KubernetesObject } from '@pureplane/core';
import { type Binding, buildVcapServices, collectBindings } from '@pureplane/vcap-services-builder';
import type { Command, Invocation } from '../../command.js';
import { UsageError } from '../../exit-codes.js';
import { choice, list, refine, splitAt, text, toggle } from '../../flags.js';
import { locateAmong, objectsOf, readInput } from '../../io/manifests.js';
import { readCredentials, SHARED_FLAGS } from './input.js';

const flags = {
  app: text('app', 'GUID', 'The app whose bindings to find among Korifi’s objects.'),
  namespace: { ...text('namespace', 'NAME', 'The app’s namespace, if its guid is in several.'), short: 'n' },
  credentials: refine(
    list('credentials', 'NAME=FILE', 'Bind a user-provided instance with the JSON object in that file.'),
    (given) => given.map((pair) => splitAt(pair, pair.indexOf('='), '--credentials takes NAME=FILE.')),
  ),
  platform: choice('platform', ['korifi', 'cf'], 'Whose format to write. By default korifi.'),
  encoding: SHARED_FLAGS.encoding,
  skipUnavailable: toggle('skip-unavailable', 'Leave out a binding that has no credentials yet, and go on.'),
};

/** `pureplane vcap`. */
export const vcap: Command = {
  name: 'vcap',
  usage: '[--app GUID [PATH...]] [--credentials NAME=FILE]... [FLAG...]',
  summary: 'Build an app’s VCAP_SERVICES',
  description:
    'Writes the value of VCAP_SERVICES, which holds the credentials. The bindings come from Korifi’s ' +
    'CFServiceBindings, CFServiceInstances and Secrets, from files of credentials, or from both.',
  example: '--credentials db=credentials.json',
  flags,
  async run(invocation) {
    const { flag, json, limits, operands, report, terminal } = invocation;
    const [app, files] = [flag(flags.app), flag(flags.credentials)];
    if (app === undefined && (files.length === 0 || operands.length > 0)) {
      throw new UsageError('Give --app GUID with Korifi’s objects, or --credentials NAME=FILE.');
    }
    const parts = [app === undefined ? [] : await findBindings(invocation, app)];
    for (const [name, path] of files) {
      const credentialsJson = await readCredentials(invocation, path);
      const instance = { guid: name, name, type: 'user-provided' } as const;
      parts.push(
        credentialsJson === undefined ? undefined : [{ guid: `${name}-binding`, instance, credentialsJson }],
      );
    }
    // An app that starts without one of its bindings is worse off than one that does not start.
    if (!parts.every((part) => part !== undefined)) return;
    const services = report.take(
      buildVcapServices(parts.flat(), {
        platform: flag(flags.platform) ?? 'korifi',
        encoding: flag(flags.encoding),
        skipUnavailable: flag(flags.skipUnavailable),
        limits,
      }),
    );
    if (services && json) terminal.printJson(services);
    else if (services) terminal.print(services.text);
  },
};

async function findBindings(invocation: Invocation, app: string): Promise<Binding[] | undefined> {
  const { flag, limits, report } = invocation;
  const manifests = await readInput(invocation);
  const objects = objectsOf(manifests);
  const given = flag(flags.namespace);
  const namespaces = namespacesOf(app, objects).filter((found) => given === undefined || found === given);
  if (namespaces.length > 1) {
    throw new UsageError(`The app is in ${namespaces.join(' and ')}. Choose with --namespace.`);
  }
  const [namespace = given] = namespaces;
  return report.take(collectBindings(objects, { app, namespace, limits }), locateAmong(manifests));
}

function namespacesOf(app: string, objects: readonly KubernetesObject[]): string[] {
  const member = (value: unknown, key: string): unknown => Reflect.get(Object(value), key);
  const mentions = objects.filter(({ kind, metadata, spec }) =>
    kind === 'CFApp'
      ? metadata?.name === app
      : kind === 'CFServiceBinding' && member(member(spec, 'appRef'), 'name') === app,
  );
  return [...new Set(mentions.map(({ metadata }) => metadata?.namespace ?? ''))];
}

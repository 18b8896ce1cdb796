import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { parseManifests } from '@pureplane/core/manifests';
import {
  type ConvertServicesOptions,
  convertServices,
  fakeServices,
  loadServices,
  parseServices,
  type Service,
} from '@pureplane/vcap-services-builder';
import type { Command, Invocation } from '../../command.js';
import { EXIT, UsageError } from '../../exit-codes.js';
import { choice, pairs, refine, required, text, toggle } from '../../flags.js';
import { nameOf } from '../../io/files.js';
import { printManifests } from '../../io/manifests.js';

const WORKLOADS = {
  Deployment: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
  CronJob: 'batch/v1',
};

function readWorkload(given: string | undefined): ConvertServicesOptions['workload'] {
  if (given === undefined) return undefined;
  const [, word = 'deployment', name] = /^(?:([^/]+)\/)?([^/\s]+)$/.exec(given) ?? [];
  const [kind, apiVersion] =
    Object.entries(WORKLOADS).find(([known]) => known.toLowerCase() === word.toLowerCase()) ?? [];
  if (kind && apiVersion && name) return { apiVersion, kind, name };
  throw new UsageError(`--workload takes KIND/NAME, with one of ${Object.keys(WORKLOADS).join(', ')}.`);
}

function readTypes(given: [string, string][]): Record<string, string> {
  if (given.some(([, type]) => type.trim() === '')) throw new UsageError('--types takes LABEL=TYPE.');
  return Object.fromEntries(given);
}

const flags = {
  to: required(choice('to', ['vcap', 'default-env', 'dotenv', 'tree', 'secrets'], 'The form to write.')),
  out: text(
    'out',
    'FOLDER',
    'The new or empty folder for a tree. Without it, the files are printed as JSON.',
  ),
  fake: toggle('fake', 'Replace every value, to make a fixture.'),
  types: refine(
    pairs('types', 'LABEL=TYPE', 'The binding type for the services with this label.'),
    readTypes,
  ),
  namespace: { ...text('namespace', 'NAME', 'The namespace of the Secrets.'), short: 'n' },
  prefix: text('prefix', 'TEXT', 'Put this before the name of each Secret.'),
  workload: refine(
    text('workload', 'KIND/NAME', 'Add a ServiceBinding that mounts each Secret in this workload.'),
    readWorkload,
  ),
  bindingVersion: choice(
    'binding-version',
    ['v1', 'v1beta1'],
    'The version of those ServiceBindings. By default v1.',
  ),
};

/** `pureplane services`. */
export const services: Command = {
  name: 'services',
  usage: '--to FORM [FLAG...] [PATH]',
  summary: 'Convert an app’s services between Cloud Foundry’s forms and Kubernetes’',
  description:
    'Reads VCAP_SERVICES, default-env.json, a .env file, the output of cf env, the answer of /v3/apps/GUID/env, ' +
    'a folder of bindings or Secrets. Writes the services, which hold the credentials, in the form that you name.',
  example: '--to secrets --workload deployment/shop default-env.json',
  flags,
  async run(invocation) {
    const { files, flag, json, limits, operands, report, terminal } = invocation;
    const [[path, ...more], to, out] = [files.orStdin(operands), flag(flags.to), flag(flags.out)];
    if (path === undefined || more.length > 0) throw new UsageError('Give one file or folder.');
    if (out !== undefined && to !== 'tree')
      throw new UsageError('--out goes with --to tree. Redirect any other form.');
    const forSecrets = {
      namespace: flag(flags.namespace),
      prefix: flag(flags.prefix),
      workload: flag(flags.workload),
      bindingVersion: flag(flags.bindingVersion),
    };
    if (to !== 'secrets' && Object.values(forSecrets).some((value) => value !== undefined))
      throw new UsageError('--namespace, --prefix, --workload and --binding-version go with --to secrets.');
    const read = await readServices(invocation, path);
    if (!read) return;
    if (read.length === 0)
      report.add({
        code: 'services-missing',
        severity: 'warning',
        path: [],
        message: 'The app has no services.',
      });
    const options = { ...forSecrets, to, types: flag(flags.types), limits };
    const written = report.take(convertServices(flag(flags.fake) ? fakeServices(read) : read, options));
    if (!written) return;
    if ('objects' in written) printManifests(invocation, written.objects);
    else if ('text' in written) terminal.print(json ? JSON.stringify(written) : written.text);
    else if (out === undefined) terminal.printJson(written.files);
    else writeTree(invocation, out, written.files);
  },
};

async function readServices(
  { files, limits, report }: Invocation,
  path: string,
): Promise<Service[] | undefined> {
  const root = files.resolve(path);
  if (path !== '-' && fs.existsSync(root) && fs.statSync(root).isDirectory())
    return report.takeInput(loadServices({ SERVICE_BINDING_ROOT: root }, fs, { limits }), path);
  const content = await files.readText(path, limits.maxInputBytes);
  if (content === undefined) return undefined;
  const read = parseServices(content, { limits });
  if (read.ok || !/\bkind"?:\s*"?(?:Secret|List)/.test(content)) return report.takeInput(read, nameOf(path));
  const objects = report.takeInput(parseManifests(content, { limits }), nameOf(path));
  return objects && report.takeInput(parseServices(objects, { limits }), nameOf(path));
}

/** Files left from an earlier tree would be read as credentials, so the folder has to be empty. */
function writeTree({ files, report }: Invocation, out: string, tree: Readonly<Record<string, string>>): void {
  const root = files.resolve(out);
  try {
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    if (fs.readdirSync(root).length > 0) throw new UsageError('The folder of --out is not empty.');
    for (const [path, content] of Object.entries(tree)) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true, mode: 0o700 });
      fs.writeFileSync(join(root, path), content, { mode: 0o600, flag: 'wx' });
    }
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
    const message = `The tree cannot be written (${error.code}).`;
    report.add(
      {
        code: 'file-unwritable',
        severity: 'error',
        path: [],
        message,
        hint: 'Name a folder that you may write to.',
      },
      { file: out },
    );
    report.raise(EXIT.failure);
  }
}

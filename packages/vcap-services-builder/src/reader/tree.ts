import type { JsonObject } from '@pureplane/core';
import { compareUtf8, createReporter, getOwn, quote, remember } from '@pureplane/core/internal';
import { DESCRIPTOR } from '../files/project.js';
import { joinMembers, type Member } from '../json/members.js';
import { USER_PROVIDED } from '../platform.js';
import { compact, readDescribed, type Sorted } from './descriptor.js';
import { credentialFields, isJsonObject, type Reading, type Service, toService } from './service.js';

/** One binding's files. */
export interface Directory {
  readonly name: string;
  readonly files: Map<string, string>;
  /** What stands for a missing `type` file: the folder above in SAP's layout, or a Secret's own type. */
  readonly label?: string | undefined;
}

const TEXT_FIELDS = [
  'name',
  'label',
  'type',
  'provider',
  'plan',
  'instance_guid',
  'instance_name',
  'binding_guid',
  'binding_name',
  'syslog_drain_url',
];
const LIST_FIELDS: Readonly<Record<string, (item: unknown) => boolean>> = {
  tags: (item) => typeof item === 'string',
  volume_mounts: isJsonObject,
};

/** The steps of a relative path, on any system. */
export function stepsOf(path: string): string[] {
  return path.split(/[/\\]/).filter((step) => step !== '' && step !== '.');
}

/** The services in a tree of `<binding>/<key>` files, or of SAP's `<service>/<instance>/<key>`, by path. */
export function readTree(files: ReadonlyMap<string, string>, reading: Reading): Service[] {
  const directories = new Map<string, Directory>();
  for (const [path, content] of files) {
    const steps = stepsOf(path);
    const [top = '', key = '', name = ''] = [steps[0], steps.at(-1), steps.at(-2)];
    const isBinding = (): boolean =>
      ['/', '\\'].some((mark) => files.has(`${top}${mark}type`) || files.has(`${top}${mark}${DESCRIPTOR}`));
    if (steps.length === 2 || (steps.length === 3 && !isBinding())) {
      const label = steps.length === 3 ? top : undefined;
      remember(directories, label ? `${label}/${name}` : name, () => ({
        name,
        label,
        files: new Map(),
      })).files.set(key, content);
    } else {
      const hint = 'Give paths relative to SERVICE_BINDING_ROOT.';
      createReporter(reading.diagnostics).warning(
        'binding-skipped',
        [path],
        'The path is not of the form <binding>/<key>.',
        hint,
      );
    }
  }
  return [...directories]
    .sort(([a], [b]) => compareUtf8(a, b))
    .flatMap(([, directory]) => readDirectory(directory, reading) ?? []);
}

/** The service in one directory, unless it has no type. */
export function readDirectory(directory: Directory, reading: Reading): Service | undefined {
  if (reading.budget.refusal) return undefined;
  const { name, files } = directory;
  const { metadata, credentials } =
    readDescribed(name, files, reading) ?? sortUndescribed(directory, reading);
  const { type = files.get('type')?.trim() ?? directory.label, ...entry }: JsonObject = JSON.parse(
    joinMembers(metadata),
  );
  const label = typeof type === 'string' ? type : entry.label;
  if (typeof label !== 'string') {
    createReporter(reading.diagnostics).warning(
      'binding-skipped',
      [name],
      `The directory ${quote(name)} has no type file.`,
      'Add one.',
    );
    return undefined;
  }
  // Where the metadata has a label it has the provider too, and a file of that name is only a credential.
  if (entry.label === undefined) entry.provider ??= files.get('provider')?.trim() ?? null;
  return toService(
    entry,
    { name, label },
    credentialFields(joinMembers(credentials), [name], reading),
    [name],
    reading,
  );
}

/** CF and SAP's operator mix files of their own with the credentials. In any other tree every file is a credential. */
function sortUndescribed({ files, label }: Directory, reading: Reading): Sorted {
  // Until 2025 CF spelled the names with hyphens.
  const separator = ['_', '-'].find(
    (mark) =>
      files.has(`instance${mark}guid`) &&
      (files.has(`binding${mark}guid`) || (label !== undefined && files.has('instance_name'))),
  );
  const sorted: Sorted = { metadata: [], credentials: [] };
  for (const [key, content] of [...files].sort(([a], [b]) => compareUtf8(a, b))) {
    const field = separator && key.replaceAll(separator, '_');
    const member =
      field && field.replaceAll('_', separator) === key ? asField(field, content, files, reading) : undefined;
    if (member) sorted.metadata.push(member);
    else sorted.credentials.push([key, JSON.stringify(content)]);
  }
  return sorted;
}

function asField(
  field: string,
  content: string,
  files: Directory['files'],
  reading: Reading,
): Member | undefined {
  if (field === 'plan' && files.get('type')?.trim() === USER_PROVIDED) return undefined;
  if (TEXT_FIELDS.includes(field))
    return [field, JSON.stringify(['label', 'type', 'provider'].includes(field) ? content.trim() : content)];
  // CF writes no file for an empty list, so one that holds something else is a credential.
  const isItem = getOwn(LIST_FIELDS, field);
  const json = isItem && compact(content, reading);
  const list: unknown = json && JSON.parse(json);
  return isItem && json && Array.isArray(list) && list.every(isItem) ? [field, json] : undefined;
}

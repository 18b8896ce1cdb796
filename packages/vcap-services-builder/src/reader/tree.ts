import type { JsonValue } from '@pureplane/core';
import { compareUtf8, createReporter, quote, valueAt } from '@pureplane/core/internal';
import { DESCRIPTOR } from '../files/project.js';
import { compactJson } from '../json/compact.js';
import { joinMembers, type Member, membersOf } from '../json/members.js';
import { Budget } from '../limits.js';
import { USER_PROVIDED } from '../platform.js';
import { credentialFields, isJsonObject, type Reading, type Service } from './service.js';

type Directory = Map<string, string>;

/** The services in a tree of `<binding>/<key>` files, by name. */
export function readTree(files: ReadonlyMap<string, string>, reading: Reading): Service[] {
  const report = createReporter(reading.diagnostics);
  const directories = new Map<string, Directory>();
  for (const [path, content] of files) {
    const steps = path.split(/[/\\]/).filter((step) => step !== '' && step !== '.');
    const [name, key, ...deeper] = steps;
    if (name === undefined || key === undefined || deeper.length > 0) {
      const hint = 'Give paths relative to SERVICE_BINDING_ROOT.';
      report.warning('binding-skipped', [path], 'The path is not of the form <binding>/<key>.', hint);
    } else {
      directories.set(name, (directories.get(name) ?? new Map()).set(key, content));
    }
  }
  return [...directories]
    .sort(([a], [b]) => compareUtf8(a, b))
    .flatMap(([name, directory]) => {
      if (reading.budget.refusal) return [];
      if (directory.has('type')) return readDirectory(name, directory, reading);
      report.warning('binding-skipped', [name], `The directory ${quote(name)} has no type file.`, 'Add one.');
      return [];
    });
}

function readDirectory(name: string, files: Directory, reading: Reading): Service {
  const label = files.get('type')?.trim() ?? '';
  const provider = files.get('provider')?.trim() ?? null;
  // Only CF mixes files of its own with the credentials. Until 2025 it spelled their names with hyphens.
  const separator = ['_', '-'].find(
    (mark) => files.has(`binding${mark}guid`) && files.has(`instance${mark}guid`),
  );
  const take = (attribute: string): string | null => {
    if (separator === undefined) return null;
    const key = attribute.replaceAll('_', separator);
    const content = files.get(key);
    files.delete(key);
    return content ?? null;
  };
  // CF writes no file for an empty list, so one that holds something else is a credential.
  const takeList = <T extends JsonValue>(attribute: string, isItem: (item: unknown) => item is T): T[] => {
    const list = parse(files.get(attribute.replaceAll('_', separator ?? '_')), reading);
    return Array.isArray(list) && list.every(isItem) && take(attribute) !== null ? list : [];
  };
  for (const attribute of ['name', 'label', 'type', 'provider']) take(attribute);
  const attributes = {
    name,
    label,
    tags: takeList('tags', (tag) => typeof tag === 'string'),
    plan: label === USER_PROVIDED ? null : take('plan'),
    provider,
    instanceGuid: take('instance_guid'),
    instanceName: take('instance_name'),
    bindingGuid: take('binding_guid'),
    bindingName: take('binding_name'),
    syslogDrainUrl: take('syslog_drain_url'),
    volumeMounts: takeList('volume_mounts', isJsonObject),
  };
  const members =
    readDescribed(name, files, reading) ?? [...files].sort(([a], [b]) => compareUtf8(a, b)).map(asString);
  return { ...attributes, ...credentialFields(joinMembers(members), [name], reading) };
}

/** The credentials that a descriptor lists. A `.metadata` file that is no descriptor is a credential. */
function readDescribed(directory: string, files: Directory, reading: Reading): Member[] | undefined {
  const properties = valueAt(parse(files.get(DESCRIPTOR), reading), ['credentialProperties']);
  if (!Array.isArray(properties)) return undefined;
  const byName = new Map(properties.map((property: unknown) => [valueAt(property, ['name']), property]));
  return [...byName].flatMap(([name, property]): Member[] => {
    const content = typeof name === 'string' ? files.get(name) : undefined;
    if (typeof name !== 'string' || content === undefined) return [];
    if (valueAt(property, ['format']) !== 'json') return [asString([name, content])];
    const json = compact(content, reading);
    if (json === undefined) {
      const message = `The descriptor calls ${quote(name)} JSON, but it is not. It is read as a string.`;
      createReporter(reading.diagnostics).warning(
        'credentials-invalid',
        [directory, name],
        message,
        'Correct the file.',
      );
      return [asString([name, content])];
    }
    return valueAt(property, ['container']) === true && json.startsWith('{')
      ? membersOf(json)
      : [[name, json]];
  });
}

function asString([key, content]: readonly [string, string]): Member {
  return [key, JSON.stringify(content)];
}

function compact(text: string, { limits }: Reading): string | undefined {
  const read = compactJson(text, new Budget(limits));
  return read.ok ? read.value?.text : undefined;
}

function parse(text: string | undefined, reading: Reading): unknown {
  const json = text && compact(text, reading);
  return json ? JSON.parse(json) : undefined;
}
